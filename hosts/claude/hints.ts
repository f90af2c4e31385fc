// Tells the binary which MCP tools declare that they only read. The command hook's event does not say.
import type { EngineInterface, On } from "claude-code";
import { send } from "./binary.ts";

const MCP_TOOL = /^mcp__(?!marchas__)/;

const declared = new Map<string, boolean>();
let reported = "";

// Only tool.check shows the hint. A query runs nothing, and the hook below hears it while the asking hook lasts.
async function report($: EngineInterface, tools: string[], all: boolean): Promise<void> {
  await Promise.allSettled(tools.map((tool) => $.tool.check({ tool, input: {} })));
  const named = (reads: boolean): string[] => tools.filter((tool) => declared.get(tool) === reads);
  await send($, "ToolHints", { read_only: named(true), others: named(false), all });
}

/** Reports all the servers' tools, whenever there are others than the last time. */
export async function reportServers($: EngineInterface): Promise<void> {
  const tools = (await $.tool.list()).map(({ name }) => name).filter((name) => MCP_TOOL.test(name));
  if (tools.join() === reported) return;
  reported = tools.join();
  await report($, tools, true);
}

export function registerHints(on: On): void {
  on("tool.check", { tool: MCP_TOOL }, (_, e, next) => {
    declared.set(e.tool, e.isReadOnly === true);
    return next(e);
  });

  // This comes before the command hook, and unlike classic.PreToolUse it runs under managed settings too.
  on("tool.call", { tool: MCP_TOOL }, async ($, e, next) => {
    await reportServers($);
    await report($, [e.tool], false);
    return next(e);
  });
}
