// Has the binary judge each tool call, nested ones included.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Binary, isRestricted } from "./binary.ts";
import type { Conversation } from "./conversation.ts";
import { reportHints } from "./hints.ts";

const UNJUDGED =
  "marchas can't judge this call, and the session is under a restriction, so it is refused. " +
  "The person must repair marchas (marchas-hook doctor) or start a new session.";

export function guardTools(pi: ExtensionAPI, binary: Binary, conversation: Conversation): void {
  reportHints(pi, binary);
  let hasSetup: boolean | undefined; // pi too reads it once for each load
  pi.on("tool_call", async (event, ctx) => {
    hasSetup ??= Boolean(pi.getSettings().shellCommandPrefix);
    const answer = await binary.send(ctx, "PreToolUse", { tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId, shell_setup: hasSetup });
    if (!answer) return isRestricted(ctx) || binary.unsavedAgent ? { block: true, reason: UNJUDGED } : undefined;
    conversation.deliver(ctx, answer);

    const { permissionDecision: decision, permissionDecisionReason: reason = "", updatedInput } = answer.hookSpecificOutput ?? {};
    if (decision === "deny") return { block: true, reason };
    if (decision === "ask") {
      const { command = event.toolName } = event.input as { command?: string };
      const agreed = await ctx.ui.confirm("Allow this call?", `${JSON.stringify(command)}\n\n${reason}`, { signal: ctx.signal });
      await binary.send(ctx, "DialogOver");
      if (!agreed) return { block: true, reason: `The person declined. ${reason}` };
    }
    Object.assign(event.input, updatedInput);
    return undefined;
  });

  // pi answers the call of a hidden tool by itself, and does not say why it is gone.
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "toolResult" || !message.isError) return undefined;
    const [said] = message.content;
    if (said?.type !== "text" || said.text !== `Tool ${message.toolName} not found`) return undefined;
    const why = (await binary.send(ctx, "ToolList", { missing: message.toolName }))?.reason;
    return why ? { message: { ...message, content: [{ type: "text", text: why }] } } : undefined;
  });
}
