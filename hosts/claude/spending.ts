// Reports each response with the host's running totals, and holds back what a budget forbids.
import type { EngineInterface, On, TurnStepInput } from "claude-code";
import type { Fields } from "../protocol.ts";
import { deliver, notify, type Place, send } from "./binary.ts";

/** The reports that are on their way, in the order in which their totals were read. */
let reported: Promise<unknown> = Promise.resolve();
let lastTotal: number | undefined;
let hadSubagents = false;

/** Settles once the binary has every response so far, so that a budget is judged by them all. */
export function counted(): Promise<unknown> {
  return reported;
}

/** Reads the totals at once, and sends them without holding up the turn. */
export function report($: EngineInterface, fields: Fields & { agent_id?: string }, place?: Place): void {
  hadSubagents ||= fields.agent_id !== undefined;
  const reading = Promise.all([$.session.usage().catch(() => undefined), hadSubagents ? $.agent.list().catch(() => []) : [], reported]);
  reported = reading
    .then(async ([usage, agents]) => {
      const isNews = "usage" in fields || (usage?.cost !== undefined && ("opening" in fields || usage.cost.usd !== lastTotal));
      lastTotal = usage?.cost?.usd;
      if (!isNews) return;
      const totals = usage?.cost && { session: usage.cost, agents: Object.fromEntries(agents.map(({ id, cost }) => [id, cost])) };
      await deliver($, await send($, "Usage", { ...fields, totals, rate_limits: usage?.rateLimits }, { place }));
    })
    .catch(() => undefined); // the session has ended meanwhile
  if (!place) void $.session.waitUntil(reported); // a step's report is waited for once, at the turn's end
}

/**
 * Ends the turn of a person's session as Escape does, so that no Stop hook can send it back to work.
 * It leaves a subagent's and a script's alone, whose callers must read the reason as the turn's answer.
 */
export async function haltsOnScreen($: EngineInterface, e: TurnStepInput, reason: string): Promise<boolean> {
  if (e.agentId !== undefined || (await $.session.surface()) === null) return false;
  notify($, reason);
  await $.turn.abort({ turnId: e.turnId }).catch(() => undefined); // it has just ended
  return true;
}

/** Without this hook, a compaction's dollars still count, but its tokens do not. */
export function countCompactions(on: On): void {
  on("session.compact", async ($, e, next) => {
    await reported; // its command hook asks the budget
    const result = await next(e);
    if (result.skip === undefined && result.usage) report($, { kind: "compaction", usage: result.usage, model: await $.session.model(), agent_id: e.agentId });
    return result;
  });
}

export function registerSpending(on: On): void {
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
