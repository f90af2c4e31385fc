// The autonomous run: its command, its tools and its watcher. Its guards and its Stop are command hooks.
import type { EngineInterface, On, RenderElement } from "claude-code";
import { RUN_ARGUMENTS, RUN_COMMAND, RUN_TIMEOUT, type RunAnswer, type RunTool, type RunView, viewReader } from "../run.ts";
import { deliver, known, notify, placeOf, send } from "./binary.ts";
import { reply } from "./commands.ts";

const TOOL_PREFIX = "mcp__marchas__";

// The hooks name each tool. With a pattern, the host would bring every other tool's calls here to be matched.
const TOOLS = ["start", "unit", "commit", "ask", "notify", "finish"].map((verb) => `${TOOL_PREFIX}hwip_${verb}` as const);

interface Attached {
  session: string;
  band: string[];
  drops: (() => unknown)[];
}

let attached: Attached | undefined;
let turnId: string | undefined;
let state = "idle";
let hadDialog = false;
let dropTools: (() => unknown)[] = [];
/** Settles once the last run's tools are gone, so that the next run's can be registered. */
let dropped: Promise<unknown> = Promise.resolve();

// The tools are registered when the session starts, and hidden until a run. One that joins a
// conversation later is missing from the next request, and on older models stays behind a search.
async function registerTools($: EngineInterface): Promise<void> {
  await dropped;
  if (dropTools.length > 0) return;
  const tools = JSON.parse((await $.process.run([`${$.plugin.root}/bin/hwip-auto`, "tools"])).stdout) as RunTool[];
  for (const tool of tools) dropTools.push((await $.tool.register({ ...tool, isDeferred: false })).dispose);
}

/** Why the host would keep a run's tools from the model, if it would. */
async function toolsRefused($: EngineInterface): Promise<string | undefined> {
  if (attached) return undefined; // its run had them, and may drop them at any moment
  try {
    await registerTools($);
    // The host may not know a tool that was registered a moment ago, which is no refusal.
    const verdicts = await Promise.all(TOOLS.map((tool) => $.tool.check({ tool, input: {} }).catch(() => undefined)));
    const denial = verdicts.find((verdict) => verdict?.decision === "deny" && verdict.rule !== undefined);
    return denial && `the permission rule ${String(denial.rule)} denies them`;
  } catch (cause) {
    return cause instanceof Error ? cause.message : String(cause);
  }
}

/** Offers the tools and starts the watcher, unless this session has them. */
async function attach($: EngineInterface): Promise<void> {
  const session = await $.session.id();
  if (attached?.session === session) return;
  await detach($);
  const run: Attached = (attached = { session, band: [], drops: [] });
  await registerTools($);
  run.drops.push(...dropTools, () => (dropTools = []));
  $.ui.invalidate("tool.offer");
  void watch($, run);
}

async function detach($: EngineInterface): Promise<void> {
  const drops = attached?.drops ?? [];
  attached = undefined;
  await (dropped = dropped.then(async () => {
    for (const drop of drops) await drop();
  }).catch(() => undefined)); // one that stays is hidden all the same
  $.ui.invalidate("ui.render");
}

async function watch($: EngineInterface, run: Attached): Promise<void> {
  while (attached === run) {
    const read = viewReader();
    try {
      const watcher = $.process.spawn({ argv: [`${$.plugin.root}/bin/hwip-auto`, "watch", "--tied", run.session] });
      run.drops.push(() => void watcher.return({ code: null, signal: null }));
      for await (const { stream, text } of watcher) {
        if (attached !== run) return;
        if (stream === "stdout") for (const view of read(text)) await apply($, run, view);
      }
    } catch {
      // It is started again; the guards hold without it.
    }
    await $.clock.sleep(2000);
  }
}

async function apply($: EngineInterface, run: Attached, view: RunView): Promise<void> {
  notify($, view.show ?? "");
  if (view.band) {
    run.band = view.band;
    $.ui.invalidate("ui.render");
  }
  wake($, view.wake);
  if (view.halt && turnId !== undefined) await $.turn.abort({ turnId }).catch(() => undefined); // it has just ended
  if (view.over) await detach($);
}

function wake($: EngineInterface, text: string | undefined): void {
  if (text && turnId === undefined) $.prompt.submit({ text }).catch(() => undefined); // the watcher tries again
}

/** The host puts a prompt that did not enter back in the box, a moment after its hook has returned. */
async function clearBox($: EngineInterface, text: string): Promise<void> {
  for (let looks = 0; looks < 100; looks++) {
    await $.clock.sleep(30);
    if ((await $.prompt.read()).text.trim() !== text.trim()) continue;
    await $.prompt.fill({ text: "" });
    return;
  }
}

async function rejoin($: EngineInterface, rewound: boolean): Promise<void> {
  const answer: RunAnswer | undefined = await send($, "Rejoin");
  await (answer?.run ? attach($) : detach($));
  await registerTools($).catch(() => undefined); // a run tries again, and fails where the person sees it
  // In the other cases the SessionStart hook tells the model.
  if (rewound) await deliver($, answer);
}

export function registerAuto(on: On): void {
  // A module may hook an event twice only with a matcher, so these have an empty one.
  on("session.start", {}, async ($, e, next) => {
    await $.command.register({ ...RUN_COMMAND, argumentHint: RUN_ARGUMENTS, immediate: true });
    await rejoin($, false);
    return next(e);
  });
  on("session.load", {}, async ($, e, next) => {
    const before = await $.session.id();
    const result = await next(e);
    await rejoin($, result.id === before);
    return result;
  });

  on("command.run", { command: "hwip-auto" }, async ($, e) => {
    const fields = { command: e.command, args: e.args, origin: e.origin.kind, tools_refused: await toolsRefused($) };
    const answer: RunAnswer | undefined = await send($, "Command", fields, { timeoutMs: RUN_TIMEOUT });
    if (answer?.wake) await detach($); // the watcher of a run that has just ended may not have said so yet
    if (answer?.run) await attach($);
    await deliver($, answer);
    // The host refuses a prompt from inside a command's hook.
    $.clock.after(0, () => {
      wake($, answer?.wake);
    });
    return reply($, answer ? answer.text : known.failure);
  });

  // Without a new prompt cache, a hidden tool would stay hidden until the next compaction.
  on("tool.offer", { tool: TOOLS }, async (_, e, next) => (attached ? { ...(await next(e)), breakPromptCache: true } : { isOffered: false }));

  on("tool.run", { tool: TOOLS }, async ($, e) => {
    const { id, cwd } = await placeOf($);
    const input = JSON.stringify({ session_id: id, cwd, input: e });
    const child = $.process.spawn({ argv: [`${$.plugin.root}/bin/hwip-auto`, "tool", "--tied", e.tool.slice(TOOL_PREFIX.length)], input });
    const output = { stdout: "", stderr: "" };
    try {
      for await (const { stream, text } of child) output[stream] += text;
    } catch (cause) {
      return { deny: String(cause) }; // Escape ends the child
    }
    return (await child.result).code === 0 ? { result: output.stdout } : { deny: output.stdout || output.stderr || "hwip-auto was killed" };
  });

  // A line typed during a turn reaches the command hook only after the running tool, which may be waiting for it.
  on("prompt.submit", async ($, e, next) => {
    if (!attached || e.command || e.turnId === undefined) return next(e);
    const answer = await send($, "Typed", { prompt: e.text, origin: e.origin.kind });
    if (answer?.decision !== "block") return next(e);
    notify($, answer.reason ?? "");
    void clearBox($, e.text);
    return { text: e.text }; // without next, it enters nothing
  });

  on("turn.start", {}, (_, e, next) => {
    if (e.agentId === undefined) turnId = e.turnId;
    return next(e);
  });
  on("turn.complete", {}, async ($, e, next) => {
    if (e.agentId !== undefined) return next(e);
    turnId = undefined;
    if (attached && e.reason === "answer") await send($, "TurnOver", {}, { timeoutMs: RUN_TIMEOUT });
    if (attached && e.reason === "refusal") await send($, "StopFailure", { error: "the model refused", error_details: e.refusal.explanation });
    return next(e);
  });

  // A permission prompt answered in the host's dialog leaves its command hook running, and the question on the phone.
  on("session.state", {}, async ($, e, next) => {
    const before = state;
    state = e.status;
    if (before === "waiting" && state === "busy") await send($, "DialogOver");
    // A "no" there ends the turn with no Stop, after a moment of being busy, and vx status would go on showing work.
    const mayBeRefused = hadDialog && state === "idle";
    hadDialog = state === "waiting" || (hadDialog && state === "busy");
    if (mayBeRefused) await send($, "TurnEnd");
    return next(e);
  });

  on("ui.render", { component: "AbovePrompt" }, async ($, e, next) => {
    if (!attached?.band.length) return next(e);
    const { Box, Text } = $.ui.resolve(e);
    const lines = attached.band.map((line, i) => h(Text, { color: i === 0 ? "success" : "warning" }, line));
    return h(Box, { flexDirection: "column" }, ...lines, await next(e)) as RenderElement;
  });
}
