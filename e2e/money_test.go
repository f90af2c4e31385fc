package e2e

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// pricedWorld gives pi's default model a price: a million tokens of output cost $20.
func pricedWorld(w *harness.World) *harness.World {
	w.SetJSON("~/.pi/agent/models.json", "providers.fake.models.0.cost", map[string]float64{"input": 4, "output": 20, "cacheRead": 0.4, "cacheWrite": 5})
	return w
}

// dear makes a reply cost between 15 and 80 cents in either host.
func dear(reply fakeapi.Reply) fakeapi.Reply {
	reply.Usage = fakeapi.Usage{Input: 100, Output: 10_000, CacheRead: 3000, CacheWrite: 2000}
	return reply
}

func statsOf(w *harness.World) gjson.Result {
	return gjson.Parse(w.Must("marchas-hook", "stats", "--json"))
}

// hostsTotal is what the host itself says that the session has cost.
func hostsTotal(host harness.Host, s *harness.Headless) float64 {
	if host == harness.Pi {
		return s.RPC(map[string]any{"type": "get_session_stats"}).Get("cost").Float()
	}
	var total float64
	for _, event := range s.Events() {
		total = max(total, event.Get("total_cost_usd").Float())
	}
	return total
}

func wantDollars(t *testing.T, what string, got gjson.Result, want float64) {
	t.Helper()
	if want == 0 || math.Abs(got.Float()-want) > want/1000 {
		t.Errorf("%s: got %s, want %v", what, got.Raw, want)
	}
}

// piDelegates is an extension with pi's ways to spend on a subagent: a tool's own figure, an entry, and
// requests from a child process or from this one, whose figure the tool reports again.
const piDelegates = `import { execFile } from "node:child_process";
import { promisify } from "node:util";
const usage = { input: 1, output: 2, cacheRead: 0, cacheWrite: 0, totalTokens: 3, cost: { input: 0, output: 0.5, cacheRead: 0, cacheWrite: 0, total: 0.5 } };
export default function (pi) {
  pi.registerTool({ name: "subagent", label: "subagent", description: "Delegates", parameters: { type: "object", properties: { prompt: { type: "string" }, how: { type: "string" } } },
    async execute(_id, { prompt, how }, _signal, _update, ctx) {
      const content = [{ type: "text", text: "delegated" }];
      if (!prompt) {
        pi.appendUsage({ kind: "subagent", provider: "fake", model: "helper", usage });
        return { content, usage };
      }
      if (how === "here") {
        const context = { messages: [{ role: "user", content: prompt, timestamp: 0 }], tools: [{ name: "look", description: "Looks", parameters: { type: "object" } }] };
        const ask = () => ctx.modelRegistry.streamSimple(ctx.model, context, { sessionId: "child" }).result();
        const first = await ask();
        await ask();
        return { content, usage: first.usage };
      }
      const env = { ...process.env, PI_SUBAGENT_CHILD: how === "marked" ? "1" : "" };
      const child = promisify(execFile)("pi", ["--mode", "json", "--no-session", "-e", %q, "-p", prompt], { env });
      child.child.stdin.end();
      const events = (await child.catch((failed) => failed)).stdout.trim().split("\n").map((line) => JSON.parse(line));
      return { content, usage: events.find((e) => e.type === "message_end" && e.message.role === "assistant").message.usage };
    } });
}`

func piDelegate(how, prompt string) fakeapi.Reply {
	return fakeapi.Use("subagent", fakeapi.Input{"how": how, "prompt": prompt})
}

func delegating(t *testing.T, w *harness.World, host harness.Host) harness.Options {
	w.Write("~/delegates.js", fmt.Sprintf(piDelegates, harness.Plugin(t)))
	return harness.Options{Args: harness.Pick(host, nil, []string{"-e", w.Path("~/delegates.js")})}
}

func TestOurTotalIsTheHostsOwn(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := pricedWorld(harness.New(t))
		s := w.Headless(host, delegating(t, w, host))
		if host == harness.Claude {
			both := harness.Delegate("general-purpose", "left")
			both.Calls = append(both.Calls, harness.Delegate("general-purpose", "right").Calls...)
			both.Calls[1].Input.(fakeapi.Input)["model"] = "haiku"
			w.API.Script("first", dear(both), dear(fakeapi.Say("done")))
			var together sync.WaitGroup
			together.Add(2)
			w.API.On(fakeapi.Rule{Kind: fakeapi.Subagent, Times: 2, Func: func(*fakeapi.Request) fakeapi.Reply {
				together.Done()
				together.Wait()
				return dear(fakeapi.Say("found"))
			}})
		} else {
			w.API.Script("first", dear(fakeapi.Use("subagent", nil)), piDelegate("marked", "in a child"), piDelegate("plain", "in a child"))
			w.API.On(fakeapi.Rule{When: "in a child", Times: 2, Reply: dear(fakeapi.Say("found"))})
		}
		s.Send("first")
		w.API.On(fakeapi.Rule{Kind: fakeapi.Side, Times: fakeapi.Always, Reply: dear(fakeapi.Say("a summary"))})
		s.Send("/compact")
		s.Send("/marcha lazy")
		w.API.Script("second", dear(fakeapi.Say("done")))
		s.Send("second")
		id, total := s.ID(), hostsTotal(host, s)
		wantText(t, s.Send("/marcha stats"), fmt.Sprintf("$%.2f.", total), "(subagents)", "(compactions)", "█", "list prices")
		s.Close()

		stats := statsOf(w)
		one := stats.Get("by_gear.lazy.cost_usd").Float()
		wantDollars(t, "the total", stats.Get("total.cost_usd"), total)
		wantDollars(t, "the project", stats.Get("by_project."+gjson.Escape(w.Project)+".cost_usd"), total)
		for _, event := range s.Events() {
			if event.Get("type").Str == "result" && event.Get("result").Str == "done" && len(event.Get("modelUsage").Map()) == 2 {
				wantDollars(t, "the small model", stats.Get("by_model.*haiku*.cost_usd"), event.Get("modelUsage.*haiku*.costUSD").Float())
			}
		}
		if models := len(stats.Get("by_model").Map()); models != harness.Pick(host, 2, 3) {
			t.Errorf("the models are %s", stats.Get("by_model").Raw)
		}

		// A resume and a fork count only what is new, although the host leaves straight after the response.
		for _, fork := range []bool{false, true} {
			w.API.Script("again", dear(fakeapi.Say("done")))
			s = w.Headless(host, harness.Options{Resume: id, Fork: fork})
			s.Submit("again")
			if host == harness.Pi {
				s.Wait()
			}
			s.Close()
			total += one
			wantDollars(t, fmt.Sprint("after a resume, forked: ", fork), statsOf(w).Get("total.cost_usd"), total)
		}
	})
}

func TestAModelWithoutAPriceIsNeverFree(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		s := w.Headless(host, harness.Options{Model: harness.Pick(host, "house-model", harness.PiModel)})
		s.Send("hello")
		table := s.Send("/marcha stats")
		if wantText(t, table, "unpriced"); slices.Contains(strings.Fields(table), "$0.00") {
			t.Errorf("it seems free:\n%s", table)
		}
	})
}

func TestAtTheLimitNoRequestLeaves(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := pricedWorld(harness.New(t))
		s := w.Headless(host, delegating(t, w, host))
		wantRequests := func(when string, want int) {
			t.Helper()
			if got := len(w.API.Requests()); got != want {
				t.Fatalf("%s: %d requests, want %d", when, got, want)
			}
		}
		// The subagent's first response spends the budget, in the middle of its own work and of its caller's.
		s.Send("/marcha budget 0.10")
		w.API.Script("first", harness.Pick(host, harness.Delegate("general-purpose", "look around"), piDelegate("marked", "look around")))
		w.API.On(fakeapi.Rule{Kind: fakeapi.Any, When: "look around", Reply: dear(host.Bash("echo hi"))})
		wantText(t, s.Send("first"), "marchas sent no request", "of $0.10", "/marcha budget off")
		wantRequests("in the turn", 2)
		wantText(t, s.Send("second"), "marchas sent no request")
		if host == harness.Claude { // pi's RPC fails a command that was cancelled
			wantText(t, s.Send("/compact"), "marchas sent no request")
		}
		wantRequests("after the turn", 2)

		s.Send("/marcha budget 50")
		s.Send("third")
		wantRequests("once raised", 3)

		w.Config("[budget]\nday = 0.10\n")
		other := w.Headless(host, harness.Options{})
		wantText(t, other.Send("fourth"), "today's budget")
		wantRequests("in another session", 3)
		other.Send("/marcha budget off")
		other.Send("fifth")
		wantRequests("once lifted", 4)

		w.Config("[budget]\nday = 0.10\non_limit = \"lazy\"\n")
		wantText(t, wantEffort(t, w, s, "sixth", "medium").Text(), lazyPosture)
	})
}

func TestPisOtherSubagentsStopAtTheLimitToo(t *testing.T) {
	w := pricedWorld(harness.New(t))
	s := w.Headless(harness.Pi, delegating(t, w, harness.Pi))
	for i, how := range []string{"here", "plain", "too late"} {
		s.Send(fmt.Sprintf("/marcha budget %f", hostsTotal(harness.Pi, s)+0.1))
		if how == "too late" {
			w.API.Script("delegate", dear(piDelegate("here", "look around")))
		} else {
			w.API.Script("delegate", piDelegate(how, "look around"))
			w.API.On(fakeapi.Rule{When: "look around", Reply: dear(harness.Pi.Bash("echo hi"))})
		}
		wantText(t, s.Send("delegate"), "marchas sent no request")
		if got, want := len(w.API.Requests()), []int{2, 4, 5}[i]; got != want {
			t.Fatalf("%s: %d requests, want %d", how, got, want)
		}
		wantDollars(t, how, statsOf(w).Get("total.cost_usd"), hostsTotal(harness.Pi, s))
	}
}

// Claude Code reports a plan's usage only with a subscription's login, so it can't be tested here.
func TestPiStopsAtAShareOfThePlan(t *testing.T) {
	w := harness.New(t)
	w.Config("[budget]\nplan_percent = 90\n")
	s := w.Headless(harness.Pi, harness.Options{})
	reply := harness.Pi.Bash("echo hi")
	reply.Header = map[string]string{"Anthropic-Ratelimit-Unified-7d-Utilization": "0.93"}
	w.API.Script("first", reply)
	wantText(t, s.Send("first"), "marchas sent no request", "weekly usage", "93% of 90%")
	if got := len(w.API.Requests()); got != 1 {
		t.Errorf("%d requests left", got)
	}
}

func TestTheBandShowsTheSpendAndTheStop(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := pricedWorld(harness.New(t))
		w.Config("[budget]\nsession = 0.1\n")
		s := w.TUI(host, harness.Options{})
		s.WaitFor("$0.00 of $0.10")
		w.API.Script("first", dear(host.Bash("echo hi")))
		s.Send("first")
		s.WaitFor("marchas sent no request")
		sent := len(w.API.Requests())
		s.Submit("/compact")
		s.WaitFor(harness.Pick(host, "Compaction blocked", "Compaction cancelled"))
		s.Submit("/marcha budget 50")
		s.WaitFor("of $50.00")
		if len(w.API.Requests()) != sent || w.API.Last().LastResult().Text != "" {
			t.Error("a request left after the limit")
		}
		wantText(t, s.Send("go on"), "of $50.00")
		wantText(t, w.API.Last().Text(), "go on")
	})
}

func TestARunEndsWithItsBudgetOrItsSessions(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		pricedWorld(w.World)
		s := w.Headless(host, harness.Options{})
		begin := func(command string) {
			s.Submit(command)
			w.next("Task: fix the value")
			w.replies <- w.tool("start", `{"plan":"look, then fix"}`)
			w.phone.Press("Start")
			w.next(`"status":"started"`)
			w.does(w.tool("unit", `{"title":"value"}`))
		}
		begin("/hwip-auto --budget 0.1 1h fix the value")
		w.does(dear(w.value("good")))
		w.does(w.value("better"), "its budget of $0.10 is spent", "hwip_finish")
		w.replies <- w.tool("finish", `{}`)
		wantText(t, w.phone.Press("Done").Get("message").Str, "its budget of $0.10 is spent", "Cost: $0.", "of $0.10")
		w.next(`"status":"done"`)
		w.replies <- fakeapi.Say("bye")
		harness.Eventually(t, "the turn's end", func() bool {
			return slices.ContainsFunc(s.Events(), func(event gjson.Result) bool {
				return event.Get("result").Str == "bye" || event.Get("type").Str == "agent_settled"
			})
		})

		w.Config(fmt.Sprintf("[budget]\nsession = %f\n", hostsTotal(host, s)+0.1))
		begin("/hwip-auto 1h fix the value")
		sent := len(w.API.Requests())
		w.replies <- dear(w.value("best"))
		harness.Eventually(t, "the run's end", func() bool { return len(w.deadlineFiles()) == 0 })
		wantText(t, w.Must("hwip-auto", "report"), "this session's budget is reached", "Cost: $0.", "Work saved")
		if len(w.API.Requests()) != sent {
			t.Error("a request left after the limit")
		}
	})
}
