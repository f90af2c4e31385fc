// Sends a request at another effort without touching the session's own, and a subagent's to another model.
// pi has no call for that, so the providers are wrapped.
import {
  type Api,
  getCurrentTools,
  getSupportedThinkingLevels,
  lazyStream,
  type Model,
  type ModelThinkingLevel,
  type Provider,
  type SimpleStreamOptions,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer, Fields } from "../protocol.ts";
import type { Binary } from "./binary.ts";
import { isVirtual, reference } from "./selection.ts";
import { countChild } from "./spending.ts";

/** Names, to the pi processes that a session starts, the session whose gear and budget bound them. */
const BOUND_BY = "MARCHAS_BOUND_BY";

type Stream = Provider["streamSimple"];
type Options = SimpleStreamOptions | undefined;

function atLevel(options: Options, level: string | undefined): Options {
  return level ? { ...options, reasoning: level === "off" ? undefined : (level as Exclude<ModelThinkingLevel, "off">) } : options;
}

function factsOf(model: Model<Api>, options: Options): Fields {
  return { model: reference(model), effort: options?.reasoning ?? "off", levels: getSupportedThinkingLevels(model) };
}

export class Effort {
  /** The answer to the session's latest step. */
  step: Answer | undefined;
  private session: { id: string; ctx: ExtensionContext; boundBy?: string } | undefined;
  private readonly inherited = process.env[BOUND_BY];
  private readonly wrappers = new Map<string, { provider: unknown; remove: () => void }>();
  private readonly pi: ExtensionAPI;
  private readonly binary: Binary;

  constructor(pi: ExtensionAPI, binary: Binary) {
    this.pi = pi;
    this.binary = binary;
    // A registration outlives /reload, and the old wrapper would then have the last word.
    pi.on("session_shutdown", () => {
      this.session = this.step = undefined;
      this.boundChildren(undefined);
      for (const { remove } of this.wrappers.values()) remove();
      this.wrappers.clear();
    });
  }

  /** Applies a step's answer to the session's next requests; undefined leaves them alone. */
  set(ctx: ExtensionContext, step: Answer | undefined): void {
    this.step = step;
    this.follow(ctx);
  }

  /** Wraps the providers that the gear may have a say in. A session with a person before it is nobody's subagent. */
  follow(ctx: ExtensionContext): void {
    const { id, boundBy } = (this.session = { id: ctx.sessionManager.getSessionId(), ctx, boundBy: ctx.hasUI ? undefined : this.inherited });
    const boundsSubagents = this.binary.view.bounds_subagents === true;
    this.boundChildren(boundsSubagents ? id : undefined);
    const mayBeAny = boundsSubagents || boundBy !== undefined || this.step?.ask_routed === true;
    const models = mayBeAny ? ctx.modelRegistry.getAvailable().filter((model) => !isVirtual(model)) : this.step?.effort && ctx.model ? [ctx.model] : [];
    for (const provider of new Set(models.map((model) => model.provider))) this.wrap(ctx, provider);
  }

  private boundChildren(session: string | undefined): void {
    const value = session ?? this.inherited;
    if (value === undefined) Reflect.deleteProperty(process.env, BOUND_BY);
    else process.env[BOUND_BY] = value;
  }

  private stream(send: Stream, ...[model, context, options]: Parameters<Stream>): ReturnType<Stream> {
    const { session, step } = this;
    if (!session) return send(model, context, options);
    const isOwn = options?.sessionId === session.id;
    // A summary carries another session's id, as a subagent in this process does, but has no tools.
    const isChild = !isOwn && this.binary.view.bounds_subagents === true && getCurrentTools(context.messages).length > 0;
    const parent = isOwn ? session.boundBy : isChild ? session.id : undefined;
    const isRouted = isOwn && step?.ask_routed === true;
    if (!isRouted && parent === undefined) return send(model, context, atLevel(options, isOwn ? step?.effort : undefined));

    return lazyStream(model, async () => {
      const own = isRouted ? await this.binary.send(session.ctx, "TurnStep", { ...factsOf(model, options), routed: true }) : step;
      if (isRouted && step && own) step.tag = own.tag;
      const wanted = atLevel(options, isOwn ? own?.effort : undefined);
      if (parent === undefined) return send(model, context, wanted);

      const bounds = await this.binary.send(session.ctx, "TurnStep", { ...factsOf(model, wanted), session_id: parent, agent_id: options?.sessionId ?? "subagent" });
      if (bounds?.halt) throw new Error(bounds.halt);
      const other = bounds?.model === undefined ? undefined : session.ctx.modelRegistry.getAvailable().find((known) => reference(known) === bounds.model);
      if (!other) {
        const response = send(model, context, atLevel(wanted, bounds?.effort));
        if (isChild) void response.result().then((message) => countChild(session.ctx, this.binary, options?.sessionId ?? "subagent", message));
        return response;
      }
      // The credentials are this provider's, so pi finds the other's. That request passes here too, and gets its effort then.
      return session.ctx.modelRegistry.streamSimple(other, context, { ...wanted, apiKey: undefined, headers: undefined, env: undefined });
    });
  }

  private wrap({ modelRegistry: registry }: ExtensionContext, id: string): void {
    const original = registry.getProvider(id);
    const displaced = { provider: registry.getRegisteredNativeProvider(id), config: registry.getRegisteredProviderConfig(id) };
    if (!original || (displaced.provider && displaced.provider === this.wrappers.get(id)?.provider)) return;

    const provider: Provider = { ...original, streamSimple: (...request) => this.stream(original.streamSimple.bind(original), ...request) };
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
