package hook

import (
	"fmt"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/gear"
	"marchas/internal/hook/event"
)

// hostEffort notes a change of level made with the host's own controls.
func (c *call) hostEffort(args string) {
	if word, rest := firstWord(strings.ToLower(args)); word == "ultracode" {
		c.setUltracode(rest != "off")
		return
	}
	c.noteSelection()
	if c.ev.Get("pending").Bool() {
		args = "" // the host may yet reject it, or ask; its output tells, as for the menu
	}
	governed := c.rec.Active.Effort != ""
	setsLevel := c.rec.EffortCommand(args, c.ev.ByPerson() && !governed)
	c.debugf("effort %q: set by hand %v", args, c.rec.Manual)
	if setsLevel && c.ev.ByPerson() && c.rec.UserModel.Model != "" && c.ev.Host == event.Pi {
		c.rec.UserModel.Effort = c.rec.Baseline
	}
	if governed && c.ev.ByPerson() && (setsLevel || args == "") {
		c.out.Say(fmt.Sprintf("Agent %s has its own level, %s, which applies at the next prompt. /agent thinking LEVEL changes it.", c.rec.Agent, c.rec.Active.Effort))
	}
}

// hostOutput learns the outcome of /effort, which Claude Code gives only as English text.
func (c *call) hostOutput() {
	if !c.rec.Menu {
		return
	}
	output := strings.TrimSuffix(strings.TrimPrefix(c.ev.Text("text"), "<local-command-stdout>"), "</local-command-stdout>")
	if rest, ok := strings.CutPrefix(output, "Set effort level to "); ok {
		picked, _ := firstWord(rest)
		c.hostEffort(strings.TrimRight(picked, ":."))
	} else if strings.HasPrefix(output, "Effort level set to auto") {
		c.hostEffort("auto")
	} else if strings.HasPrefix(output, "Cancelled") || strings.HasPrefix(output, "Kept effort level") {
		c.rec.MenuCancelled()
	}
}

// hostModel notes a change of model made with the host's own controls.
func (c *call) hostModel() {
	c.rec.ModelCommand()
	c.noteSelection()
	if !c.ev.ByPerson() {
		return
	}
	c.rec.ChoseModel()
	if own := c.rec.Active.Model; own != "" && !agent.SameModel(own, c.command.args) {
		c.out.Say(fmt.Sprintf("Agent %s has its own model, %s, which returns at the next prompt. /agent model REF changes it.", c.rec.Agent, own))
	}
}

// selectModel has pi's adapter put the session on the model that should run.
func (c *call) selectModel() {
	hosts := c.ev.Text("model")
	if c.ev.Host != event.Pi || !c.ev.FromAdapter || hosts == "" {
		return
	}
	c.noteSelection()
	thinking := c.rec.Baseline
	if c.rec.UserModel.Own(hosts) != hosts && c.rec.UserModel.Effort != "" {
		thinking = c.rec.UserModel.Effort
	}
	if wanted := c.rec.Route(hosts); wanted != hosts {
		c.rec.UserModel.Effort = thinking
		c.out.Set("select", map[string]string{"model": wanted, "thinking": string(thinking)})
	}
}

func (c *call) setUltracode(on bool) {
	if on && c.rec.Ultracode != gear.UltracodeOn && c.unattended() {
		c.out.Notify(gear.CostWarning(c.gear().Name == gear.Proactive, gear.UltracodeOn))
	}
	if c.rec.Ultracode = gear.UltracodeOff; on {
		c.rec.Ultracode = gear.UltracodeOn
	}
}

// attachment follows ultracode from the host's reminders, which never warn by themselves.
func (c *call) attachment() {
	switch c.ev.Text("type") {
	case "ultra_effort_enter":
		c.rec.Ultracode = gear.UltracodeOn
	case "ultra_effort_exit":
		c.rec.Ultracode = gear.UltracodeOff
	}
}

// unattended reports whether the session works alone: in a run, or in another plugin's autonomous mode.
func (c *call) unattended() bool { return c.ev.Get("autonomous").Bool() || runLive(c) }

func (c *call) warnOfRun() { c.out.Notify(gear.RunWarning(c.gear().Name, c.rec.Ultracode)) }
