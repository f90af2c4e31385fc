// Claude Code's adapter. It carries events to marchas-hook and applies the answers; it decides nothing.
// Tool calls, prompts and stops reach the binary through the command hooks in hooks.json.
import type { EngineInterface, On, RenderElement, TurnStepInput } from "claude-code";
import { type Fields, marksIn } from "../protocol.ts";
import { registerAuto } from "./auto.ts";
import { catchUp, deliver, known, placeOf, send } from "./binary.ts";
import { declareCommands, pressEarlyKey, registerCommands } from "./commands.ts";
import { registerHints, reportCall, reportServers } from "./hints.ts";
import { registerManaged } from "./managed.ts";
import { counted, haltsOnScreen, registerSpending, report } from "./spending.ts";

/** A mark that a tool printed is not this conversation's. For older models, though, the host folds a note into a result. */
function withoutToolOutput(_: string, value: { type?: unknown } | null): unknown {
  return value?.type === "tool_result" ? JSON.stringify(value).match(/\[marchas:[\w.:-]+\](?=\\n<\/system-reminder>)/g) : value;
}

async function load($: EngineInterface, fields: Fields): Promise<void> {
  const messages = await $.session.messages({ as: "api" });
  const sent = messages.filter(({ role }) => role !== "assistant");
  const marks = marksIn(JSON.stringify(sent, withoutToolOutput));
  await send($, "SessionLoad", { marks, underway: messages.length > 0, model: await $.session.model(), screen: (await $.session.surface()) !== null, ...fields });
  report($, { opening: true });
}

function followSession(on: On): void {
  // This runs before the command hooks, which need the binary and must know that there is a module.
  // A managed host skips it, and then they put off what depends on that until the first prompt.
  on("classic.SessionStart", async ($, e, next) => {
    await send($, "ModuleStart");
    const result = await next(e);
    if (e.source !== "compact" || e.agent_id !== undefined) return result;
    const context = (await send($, "Refresh", { tell: true }))?.hookSpecificOutput?.additionalContext;
    return context ? { ...result, additionalContext: [...(result.additionalContext ?? []), context] } : result;
  });

  on("session.start", async ($, e, next) => {
    await declareCommands($);
    await load($, {});
    pressEarlyKey($);
    return next(e);
  });

  // /clear, /resume, /branch and /rewind swap the conversation without a session.start.
  on("session.load", async ($, e, next) => {
    const before = await $.session.id();
    const result = await next(e);
    const forked = e.id === undefined && Boolean(e.messages?.length);
    const source = forked ? "fork" : e.id === undefined ? "clear" : "resume";
    if (result.id !== undefined) await load($, { source, swapped: result.id !== before, parent_session_id: forked ? before : undefined });
    return result;
  });

  // What is added once the turn has started misses its first request.
  on("prompt.submit", { text: /^/ }, async ($, e, next) => {
    await catchUp($, "Refresh", { tell: true });
    const result = await next(e);
    if (e.text.startsWith("/marchas:")) await send($, "Refresh"); // the command hook has answered it, and no turn starts
    return result;
  });

  // Its command hook may have changed what is shown, or whether the shell must be confined.
  on("tool.call", { tool: "ExitPlanMode" }, async ($, e, next) => {
    const result = await next(e);
    await catchUp($, "Refresh", { tell: true });
    return result;
  });

  on("turn.start", async ($, e, next) => {
    await reportServers($);
    if (e.agentId !== undefined) return next(e);
    known.busy = true;
    await catchUp($, "TurnStart", { text: e.text.slice(0, 200) });
    return next(e);
  });
  on("turn.complete", async ($, e, next) => {
    if (e.agentId === undefined) known.busy = false;
    void $.session.waitUntil(counted()); // a host without a screen may exit now
    if (e.reason === "aborted") await send($, "Interrupt", { agent_id: e.agentId });
    // A "no" at a permission prompt ends the turn with neither a Stop nor an abort.
    else if (known.view.shell_prefix || known.view.one_prompt) await send($, "TurnEnd", { agent_id: e.agentId });
    return next(e);
  });

  on("state.set", { plugin: "modo-autonomo", key: "isOn" }, async ($, e, next) => {
    const result = await next(e);
    const wasOn = known.autonomous;
    known.autonomous = e.value === true;
    if (known.autonomous && !wasOn) await send($, "Autonomy");
    return result;
  });
}

function shapeRequests(on: On): void {
  on("turn.step", async function* ($, e, next) {
    await counted();
    const startsSubagent = e.agentId !== undefined && e.index === 0;
    if (startsSubagent) await send($, "Refresh"); // its command hook may have found that the shell must be confined
    const place = await placeOf($);
    const answer = await send($, "TurnStep", { model: e.model, effort: e.effort, agent_id: e.agentId }, { place });
    await deliver($, answer);
    const words = answer?.halt ?? answer?.end_turn;
    if (words) {
      if (!answer?.halt || !(await haltsOnScreen($, e, words))) yield { kind: "text", index: 0, text: words };
      return { turnId: e.turnId, index: e.index, answer: words, toolUses: [], stopReason: "end_turn", usage: null };
    }
    const effort = (answer?.effort as TurnStepInput["effort"]) ?? e.effort;
    const response = next({ ...e, model: answer?.model ?? e.model, effort });
    for await (const chunk of response) {
      if (chunk.kind === "tool") await reportCall($, chunk.name);
      yield chunk;
    }
    const result = await response.result;
    if (answer && result.usage) report($, { tag: answer.tag, usage: result.usage, agent_id: e.agentId }, place);
    return result;
  });
}

export function register(on: On): void {
  registerManaged(on);
  followSession(on);
  shapeRequests(on);
  registerCommands(on);
  registerAuto(on);
  registerHints(on);
  registerSpending(on);

  on("ui.render", { component: "AbovePrompt" }, ($, e, next) => {
    const { Text } = $.ui.resolve(e);
    const spans = (known.view.band ?? []).map(({ text, color }) => h(Text, color ? { color } : { dimColor: true }, text));
    if (spans.length === 0) return next(e);
    const parted = spans.flatMap((span, i) => (i === 0 ? [span] : [h(Text, { dimColor: true }, " · "), span]));
    return h(Text, { wrap: "truncate-end" }, ...parted) as RenderElement;
  });
}
