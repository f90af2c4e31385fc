// Reports each response with the host's running totals, and holds back what a budget forbids.
import type { EngineInterface, On, TurnStepChunk, TurnStepInput, TurnStepResult } from "claude-code";
import type { Fields } from "../protocol.ts";
import { deliver, notify, send } from "./binary.ts";

/** The reports that are on their way, in the order in which their totals were read. */
let reported: Promise<unknown> = Promise.resolve();
let lastTotal: number | undefined;
let hadSubagents = false;

/** Settles once the binary has every response so far, so that a budget is judged by them all. */
export function counted(): Promise<unknown> {
  return reported;
}

/** Reads the totals at once, and sends them without holding up the turn. */
export function report($: EngineInterface, fields: Fields & { agent_id?: string }): void {
  hadSubagents ||= fields.agent_id !== undefined;
  const reading = Promise.all([$.session.usage().catch(() => undefined), hadSubagents ? $.agent.list().catch(() => []) : [], reported]);
  reported = reading
    .then(async ([usage, agents]) => {
      const isNews = "usage" in fields || "opening" in fields || usage?.cost?.usd !== lastTotal;
      lastTotal = usage?.cost?.usd;
      if (!isNews) return;
      const totals = usage?.cost && { session: usage.cost, agents: Object.fromEntries(agents.map(({ id, cost }) => [id, cost])) };
      await deliver($, await send($, "Usage", { ...fields, totals, rate_limits: usage?.rateLimits }));
    })
    .catch(() => undefined); // the session has ended meanwhile
  void $.session.waitUntil(reported);
}

/** Answers a step in the model's place. A subagent's caller reads why it ended, and so does a script. */
export async function* halt($: EngineInterface, e: TurnStepInput, text: string): AsyncGenerator<TurnStepChunk, TurnStepResult> {
  const result = { turnId: e.turnId, index: e.index, toolUses: [], usage: null };
  if (e.agentId === undefined && (await $.session.surface()) !== null) {
    // As after Escape, no Stop hook runs, and so none can send the turn back to work.
    notify($, text);
    await $.turn.abort({ turnId: e.turnId }).catch(() => undefined); // it has just ended
    return { ...result, answer: "", stopReason: null };
  }
  yield { kind: "text", index: 0, text };
  yield { kind: "stop", stopReason: "end_turn", usage: null };
  return { ...result, answer: text, stopReason: "end_turn" };
}

export function registerSpending(on: On): void {
  on("session.compact", async ($, e, next) => {
    await reported;
    const answer = await send($, "SideRequest", { agent_id: e.agentId });
    if (answer?.halt) return { skip: answer.halt };
    const result = await next(e);
    if (result.skip === undefined && result.usage) report($, { kind: "compaction", usage: result.usage, model: await $.session.model(), agent_id: e.agentId });
    return result;
  });

  // The host also pays for what is no step, such as a request that was cut short.
  on("session.measure", { changed: "cost" }, ($, e, next) => {
    if (e.cost?.usd !== lastTotal) report($, {});
    return next(e);
  });
  on("session.end", async ($, e, next) => {
    report($, {});
    await reported;
    return next(e);
  });
}
