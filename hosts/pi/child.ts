// Starts the held child with Node's own means.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Children, Piece } from "../held.ts";

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** What has not been read yet. The last is undefined once the child has ended. */
  unread: (Piece | undefined)[];
  wake?: () => void;
}

function start(binary: string): Child {
  // Each event brings the whole environment, so that a variable which pi drops is gone for the child too.
  const child: Child = { process: spawn(binary, ["serve"], { env: {}, cwd: "/" }), unread: [] };
  const add = (piece?: Piece): void => {
    child.unread.push(piece);
    child.wake?.();
  };
  for (const stream of ["stdout", "stderr"] as const) {
    child.process[stream].setEncoding("utf8").on("data", (text: string) => {
      add({ stream, text });
    });
  }
  child.process.on("error", ({ message }) => {
    add({ stream: "stderr", text: message });
    add();
  });
  child.process.on("close", () => {
    add();
  });
  child.process.stdin.on("error", () => undefined); // EPIPE would otherwise take pi down
  // Only the timer of an open question keeps pi from exiting. The child then sees its input end.
  child.process.unref();
  for (const pipe of child.process.stdio) (pipe as Socket | null)?.unref();
  return child;
}

export function childrenOf(binary: string): Children<Child> {
  return {
    open: () => Promise.resolve(start(binary)),
    write: (child, text) => {
      child.process.stdin.write(text);
      return Promise.resolve();
    },
    read: async (child) => {
      if (child.unread.length === 0) await new Promise<void>((resolve) => (child.wake = resolve));
      return child.unread.shift();
    },
    kill: (child) => child.process.kill("SIGKILL"),
    after: (ms, act) => {
      const timer = setTimeout(act, ms);
      return () => {
        clearTimeout(timer);
      };
    },
  };
}
