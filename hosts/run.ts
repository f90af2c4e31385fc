// What hwip-auto says to the adapters' parts for an autonomous run.
import type { Answer } from "./protocol.ts";

export const RUN_COMMAND = { name: "hwip-auto", description: "Work alone for a set time, steered from your phone" } as const;
export const RUN_ARGUMENTS = "[--no-phone] [--budget DOLLARS] [--escalate GEAR] [DURATION] [TASK…] | status | stop | extend | report";

/** A command may wait for git, the phone and another start. */
export const RUN_TIMEOUT = 300_000;

export interface RunAnswer extends Answer {
  /** Whether the session has a run now. */
  run?: boolean;
  /** The prompt that starts the model's first turn. */
  wake?: string;
}

export interface RunTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

/** One line from `hwip-auto watch`. */
export interface RunView {
  band?: string[];
  show?: string;
  wake?: string;
  halt?: boolean;
  over?: boolean;
}

/** Returns a function that takes the watcher's output, in any pieces, and gives the views that each completes. */
export function viewReader(): (piece: string) => RunView[] {
  let rest = "";
  return (piece) => {
    const lines = (rest + piece).split("\n");
    rest = lines.pop() ?? "";
    return lines.map((line) => JSON.parse(line) as RunView);
  };
}
