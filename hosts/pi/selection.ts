// pi's model, level and active tools: reports the person's changes, and makes those that the binary asks for.
import { getSupportedThinkingLevels, type ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import type { Answer, Fields } from "../protocol.ts";
import type { Binary } from "./binary.ts";

export function reference(model: { provider: string; id: string } | undefined): string | undefined {
  return model && `${model.provider}/${model.id}`;
}

/** Whether the model is only a router. pi does not export its own test. */
export function isVirtual(model: { api: string } | undefined): boolean {
  return model?.api === "pi-virtual";
}

export class Selection {
  /** The model and level as last accounted for. pi's events do not say who made a change. */
  private seen = "";
  private selecting: string | undefined;
  private readonly pi: ExtensionAPI;
  private readonly binary: Binary;

  constructor(pi: ExtensionAPI, binary: Binary) {
    this.pi = pi;
    this.binary = binary;

    // A change of model reports its change of level first, with ctx.model already replaced.
    pi.on("thinking_level_select", async ({ level, previousLevel }, ctx) => {
      const byHand = this.selecting === undefined && this.seen === `${String(reference(ctx.model))}:${previousLevel}`;
      this.remember(ctx);
      if (byHand) await binary.note(ctx, "Command", { ...this.facts(ctx), command: "effort", args: level });
    });

    pi.on("model_select", async ({ model, source }, ctx) => {
      this.remember(ctx);
      const origin = source === "restore" || this.selecting === reference(model) ? "host" : "user";
      await binary.note(ctx, "Command", { ...this.facts(ctx), ...this.catalog(ctx), command: "model", args: reference(model), origin });
    });
  }

  start(ctx: ExtensionContext): void {
    this.remember(ctx);
    if (ctx.mode !== "tui") return;
    // Choosing the present level fires no event, and built-in commands never reach an extension.
    let inSelector = false;
    ctx.ui.onTerminalInput((data) => {
      if (matchesKey(data, "escape")) inSelector = false;
      if (!matchesKey(data, "enter")) return undefined;
      const level = this.pi.getThinkingLevel();
      const typed = ctx.ui.getEditorText().trim().toLowerCase().split(/\s+/).join(" ");
      if (typed === `/thinking ${level}` || (inSelector && typed === "")) {
        setImmediate(() => {
          if (this.pi.getThinkingLevel() === level) void this.binary.note(ctx, "Command", { ...this.facts(ctx), command: "effort", args: level });
        });
      }
      inSelector = typed === "/thinking";
      return undefined;
    });
  }

  facts(ctx: ExtensionContext): Fields {
    return { model: reference(ctx.model), effort: this.pi.getThinkingLevel(), levels: ctx.model && getSupportedThinkingLevels(ctx.model), virtual: isVirtual(ctx.model) };
  }

  /** Every model, for the events at which an agent's or a gear's is looked up. */
  catalog(ctx: ExtensionContext): Fields {
    const models = new Set(ctx.modelRegistry.getAvailable().map(reference));
    return { models: [...models], locked_models: ctx.modelRegistry.getAll().map(reference).filter((model) => !models.has(model)) };
  }

  /** Puts the session on the model that an answer names, and on the tools that the binary offers. */
  async apply(ctx: ExtensionContext, answer: Answer | undefined): Promise<void> {
    if (!answer) return;
    if (answer.select) await this.select(ctx, answer.select.model, answer.select.thinking as ModelThinkingLevel);
    const active = this.pi.getActiveTools();
    const offer = await this.binary.send(ctx, "ToolList", { tools: this.pi.getAllTools().map(({ name }) => name), active });
    if (offer?.tools && offer.tools.join() !== active.join()) this.pi.setActiveTools(offer.tools);
  }

  private async select(ctx: ExtensionContext, wanted: string, level: ModelThinkingLevel): Promise<void> {
    const model = ctx.modelRegistry.getAll().find((known) => reference(known) === wanted);
    this.selecting = wanted;
    try {
      if (!model || !(await this.pi.setModel(model))) this.binary.notify(ctx, `pi can't use the model ${wanted} now, so the session stays on its own.`);
      this.pi.setThinkingLevel(level); // setModel resets it
      this.seen = `${wanted}:${this.pi.getThinkingLevel()}`; // a shortcut's ctx.model is a snapshot
    } finally {
      this.selecting = undefined;
    }
  }

  private remember(ctx: ExtensionContext): void {
    this.seen = `${String(reference(ctx.model))}:${this.pi.getThinkingLevel()}`;
  }
}
