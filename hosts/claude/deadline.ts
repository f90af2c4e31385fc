// The time limit of the held child's answer. Setting a timer and cancelling it are calls into the host,
// so one timer serves all the events that are asked before it fires.
import type { EngineInterface } from "claude-code";

/** There is one at most, since events are asked one at a time. */
let deadline: { at: number; act: () => void } | undefined;
let hasTimer = false;

function watch($: EngineInterface): void {
  hasTimer = false;
  if (!deadline) return;
  const left = deadline.at - performance.now();
  if (left <= 0) {
    deadline.act();
    return;
  }
  $.clock.after(Math.ceil(left), () => {
    watch($);
  });
  hasTimer = true;
}

/** Acts once the time has passed, and returns what cancels that. */
export function setDeadline($: EngineInterface, ms: number, act: () => void): () => void {
  deadline = { at: performance.now() + ms, act };
  if (!hasTimer) watch($);
  return () => {
    deadline = undefined;
  };
}
