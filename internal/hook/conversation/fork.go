package conversation

import (
	"slices"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/session"
)

// FindCaller catches up on what a tool call may have overtaken: a fork's start, and a subagent's.
func FindCaller(d *decision.Decision) {
	if d.Record.ParentUnknown {
		find(d)
	}
	if !d.Event.InSubagent() {
		return
	}
	if _, known := d.Record.Subagents.Roles(d.Event.AgentID); !known {
		takeOver(d)
		agenthook.StartSubagent(d)
	}
}

// find brings the record into agreement with the conversation: what the model was told,
// and for a session without a past of its own, whose fork it is.
func find(d *decision.Decision) {
	tags, known := tagsOf(d)
	if d.Record.ParentUnknown {
		parents := []session.ID{d.Facts.Parent()}
		for _, tag := range slices.Backward(tags) {
			parents = append(parents, tag.Session)
		}
		inherit(d, slices.Compact(parents))
	}
	if known {
		d.Record.Told, d.Record.ParentUnknown = session.ToldBy(tags), false
		d.Stamp()
	}
}

// tagsOf returns the conversation's tags: from the adapter, or else, for a fork, from the transcript.
func tagsOf(d *decision.Decision) (tags []session.Tag, known bool) {
	if d.Event.Conversation.ListsTags {
		for _, spelled := range d.Event.Conversation.Tags {
			if tag, ok := session.ParseTag(spelled); ok {
				tags = append(tags, tag)
			}
		}
		return tags, true
	}
	if !d.Record.ParentUnknown || d.Event.HasAdapter {
		return nil, false
	}
	tags, err := d.Facts.TranscriptTags()
	return tags, err == nil // a fork's transcript appears only after its first prompt
}

// inherit carries on from the first of parents that is known.
func inherit(d *decision.Decision, parents []session.ID) {
	for _, parent := range parents {
		if parent == d.Session() {
			return // a tag of the session's own means that it is no new fork
		}
		if !parent.Valid() {
			continue
		}
		if known := inheritFrom(d, parent); known {
			return
		}
	}
}

func inheritFrom(d *decision.Decision, parent session.ID) (known bool) {
	const expired = "the record of the session that this one was forked from has expired"
	record, recordErr := d.Facts.Record(parent)
	ended, expiryErr := d.Facts.Expiry(parent)
	switch {
	case recordErr == nil && record.Exists() && !record.Expired(d.Now):
		d.Answer.Logf("a fork of %s", parent)
		d.Record = d.Record.ForkOf(record, d.Now)
		if prompt, err := d.Facts.AgentPrompt(parent); err == nil && prompt.Agent == d.Record.Agent {
			agenthook.KeepPrompt(d, prompt)
		}
	case record.Exists():
		if record.Restricted() {
			tellEnded(d, record.Agent, expired)
		}
	case expiryErr == nil:
		tellEnded(d, ended.Agent, expired)
	case d.Facts.HasRestrictionFile(parent) && !d.Record.Chosen:
		d.Record.Blocked = recordLost
	default:
		return false
	}
	return true
}
