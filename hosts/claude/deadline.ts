// The time limit of the held child's answer. Setting a timer and cancelling it are calls into the host,
// so one timer serves all the events that are asked before it fires.
import type { EngineInterface } from "claude-code";

/** There is one at most, since events are asked one at a time. */
let deadline: { at: number; act: () => void } | undefined;
/** A time rather than a flag, since a timer that another module's hook refuses never fires. */
let timerFiresAt = 0;

function watch($: EngineInterface): void {
  if (!deadline) return;
  const left = deadline.at - performance.now();
  if (left <= 0) {
    deadline.act();
    return;
  }
  timerFiresAt = deadline.at;
  $.clock.after(Math.ceil(left), () => {
    timerFiresAt = 0;
    watch($);
  });
}

/** Acts once the time has passed, and returns what cancels that. */
export function setDeadline($: EngineInterface, ms: number, act: () => void): () => void {
  deadline = { at: performance.now() + ms, act };
  if (performance.now() >= timerFiresAt) watch($);
  return () => {
    deadline = undefined;
  };
}
