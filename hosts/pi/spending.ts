// Reports all that pi counts toward a session's cost, and holds back what a budget forbids.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Answer, Fields } from "../protocol.ts";
import type { Binary } from "./binary.ts";
import { reference } from "./selection.ts";

/** What a session has that is not one of pi-subagents' children. */
interface Own {
  /** From the answer to its latest step. */
  tag: () => unknown;
  deliver: (ctx: ExtensionContext, answer: Answer | undefined) => void;
}

/** Names the session to the subagents that it starts in other processes. */
const PARENT = "MARCHAS_PARENT_SESSION";

/** Only these headers leave the adapter. */
const PLAN_HEADER = /^(anthropic-ratelimit-unified|x-codex-(primary|secondary))-/;

/** What an entry has cost beside the session's own responses. */
function usageIn(entry: SessionEntry, ctx: ExtensionContext): Fields | undefined {
  if (entry.type === "usage") return { kind: entry.kind || entry.type, usage: entry.usage, model: `${entry.provider}/${entry.model}` };
  if (entry.type === "compaction" || entry.type === "branch_summary") {
    return entry.usage && { kind: entry.type, usage: entry.usage, model: reference(ctx.model) };
  }
  if (entry.type === "message" && entry.message.role === "toolResult") return entry.message.usage && { kind: entry.message.role, usage: entry.message.usage };
  return undefined;
}

function usageOf(message: AssistantMessage): Fields {
  return { usage: message.usage, model: `${message.provider}/${message.responseModel ?? message.model}` };
}

/** Counts a response to a subagent that runs in this process. */
export async function countChild(ctx: ExtensionContext, binary: Binary, id: string, message: AssistantMessage): Promise<void> {
  if (message.usage.totalTokens > 0) await binary.note(ctx, "Usage", { ...usageOf(message), child_session_id: id });
}

/** Holds back the request of a step, if the answer says so. pi sends none on a signal that is aborted already. */
export function halt(ctx: ExtensionContext, binary: Binary, answer: Answer | undefined): void {
  if (!answer?.halt) return;
  binary.notify(ctx, answer.halt);
  ctx.abort();
}

/** In a subagent's own process, counts its responses toward the session that started it, and obeys that one's budget. */
export function countForParent(pi: ExtensionAPI, binary: Binary): void {
  const spending = new Spending(pi, binary);
  pi.on("turn_start", async (_event, ctx) => {
    halt(ctx, binary, await spending.ask(ctx));
  });
  pi.on("session_before_compact", async (_event, ctx) => ((await spending.ask(ctx))?.halt ? { cancel: true } : undefined));
}

export class Spending {
  /** How many of the session's entries have been looked at. */
  private seen: number | undefined;
  private headers: Fields | undefined;
  private reported: Promise<unknown> = Promise.resolve();
  private readonly binary: Binary;
  private readonly parent = process.env[PARENT] ?? process.env.PI_SUBAGENT_PARENT_SESSION;
  private readonly own: Own | undefined;

  constructor(pi: ExtensionAPI, binary: Binary, own?: Own) {
    this.binary = binary;
    this.own = own;
    // What a session starts with was counted before, or in a fork's parent.
    pi.on("session_start", (_event, ctx) => {
      this.seen = ctx.sessionManager.getEntries().length;
      if (!this.isChild(ctx)) process.env[PARENT] = ctx.sessionManager.getSessionId();
    });
    pi.on("after_provider_response", ({ headers }) => {
      this.headers = Object.fromEntries(Object.entries(headers).filter(([name]) => PLAN_HEADER.test(name)));
    });
    pi.on("message_end", ({ message }, ctx) => {
      if (message.role !== "assistant" || message.usage.totalTokens === 0) return;
      this.report(ctx, { ...usageOf(message), tag: this.isChild(ctx) ? undefined : own?.tag(), headers: this.headers });
      this.headers = undefined;
    });

    // pi fires no event for the other entries, so they are looked for whenever it may have added one.
    pi.on("agent_settled", (_event, ctx) => this.catchUp(ctx));
    pi.on("session_compact", (_event, ctx) => this.catchUp(ctx));
    pi.on("session_tree", (_event, ctx) => this.catchUp(ctx));
    pi.on("session_shutdown", (_event, ctx) => this.catchUp(ctx));

    pi.on("session_before_tree", async ({ preparation }, ctx) => {
      const refusal = preparation.userWantsSummary ? (await this.ask(ctx))?.halt : undefined;
      binary.notify(ctx, refusal);
      return refusal ? { cancel: true } : undefined;
    });
    pi.on("cache_warming_decision", async ({ action }, ctx) => (action === "warm" && (await this.ask(ctx))?.halt ? { action: "stop" } : undefined));
  }

  /** Settles once the binary has all that was spent, so that a budget is judged by it. */
  async catchUp(ctx: ExtensionContext): Promise<void> {
    const entries = ctx.sessionManager.getEntries();
    for (const entry of entries.slice(this.seen ?? entries.length)) {
      const fields = usageIn(entry, ctx);
      if (fields) this.report(ctx, fields);
    }
    this.seen = entries.length;
    await this.reported;
  }

  /** Asks whether a request that is no step of the session's own may leave. */
  async ask(ctx: ExtensionContext): Promise<Answer | undefined> {
    await this.catchUp(ctx);
    return this.binary.send(ctx, "SideRequest", this.whose(ctx));
  }

  private report(ctx: ExtensionContext, fields: Fields): void {
    this.reported = this.binary.note(ctx, "Usage", { ...this.whose(ctx), ...fields }, (answer) => this.own?.deliver(ctx, answer));
  }

  /** Other extensions start their subagents as a pi with no screen and no stored session. */
  private isChild(ctx: ExtensionContext): boolean {
    return this.parent !== undefined && (!this.own || (!ctx.hasUI && ctx.sessionManager.getSessionFile() === undefined));
  }

  private whose(ctx: ExtensionContext): Fields {
    return this.isChild(ctx) ? { session_id: this.parent, child_session_id: ctx.sessionManager.getSessionId() } : {};
  }
}
