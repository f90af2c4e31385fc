// What pi knows of the conversation's prompt cache, for the price of a shift or a switch.
import { type Api, calculateCost, getPromptCacheTtlMs, type Model, type Usage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Fields } from "../protocol.ts";

const SURVIVES = { supportsMidConvoEffort: "effort", supportsMidConvoSystemMessages: "prompt", supportsMidConvoToolChanges: "tools" };

/** The latest response or refresh of the cache, unless a compaction has come since. */
function lastUse(ctx: ExtensionContext): { model: Model<Api>; usage: Usage; at: string } | undefined {
  for (const entry of ctx.sessionManager.getBranch().reverse()) {
    if (entry.type === "compaction") return undefined;
    const refresh = entry.type === "usage" && entry.kind === "cache_warm" ? entry : undefined;
    const response = entry.type === "message" && entry.message.role === "assistant" ? entry.message : refresh;
    if (!response?.usage.totalTokens) continue;
    const model = ctx.modelRegistry.find(response.provider, response.model) ?? (ctx.model as Model<Api> | undefined);
    return model && { model, usage: response.usage, at: entry.timestamp };
  }
  return undefined;
}

/** What pi would charge for the tokens as plain input, and as a write to the cache. */
function prices(model: Model<Api>, tokens: number): Fields {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const price = (billed: Partial<Usage>): number => calculateCost(model, { ...none, ...billed, totalTokens: tokens, cost: { ...none, total: 0 } }).total;
  const cacheWrite1h = process.env.PI_CACHE_RETENTION === "long" && model.api === "anthropic-messages" ? tokens : 0;
  return { input: price({ input: tokens }), cache_write: model.cost.cacheWrite && price({ cacheWrite: tokens, cacheWrite1h }) };
}

export function cacheFacts(ctx: ExtensionContext): Fields {
  const last = lastUse(ctx);
  if (!last) return { warm: false };
  const tokens = ctx.getContextUsage()?.tokens ?? 0;
  const abilities: Fields = { ...last.model.compat };
  return {
    last_use: { age_ms: Date.now() - Date.parse(last.at), lifetime_ms: getPromptCacheTtlMs(last.model, undefined), usage: last.usage, rates: last.model.cost },
    tokens,
    usd: Object.fromEntries(ctx.modelRegistry.getAvailable().map((model) => [`${model.provider}/${model.id}`, prices(model, tokens)])),
    survives: Object.entries(SURVIVES).flatMap(([ability, change]) => (abilities[ability] === true ? [change] : [])),
  };
}
