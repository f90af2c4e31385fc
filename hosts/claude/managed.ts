// With managed settings, or a Team or Enterprise login, Claude Code sends the classic.* events and those that
// shape a request's start past a user's module, and reports each hook that it skips. So the hooks on those
// events are added only where they will run, and elsewhere others do as much of their work as can be done.
import type { On } from "claude-code";
import { catchUp, known, send } from "./binary.ts";
import { countCompactions } from "./spending.ts";

const PLAN_FILE = /^Plan files for current session/;

let isHeard = false;

function hookUnmanaged(on: On): void {
  countCompactions(on);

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

  on("prompt.attachment", { type: ["ultra_effort_enter", "ultra_effort_exit"] }, async ($, e, next) => {
    await send($, "Attachment", { type: e.type });
    return next(e);
  });
  on("prompt.attachment", { type: "plan_mode" }, async ($, e, next) => {
    await send($, "PlanFile", { path: e.detail?.planFilePath, agent_id: e.agentId });
    return next(e);
  });
  on("classic.PermissionRequest", { tool_name: "ExitPlanMode" }, async ($, e, next) => {
    const result = await next(e);
    if (result.decision) await send($, "PlanAnswered");
    return result;
  });
}

function hookManaged(on: On): void {
  let messageCount = 0;

  // Without the tool, the skills are not listed.
  on("tool.offer", { tool: "Skill" }, (_, e, next) => (known.view.agent?.hide_skills ? { isOffered: false } : next(e)));

  on("tool.call", { tool: ["Write", "Edit"] }, async ($, e, next) => {
    if (!e.file_path.endsWith(".md")) return next(e);
    const { reason } = await $.tool.check({ tool: "Write", input: { file_path: e.file_path, content: "" } });
    if (PLAN_FILE.test(reason ?? "")) await send($, "PlanFile", { path: e.file_path, agent_id: e.agentId });
    return next(e);
  });

  // The binary looks in the settings files for a hook that could have approved, but --settings is no such file.
  on("tool.run", { tool: "ExitPlanMode" }, async ($, e, next) => {
    const { hooks } = await $.settings.read({ source: "flag" });
    if (JSON.stringify(hooks ?? {}).includes('"PermissionRequest"')) await send($, "PlanAnswered");
    return next(e);
  });

  // A compaction in the middle of a turn shows only as a shorter conversation.
  on("turn.step", {}, async function* ($, e, next) {
    if (e.agentId === undefined) {
      if (e.messageCount < messageCount) await catchUp($, "Refresh", { tell: true });
      messageCount = e.messageCount;
    }
    return yield* next(e);
  });
}

/** Call it before any other hook on session.start is added: each event tells the binary the outcome. */
export function registerManaged(on: On): void {
  // This event is among those that are skipped, and is the cheapest to raise.
  on("settings.read", { source: "policy" }, (_, e, next) => {
    isHeard = true;
    return next(e);
  });
  on("session.start", { cwd: /^/ }, async ($, e, next) => {
    await $.settings.read({ source: "policy" }).catch(() => undefined); // what counts is who heard it
    if (isHeard) {
      hookUnmanaged(on);
    } else {
      known.managed = true;
      hookManaged(on);
    }
    return next(e);
  });
}
