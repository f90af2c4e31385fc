// The end of a turn, at which the binary may send the model back to work.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Binary } from "./binary.ts";
import type { Conversation } from "./conversation.ts";

export function registerAuto(pi: ExtensionAPI, binary: Binary, conversation: Conversation): void {
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome === "completed") conversation.deliver(ctx, await binary.send(ctx, "Stop"));
  });
}
