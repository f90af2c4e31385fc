package conversation

import (
	"marchas/internal/gear"
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/session"
)

const agentRevocation = "The agent instructions given earlier in this conversation no longer apply, and neither do that agent's limits on tools."

// TellModel sends what the conversation lacks, so that the model's last instructions are those in force.
func TellModel(d *decision.Decision) {
	record := &d.Record
	if record.Compacting {
		record.Told, record.Compacting = session.Told{}, false
	}
	if d.Event.HeldBack {
		return
	}
	posture, instruction := gearhook.Instruction(d), agenthook.Instruction(d)
	adapterFollows := d.Event.HasAdapter && !d.Event.FromAdapter
	if adapterFollows && tooLongForAHook(posture, instruction) {
		return // its Refresh takes them
	}
	record.Told.Gear = tell(d, session.GearTag, record.Told.Gear, posture, gear.Revocation)
	record.Told.Agent = tell(d, session.AgentTag, record.Told.Agent, instruction, agentRevocation)
}

// Refresh sends through the adapter what the command hook has left to it.
func Refresh(d *decision.Decision, ev *event.Refresh) {
	if ev.Tell && tooLongForAHook(gearhook.Instruction(d), agenthook.Instruction(d)) {
		TellModel(d)
	}
}

// tooLongForAHook reports whether a command hook might not get the instructions across.
// Claude Code cuts its context to a preview past 10,000 characters, which a run's notes share.
func tooLongForAHook(posture, instruction string) bool {
	const room = 4000
	return len(posture)+len(instruction) > room
}

// tell sends message unless the conversation's last tag of that kind stands for it, and returns the tag
// that is the last from now on. An empty message revokes what is there, once.
func tell(d *decision.Decision, kind session.Kind, lastTag, message, revocation string) string {
	last, wasTold := session.ParseTag(lastTag)
	tag := session.Tag{Kind: kind, Session: d.Session(), Digest: session.Digest(message)}
	if message == "" {
		if !wasTold || last.Digest == session.Revoked {
			return lastTag
		}
		message, tag.Digest = revocation, session.Revoked
	}
	switch {
	case last == tag:
		return lastTag
	case last.Digest == tag.Digest: // a fork holds the text, and needs only a tag for its own forks
		d.Answer.ToModel(tag.String())
	default:
		d.Answer.ToModel(message + "\n" + tag.String())
	}
	d.Answer.Logf("told the model %s", tag)
	return tag.String()
}
