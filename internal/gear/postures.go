package gear

const lazyPosture = `The work is already specified: carry it out with little ceremony.
- Read only what the task needs, and work inline. Skip optional research. Propose no parallel work.
- Required reviews and verifiers still run, as subagents, at their usual effort.
- Assume details of execution, and say what you assumed. An ambiguous rule is different: it means that the task is incomplete, so say that instead of guessing.
- Stay inside the request. A problem that you happen to see gets one line, and no follow-ups.
- If an item turns out to need design or real exploration, say so in a line, suggest shifting up with /marcha, let that item wait and go on with the rest.
- Narrate one line per event. Close briefly, but leave nothing out.
- No standing rule is suspended.`

const mediumPosture = `Work as the project's own instructions say. Propose parallel work when a task calls for it.`

const proactivePosture = `Look beyond the request.
- First have subagents explore callers, neighbouring code, related issues and decision records. Keep your own context for orchestrating.
- Delegate independent units early, and propose parallel work on weaker signals than usual.
- Propose research when an outside fact affects a decision. Challenge a premise that much rests on.
- Answer delegated workers' questions, take product questions to the person, and tell workers what they can't see. Never keep them waiting, never correct their code, and leave reviewers alone.
- Say what you found and why it matters. Propose follow-ups in your report, without filing them.
- Propose a handoff before your context fills.`

const ecoPosture = `The person wants to spend little.
- Read only what the task needs: search first, then read the lines that matter. Keep commands' output short.
- Work inline, and delegate only a search that would fill your context.
- Stay inside the request, and answer briefly. Required checks still run.
- If the task turns out to need hard thinking, say so in a line and suggest shifting up with /marcha.`

// Revocation withdraws a posture that the conversation still holds.
const Revocation = "The gear posture given earlier in this conversation no longer applies. Work as the project's own instructions say."

// Instruction is what the model is told at a shift. span says for how long, or is "" if until the next one.
func (g Gear) Instruction(span string) string {
	posture := g.Posture
	if posture == "" {
		posture = mediumPosture
	}
	return "Gear: " + g.Name + span + ", as the person has chosen. This posture replaces any earlier posture.\n" + posture +
		"\nOpen your next message with one line that names the gear and what changes."
}
