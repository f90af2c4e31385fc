// Tells the binary which MCP tools declare that they only read. The command hook's event does not say.
import type { EngineInterface, On } from "claude-code";
import { send } from "./binary.ts";

const MCP_TOOL = /^mcp__(?!marchas__)/;

/** Marks our own queries, so that the hook below costs a real call nothing. */
const QUERY = { marchas_asks: "readOnlyHint" };

const declared = new Map<string, boolean>();

// Only tool.check shows the hint. A query runs nothing, and the hook below hears it while the asking hook lasts.
async function query($: EngineInterface, tools: string[]): Promise<void> {
  await Promise.allSettled(tools.map((tool) => $.tool.check({ tool, input: QUERY })));
}

async function report($: EngineInterface, tools: string[], all: boolean): Promise<void> {
  const named = (reads: boolean): string[] => tools.filter((tool) => declared.get(tool) === reads);
  await send($, "ToolHints", { read_only: named(true), others: named(false), all });
}

/** Reports all the servers' tools, since a script may call any of them. */
export async function reportServers($: EngineInterface): Promise<void> {
  const tools = (await $.tool.list()).map(({ name }) => name).filter((name) => MCP_TOOL.test(name));
  if (tools.length === 0) return;
  await query($, tools.filter((tool) => !declared.has(tool)));
  await report($, tools, true);
}

/** Reports a tool that the model has begun to call: its server may have joined, or changed it, during the turn. */
export async function reportCall($: EngineInterface, tool: string): Promise<void> {
  if (!MCP_TOOL.test(tool)) return;
  if (!declared.has(tool)) await reportServers($);
  await query($, [tool]);
  await report($, [tool], false);
}

export function registerHints(on: On): void {
  on("tool.check", { input: QUERY }, (_, e, next) => {
    declared.set(e.tool, e.isReadOnly === true);
    return next(e);
  });
}
