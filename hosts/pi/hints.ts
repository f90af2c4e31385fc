// Tells the binary which MCP tools declare that they only read.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Binary } from "./binary.ts";

const MCP_PREFIX = "mcp__";

/** Must be registered before the guard, so that a call's hint arrives before the call. */
export function reportHints(pi: ExtensionAPI, binary: Binary): void {
  const report = async (ctx: ExtensionContext): Promise<void> => {
    const tools = pi.getAllTools().filter(({ name }) => name.startsWith(MCP_PREFIX));
    const named = (reads: boolean): string[] => tools.filter(({ annotations }) => (annotations?.readOnlyHint === true) === reads).map(({ name }) => name);
    if (tools.length > 0) await binary.send(ctx, "ToolHints", { read_only: named(true), others: named(false), all: true });
  };
  pi.on("agent_start", (_, ctx) => report(ctx));
  pi.on("tool_call", async ({ toolName }, ctx) => {
    if (toolName.startsWith(MCP_PREFIX)) await report(ctx);
    return undefined;
  });
}
