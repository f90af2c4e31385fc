// Reports all that pi counts toward a session's cost, and holds back what a budget forbids.
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Answer, Fields } from "../protocol.ts";

/** Sends an event after those sent before it. */
type Send = (ctx: ExtensionContext, name: string, fields: Fields) => Promise<Answer | undefined>;

/** Only these headers leave the adapter. */
const PLAN_HEADER = /^(anthropic-ratelimit-unified|x-codex-(primary|secondary))-/;

/** What an entry has cost beside the session's own responses. */
function usageIn(entry: SessionEntry, ctx: ExtensionContext): Fields | undefined {
  if (entry.type === "usage") return { kind: entry.kind || entry.type, usage: entry.usage, model: `${entry.provider}/${entry.model}` };
  if (entry.type === "compaction" || entry.type === "branch_summary") {
    return entry.usage && { kind: entry.type, usage: entry.usage, model: ctx.model && `${ctx.model.provider}/${ctx.model.id}` };
  }
  if (entry.type === "message" && entry.message.role === "toolResult") return entry.message.usage && { kind: entry.message.role, usage: entry.message.usage };
  return undefined;
}

export class Spending {
  /** How many of the session's entries have been looked at. */
  private seen = 0;
  private tag: unknown;
  private headers: Fields | undefined;
  private reported: Promise<unknown> = Promise.resolve();
  private readonly send: Send;

  constructor(pi: ExtensionAPI, send: Send) {
    this.send = send;
    // What a session starts with was counted before, or in a fork's parent.
    pi.on("session_start", (_event, ctx) => {
      this.seen = ctx.sessionManager.getEntries().length;
    });
    pi.on("after_provider_response", ({ headers }) => {
      this.headers = Object.fromEntries(Object.entries(headers).filter(([name]) => PLAN_HEADER.test(name)));
    });
    pi.on("message_end", ({ message }, ctx) => {
      if (message.role !== "assistant" || message.usage.totalTokens === 0) return;
      this.report(ctx, { tag: this.tag, usage: message.usage, model: `${message.provider}/${message.responseModel ?? message.model}`, headers: this.headers });
      this.headers = undefined;
    });

    // pi fires no event for the other entries, so they are looked for whenever it may have added one.
    pi.on("agent_settled", (_event, ctx) => this.catchUp(ctx));
    pi.on("session_compact", (_event, ctx) => this.catchUp(ctx));
    pi.on("session_tree", (_event, ctx) => this.catchUp(ctx));
    pi.on("session_shutdown", (_event, ctx) => this.catchUp(ctx));

    pi.on("session_before_compact", async (_event, ctx) => ((await this.forbids(ctx)) ? { cancel: true } : undefined));
    pi.on("session_before_tree", async ({ preparation }, ctx) => (preparation.userWantsSummary && (await this.forbids(ctx)) ? { cancel: true } : undefined));
    pi.on("cache_warming_decision", async ({ action }, ctx) => (action === "warm" && (await this.forbids(ctx)) ? { action: "stop" } : undefined));
  }

  /** Settles once the binary has all that was spent, so that a budget is judged by it. */
  async catchUp(ctx: ExtensionContext): Promise<void> {
    const entries = ctx.sessionManager.getEntries();
    for (const entry of entries.slice(this.seen)) {
      const fields = usageIn(entry, ctx);
      if (fields) this.report(ctx, fields);
    }
    this.seen = entries.length;
    await this.reported;
  }

  /** Applies a step's answer. pi sends no request on a signal that is aborted already. */
  follow(ctx: ExtensionContext, answer: Answer | undefined): void {
    this.tag = answer?.tag;
    if (answer?.halt) ctx.abort();
  }

  private report(ctx: ExtensionContext, fields: Fields): void {
    this.reported = this.send(ctx, "Usage", fields).catch(() => undefined); // the session has been replaced meanwhile
  }

  private async forbids(ctx: ExtensionContext): Promise<boolean> {
    await this.catchUp(ctx);
    return (await this.send(ctx, "SideRequest", {}))?.halt !== undefined;
  }
}
