// Claude Code's adapter. It carries events to marchas-hook and applies the answers; it decides nothing.
// Tool calls, prompts and stops reach the binary through the command hooks in hooks.json.
import type { EngineInterface, On, RenderElement, TurnStepInput } from "claude-code";
import { type Fields, marksIn } from "../protocol.ts";
import { registerAuto } from "./auto.ts";
import { deliver, known, send, setUp } from "./binary.ts";
import { declareCommands, pressEarlyKey, registerCommands } from "./commands.ts";
import { registerHints, reportServers } from "./hints.ts";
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

/** Follows a command hook, and adds what was too long for it to tell the model. */
async function refreshed<Result extends { additionalContext?: string[] }>($: EngineInterface, result: Result, tell: boolean): Promise<Result> {
  const context = (await send($, "Refresh", { tell }))?.hookSpecificOutput?.additionalContext;
  return context ? { ...result, additionalContext: [...(result.additionalContext ?? []), context] } : result;
}

function followSession(on: On): void {
  // This runs before the command hooks, which need the binary and must know that there is a module.
  on("classic.SessionStart", async ($, e, next) => {
    await setUp($);
    const result = await next(e);
    return e.source === "compact" && e.agent_id === undefined ? refreshed($, result, true) : result;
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

  // The command hook of each may change what is shown, or whether the shell must be confined.
  on("classic.UserPromptSubmit", async ($, e, next) => {
    const result = await next(e);
    return refreshed($, result, result.block === undefined);
  });
  on("classic.SubagentStart", async ($, e, next) => {
    const result = await next(e);
    await send($, "Refresh");
    return result;
  });

  on("turn.start", async ($, e, next) => {
    await reportServers($);
    if (e.agentId !== undefined) return next(e);
    known.busy = true;
    const context = (await send($, "TurnStart", { text: e.text.slice(0, 200) }))?.hookSpecificOutput?.additionalContext;
    if (context) await deliver($, { context: [context] });
    return next(e);
  });
  on("turn.complete", async ($, e, next) => {
    if (e.agentId === undefined) known.busy = false;
    if (e.reason === "aborted") await send($, "Interrupt", { agent_id: e.agentId });
    // A "no" at a permission prompt ends the turn with neither a Stop nor an abort.
    else if (known.view.shell_prefix || known.view.one_prompt) await send($, "TurnEnd", { agent_id: e.agentId });
    return next(e);
  });

  on("prompt.attachment", { type: ["ultra_effort_enter", "ultra_effort_exit"] }, async ($, e, next) => {
    await send($, "Attachment", { type: e.type });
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

function followPlanMode(on: On): void {
  on("prompt.attachment", { type: "plan_mode" }, async ($, e, next) => {
    await send($, "PlanFile", { path: e.detail?.planFilePath, agent_id: e.agentId });
    return next(e);
  });
  on("classic.PermissionRequest", { tool_name: "ExitPlanMode" }, async ($, e, next) => {
    const result = await next(e);
    if (result.decision) await send($, "PlanAnswered");
    return result;
  });
  on("classic.PostToolUse", { tool_name: "ExitPlanMode" }, async ($, e, next) => refreshed($, await next(e), true));
}

function shapeRequests(on: On): void {
  on("turn.step", async function* ($, e, next) {
    await counted();
    const answer = await send($, "TurnStep", { model: e.model, effort: e.effort, agent_id: e.agentId });
    const words = answer?.halt ?? answer?.end_turn;
    if (words) {
      if (!answer?.halt || !(await haltsOnScreen($, e, words))) yield { kind: "text", index: 0, text: words };
      return { turnId: e.turnId, index: e.index, answer: words, toolUses: [], stopReason: "end_turn", usage: null };
    }
    const effort = (answer?.effort as TurnStepInput["effort"]) ?? e.effort;
    const result = yield* next({ ...e, model: answer?.model ?? e.model, effort });
    if (answer && result.usage) report($, { tag: answer.tag, usage: result.usage, agent_id: e.agentId });
    return result;
  });

  // The system prompt and the first context are fixed at a conversation's first request.
  on("prompt.compose", async (_, e, next) => {
    const { sections } = await next(e);
    const text = known.view.agent?.prompt;
    if (!text) return { sections };
    return { sections: [{ id: "marchas:agent", text, scope: "session" }, ...sections.filter(({ scope }) => scope === "session")] };
  });
  on("prompt.context", async (_, e, next) => {
    const context = await next(e);
    return known.view.agent?.hide_context ? { blocks: context.blocks.filter(({ name }) => name !== "claudeMd"), instructionFiles: [] } : context;
  });
  on("prompt.attachment", { type: ["instructions", "nested_memory"] }, (_, e, next) => (known.view.agent?.hide_context ? { text: null } : next(e)));
  on("prompt.attachment", { type: "skill_listing" }, (_, e, next) => (known.view.agent?.hide_skills ? { text: null } : next(e)));
}

export function register(on: On): void {
  followSession(on);
  followPlanMode(on);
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
