// What pi knows of the conversation's prompt cache, for the price of a shift or a switch.
import { type Api, calculateCost, getPromptCacheTtlMs, type Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Fields } from "../protocol.ts";

/** For a model that declares no lifetime. No provider's is known to be shorter. */
const USUAL_LIFETIME_MS = 5 * 60_000;

const SURVIVES = { supportsMidConvoEffort: "effort", supportsMidConvoSystemMessages: "prompt", supportsMidConvoToolChanges: "tools" };

/** The model that holds the conversation in its cache, if one still does. */
function warmModel(ctx: ExtensionContext): Model<Api> | undefined {
  for (const entry of ctx.sessionManager.getBranch().reverse()) {
    if (entry.type === "compaction") return undefined;
    const refresh = entry.type === "usage" && entry.kind === "cache_warm" ? entry : undefined;
    const response = entry.type === "message" && entry.message.role === "assistant" ? entry.message : refresh;
    if (!response?.usage.totalTokens) continue;
    const model = ctx.modelRegistry.find(response.provider, response.model) ?? (ctx.model as Model<Api> | undefined);
    if (!model) return undefined;
    // A provider that charges nothing for writing to its cache does not report it either.
    const cachesSilently = model.cost.cacheWrite === 0 && model.cost.cacheRead > 0;
    const wasCached = cachesSilently || response.usage.cacheRead + response.usage.cacheWrite > 0;
    const age = Date.now() - Date.parse(entry.timestamp);
    return wasCached && age < (getPromptCacheTtlMs(model, undefined) ?? USUAL_LIFETIME_MS) ? model : undefined;
  }
  return undefined;
}

function priceOfCaching(model: Model<Api>, tokens: number): number {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const cacheWrite1h = process.env.PI_CACHE_RETENTION === "long" && model.api === "anthropic-messages" ? tokens : 0;
  const billed = model.cost.cacheWrite > 0 ? { cacheWrite: tokens, cacheWrite1h } : { input: tokens };
  return calculateCost(model, { ...none, ...billed, totalTokens: tokens, cost: { ...none, total: 0 } }).total;
}

export function cacheFacts(ctx: ExtensionContext): Fields {
  const holder = warmModel(ctx);
  if (!holder) return { warm: false };
  const tokens = ctx.getContextUsage()?.tokens ?? 0;
  const abilities: Fields = { ...holder.compat };
  return {
    warm: true,
    tokens,
    usd: Object.fromEntries(ctx.modelRegistry.getAvailable().map((model) => [`${model.provider}/${model.id}`, priceOfCaching(model, tokens)])),
    survives: Object.entries(SURVIVES).flatMap(([ability, change]) => (abilities[ability] === true ? [change] : [])),
  };
}
