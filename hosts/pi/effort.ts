// Sends a request at another level without touching the session's own.
// pi has no call for that, so the model's provider is wrapped.
import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export class Effort {
  private wanted: { session: string; level: ModelThinkingLevel } | undefined;
  private readonly wrappers = new Map<string, { provider: unknown; remove: () => void }>();
  private readonly pi: ExtensionAPI;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    // A registration outlives /reload, and the old wrapper would then have the last word.
    pi.on("session_shutdown", () => {
      this.wanted = undefined;
      for (const { remove } of this.wrappers.values()) remove();
      this.wrappers.clear();
    });
  }

  /** Sets the level of the session's next requests; undefined leaves them alone. */
  set(ctx: ExtensionContext, level: string | undefined): void {
    this.wanted = level === undefined ? undefined : { session: ctx.sessionManager.getSessionId(), level: level as ModelThinkingLevel };
    if (this.wanted && ctx.model) this.wrap(ctx, ctx.model.provider);
  }

  private wrap({ modelRegistry: registry }: ExtensionContext, id: string): void {
    const original = registry.getProvider(id);
    const displaced = { provider: registry.getRegisteredNativeProvider(id), config: registry.getRegisteredProviderConfig(id) };
    if (!original || (displaced.provider && displaced.provider === this.wrappers.get(id)?.provider)) return;

    const provider: typeof original = {
      ...original,
      streamSimple: (model, context, options) => {
        // Summaries and in-process subagents carry another session's id.
        const level = this.wanted && options?.sessionId === this.wanted.session ? this.wanted.level : undefined;
        return original.streamSimple(model, context, level ? { ...options, reasoning: level === "off" ? undefined : level } : options);
      },
    };
    const remove = (): void => {
      if (registry.getRegisteredNativeProvider(id) !== provider) return;
      this.pi.unregisterProvider(id);
      if (displaced.provider) this.pi.registerProvider(displaced.provider);
      else if (displaced.config) registry.registerProvider(id, displaced.config);
    };
    this.pi.registerProvider(provider);
    this.wrappers.set(id, { provider, remove });
  }
}
