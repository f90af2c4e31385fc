// Loaded by vx ship into its reviewer, and into no other session. It puts every
// shell command before `marchas-hook guard`, and blocks it unless that is silent.
import { execFileSync } from "node:child_process";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

interface Refusal {
  hookSpecificOutput?: { permissionDecisionReason?: string };
}

export default function reviewer(pi: ExtensionAPI): void {
  // pi blocks a call whose handler throws, so a guard that fails lets nothing through.
  pi.on("tool_call", (event, ctx) => {
    if (event.toolName !== "bash") return undefined;
    const input = JSON.stringify({
      hook_event_name: "PreToolUse",
      host: "pi",
      session_id: "vx-review",
      cwd: ctx.cwd,
      tool_name: event.toolName,
      tool_input: event.input,
    });
    const answer = execFileSync(process.env.MARCHAS_GUARD ?? "", ["guard"], { input, encoding: "utf8", timeout: 30_000 });
    if (answer.trim() === "") return undefined;
    const refusal = JSON.parse(answer) as Refusal;
    return { block: true, reason: refusal.hookSpecificOutput?.permissionDecisionReason ?? answer };
  });
}
