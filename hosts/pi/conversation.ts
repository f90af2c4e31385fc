// Puts the binary's hidden messages into the conversation, and says which are there.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Answer, marksIn } from "../protocol.ts";

const MESSAGE = "marchas";

export function hidden(content: string): { customType: string; content: string; display: boolean } {
  return { customType: MESSAGE, content, display: false };
}

export class Conversation {
  /** Messages sent during a run, which pi stores only after the next request. */
  private owed: string[] = [];
  /** Who waits for the end of the present run. */
  private waiting: (() => void)[] = [];
  private readonly pi: ExtensionAPI;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    pi.on("context", ({ messages }) => {
      const last = messages.flatMap((message) => (message.role === "custom" && message.customType === MESSAGE ? [message.content] : [])).at(-1);
      if (last === this.owed.at(-1)) this.owed = [];
      if (this.owed.length === 0) return undefined;
      return { messages: [...messages, ...this.owed.map((content) => ({ role: "custom" as const, timestamp: Date.now(), ...hidden(content) }))] };
    });
    pi.on("agent_settled", () => {
      this.owed = [];
      for (const wake of this.waiting.splice(0)) setImmediate(wake);
    });
  }

  /** Sends the prompt that the person typed after a command, as a turn of its own. */
  async submit(ctx: ExtensionContext, text: string): Promise<void> {
    while (!ctx.isIdle()) await this.settled();
    this.pi.sendUserMessage(text);
    if (!ctx.hasUI) await this.settled(); // pi -p leaves when its command returns
  }

  private settled(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** Gives the model an answer's messages, without starting a turn. */
  deliver(ctx: ExtensionContext, answer: Answer | undefined): void {
    const content = answer?.context?.join("\n\n") ?? answer?.hookSpecificOutput?.additionalContext;
    if (!content) return;
    if (!ctx.isIdle()) this.owed.push(content);
    this.pi.sendMessage(hidden(content), { triggerTurn: false });
  }

  /** The marks in what the model will read. */
  marks(ctx: ExtensionContext): string[] {
    const ours = ctx.sessionManager.buildContextEntries().filter((entry) => entry.type === "custom_message" && entry.customType === MESSAGE);
    return marksIn(JSON.stringify(ours));
  }

  underway(ctx: ExtensionContext): boolean {
    return ctx.sessionManager.getEntries().some((entry) => entry.type === "message" || entry.type === "custom_message");
  }
}
