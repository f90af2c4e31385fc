package runner

import (
	"errors"
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/clock"
)

const whichStore = `{"title":"Which store?","actions":[{"id":"pg","label":"Postgres"},{"id":"lite","label":"SQLite"}],"fallback":"lite"}`

func TestAsk(t *testing.T) {
	g := working(t)
	g.phone.Script(phonetest.Tap("pg"), phonetest.Type("stop using mocks"), phonetest.Outage("no route"), phonetest.Silence())

	result := g.call("ask", whichStore)
	g.equal([]any{result["actionId"], result["timedOut"]}, "[pg false]")
	g.equal(g.question().Actions[0].ID, "lite")
	g.has(g.question().Body, "With no answer in 180 s: SQLite.")

	g.want(g.call("ask", whichStore), "value", "stop using mocks")
	result = g.call("ask", whichStore)
	g.equal([]any{result["actionId"], result["timedOut"], result["outage"]}, "[<nil> false true]")
	g.equal(g.run().Fallbacks, "[]")

	result = g.call("ask", strings.Replace(whichStore, `"title"`, `"timeout":9999,"body":"`+strings.Repeat("é", 3000)+`","title"`, 1))
	g.equal([]any{result["actionId"], result["timedOut"], result["wrapUp"]}, "[lite true <nil>]")
	g.equal(g.question().Timeout, 10*time.Minute)
	g.equal(len(g.question().Body) < 2100 && strings.HasSuffix(g.question().Body, "SQLite."), true)
	g.has(g.report(), "Which store? → Postgres", `Which store? → "stop using mocks"`, "Decided by fallback:\n- Which store? → SQLite", "Outages:\n- Which store?", "no route")
}

func TestBadInput(t *testing.T) {
	g := working(t)
	g.refused("ask", `{}`, `"title" is missing`)
	g.refused("ask", `{"title":"t","actions":["a","a"]}`, "action 2")
	g.refused("ask", `{"title":"t","actions":["a"],"fallback":"b"}`, "none of the actions")
	g.refused("ask", `{"title":"t","actions":[{"id":"a","style":"danger"}],"fallback":"a"}`, "danger")
	g.refused("ask", `{"title":"t","timeout":"soon"}`, "input.timeout")
	g.refused("ask", `{"approve":"git push origin `+strings.Repeat("x", 3000)+`"}`, "too long")
	g.refused("ask", `{"approve":"git commit -m x"}`, "no tap")
	g.refused("notify", `{"title":"t","priority":"loud"}`, "none of")
	g.refused("push", `{}`, "unknown tool")
	g.equal(len(g.phone.Questions()), 1)
}

func TestAProposedCheckMayNotNeedAGrant(t *testing.T) {
	g := newRig(t)
	g.slash("")
	g.refused("start", `{"plan":"p","verify":["true && git push"]}`, "can't be part of the verifier")
}

func TestAStopAnswerMeansWrapUp(t *testing.T) {
	for _, reply := range []phonetest.Reply{phonetest.Tap("stop"), phonetest.Type("Done!"), phonetest.Type("exit")} {
		g := working(t)
		g.phone.Script(reply)
		g.want(g.call("ask", whichStore), "wrapUp", true)
		g.refused("unit", `{"title":"more"}`, "Only wrap-up")
		g.refused("ask", whichStore, "Only wrap-up")
		g.has(g.call("finish", "{}")["report"], "the person stopped it")
	}
}

func TestOnlyATapGrants(t *testing.T) {
	g := working(t)
	const push = `{"title":"Push?","approve":"git push origin HEAD","fallback":"approve"}`
	for _, reply := range []phonetest.Reply{
		phonetest.Silence(), phonetest.Type("approve"), phonetest.Outage("down"), phonetest.Tap("skip"), phonetest.Give(phone.Answer{Outcome: phone.Dismissed}),
	} {
		g.phone.Script(reply)
		g.want(g.call("ask", push), "granted", false)
		g.equal(g.run().Grants, "[]")
	}
	g.equal(strings.HasPrefix(g.question().Body, "git push origin HEAD\n"), true)
	g.has(g.question().Body, "With no answer in 180 s: Skip")
	g.equal(g.question().Whole, true)
	g.has(g.report(), "Actions skipped:\n- git push origin HEAD")
	g.phone.Script(phonetest.Tap("approve"))
	g.want(g.call("ask", push), "granted", true)
	g.equal(g.run().Grants, "[git push origin HEAD]")
	g.slash("stop")
	g.equal(g.run().Grants, "[]")
}

func TestTheTerminalCanAnswerFirst(t *testing.T) {
	g := working(t)
	seen, _ := g.watch()
	result := g.hanging("ask", whichStore)
	seen("[1] SQLite · [2] Postgres")
	g.alter(func(run *auto.Run, now time.Time) { run.Pending(now).Reply("2") })
	g.want(result(), "actionId", "pg")

	// With a terminal, an outage leaves the question open there.
	g.phone.Fail(errors.New("no route"))
	result = g.later("ask", whichStore)
	g.until("it is posed", func() bool { return g.run().Pending(clock.Now()) != nil })
	g.alter(func(run *auto.Run, now time.Time) { run.Pending(now).Reply("neither") })
	g.want(result(), "value", "neither")
}

func TestStopAndEscapeCloseAQuestion(t *testing.T) {
	g := working(t)
	result := g.hanging("ask", whichStore)
	g.alter(func(run *auto.Run, _ time.Time) { run.Pause() })
	g.has(result()["error"], "withdrawn")

	g.alter(func(run *auto.Run, now time.Time) { run.Typed(now, "go on") })
	result = g.hanging("ask", whichStore)
	g.slash("stop")
	g.want(result(), "actionId", "stop")
	g.equal(g.run().Fallbacks, "[]")
}

func TestNotify(t *testing.T) {
	g := working(t)
	g.call("notify", `{"title":"No\ndatabase","body":"it is down"}`)
	g.equal(g.phone.Notices(), []phone.Notice{{Title: "No database", Body: "it is down", Priority: phone.High}})
	g.phone.Fail(errors.New("no route"))
	g.want(g.call("notify", `{"title":"Again"}`), "outage", true)
	g.has(g.report(), "No database: it is down", "not sent: Again: no route")
}

func TestPermissionRelay(t *testing.T) {
	g := working(t)
	prompt := func(reply phonetest.Reply) auto.Outcome {
		g.phone.Script(reply)
		return g.request(auto.Request{Kind: auto.OnPermission, Tool: "Bash", Text: "make gen"})
	}
	silence := phonetest.Silence()
	g.equal([]bool{prompt(silence).Allow, prompt(silence).Allow}, "[false false]")
	g.equal(prompt(phonetest.Tap("approve")).Allow, true)
	g.has(prompt(phonetest.Type("yes")).ToModel, "not given", "yes")
	g.equal(prompt(silence).Allow || prompt(phonetest.Outage("down")).Allow, false)
	g.equal(g.run().Stage, auto.Working)
	g.has(prompt(silence).ToUser, "three permission prompts in a row", "make gen")
	g.over()
}
