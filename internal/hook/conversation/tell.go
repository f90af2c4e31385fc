package conversation

import (
	"marchas/internal/gear"
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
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
	if adapterFollows := d.Event.HasAdapter && !d.Event.FromAdapter; adapterFollows && LeftToAdapter(d) {
		return
	}
	record.Told.Gear = tell(d, session.GearTag, record.Told.Gear, gearhook.Instruction(d), gear.Revocation)
	record.Told.Agent = tell(d, session.AgentTag, record.Told.Agent, agenthook.Instruction(d), agentRevocation)
}

// LeftToAdapter reports whether what the conversation lacks is too long for a command hook to get across.
// Claude Code cuts a hook's context to a preview past 10,000 characters, which a run's notes share.
func LeftToAdapter(d *decision.Decision) bool {
	const roomInARun, room = 4000, 9000
	lacking := func(lastTag, message string) int {
		if last, _ := session.ParseTag(lastTag); last.Digest == session.Digest(message) && !d.Record.Compacting {
			return 0
		}
		return len(message)
	}
	size := lacking(d.Record.Told.Gear, gearhook.Instruction(d)) + lacking(d.Record.Told.Agent, agenthook.Instruction(d))
	return size > room || (size > roomInARun && d.Facts.InRun())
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
