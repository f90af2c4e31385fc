// pi's adapter. It carries events to marchas-hook and applies the answers; it decides nothing.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { KeyId } from "@earendil-works/pi-tui";
import { COMMANDS, completionsOf, type Fields } from "../protocol.ts";
import { registerAuto } from "./auto.ts";
import { Binary } from "./binary.ts";
import { cacheFacts } from "./cache.ts";
import { Conversation, hidden } from "./conversation.ts";
import { Effort } from "./effort.ts";
import { guardTools } from "./guard.ts";
import { pick } from "./picker.ts";
import { Selection } from "./selection.ts";
import { countForParent, halt, Spending } from "./spending.ts";

export default function marchas(pi: ExtensionAPI): void {
  const binary = new Binary(pi);
  const effort = new Effort(pi, binary);
  // pi-subagents loads the user's extensions in its children, in which only the parent's gear and budget have a say.
  if (process.env.PI_SUBAGENT_CHILD === "1") {
    pi.on("turn_start", (_event, ctx) => {
      effort.follow(ctx);
    });
    countForParent(pi, binary);
    return;
  }

  const selection = new Selection(pi, binary);
  const spending = new Spending(pi, binary, {
    tag: () => effort.step?.tag,
    deliver: (ctx, answer) => {
      conversation.deliver(ctx, answer);
    },
  });
  // This comes before the conversation's own handler, which starts a prompt that has waited.
  pi.on("agent_settled", async (_event, ctx) => {
    if (binary.view.one_prompt) await selection.apply(ctx, await binary.send(ctx, "TurnEnd", selection.facts(ctx)));
  });
  const conversation = new Conversation(pi);

  const situation = (ctx: ExtensionContext): Fields => ({ ...selection.facts(ctx), ...selection.catalog(ctx), underway: conversation.underway(ctx) });

  async function runCommand(ctx: ExtensionContext, command: string, args: string): Promise<void> {
    await spending.catchUp(ctx);
    const moment = { busy: !ctx.isIdle(), picker: ctx.mode === "tui", cache: cacheFacts(ctx) };
    const answer = await binary.send(ctx, "Command", { ...situation(ctx), ...moment, command, args });
    conversation.deliver(ctx, answer);
    await selection.apply(ctx, answer);
    effort.follow(ctx);
    binary.notify(ctx, answer ? answer.text : binary.failure);
    if (answer?.submit) await conversation.submit(ctx, answer.submit);
    if (!answer?.picker) return;
    const picked = await pick(ctx, answer.picker);
    if (picked) await runCommand(ctx, command, picked);
  }

  pi.registerFlag("agent", { type: "string", description: "Start the session as this marchas agent" });
  for (const [command, description] of Object.entries(COMMANDS)) {
    pi.registerCommand(command, {
      description,
      getArgumentCompletions: (typed) => completionsOf(binary.view, command, typed).map((choice) => ({ ...choice, label: choice.value })),
      handler: (args, ctx) => runCommand(ctx, command, args),
    });
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    selection.start(ctx);
    const flag = reason === "startup" ? pi.getFlag("agent") : undefined;
    const parent = ctx.sessionManager.getHeader()?.parentSession;
    const answer = await binary.send(ctx, "SessionStart", {
      ...situation(ctx),
      // pi calls a resume or a fork from the command line "startup".
      source: reason === "new" ? "clear" : reason === "startup" && conversation.underway(ctx) ? "resume" : reason,
      start_agent: flag,
      marks: conversation.marks(ctx),
      parent_session_file: parent,
      screen: ctx.mode === "tui",
    });
    binary.unsavedAgent = answer?.agent_saved ? undefined : flag;
    await selection.apply(ctx, answer);
    for (const { key, command, args, description } of binary.view.shortcuts ?? []) {
      pi.registerShortcut(key as KeyId, { description: `marchas: ${description}`, handler: (now) => runCommand(now, command, args) });
    }
  });

  pi.on("session_tree", async (_event, ctx) => {
    await selection.apply(ctx, await binary.send(ctx, "SessionLoad", { ...situation(ctx), marks: conversation.marks(ctx) }));
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await binary.send(ctx, "SessionEnd", { reason: reason === "new" ? "clear" : reason });
    binary.close();
  });

  pi.on("session_before_compact", async (_event, ctx) => {
    await spending.catchUp(ctx);
    const answer = await binary.send(ctx, "PreCompact");
    binary.notify(ctx, answer?.reason);
    return answer?.decision === "block" ? { cancel: true } : undefined;
  });
  pi.on("session_compact", async (_event, ctx) => {
    conversation.deliver(ctx, await binary.send(ctx, "SessionStart", { source: "compact", marks: conversation.marks(ctx) }));
  });

  pi.on("before_agent_start", async (event, ctx) => {
    const prompt = event.messageType === "user" ? { prompt: event.prompt } : { origin: "extension" };
    const answer = await binary.send(ctx, "UserPromptSubmit", { ...selection.facts(ctx), ...prompt, marks: conversation.marks(ctx) });
    await selection.apply(ctx, answer);

    const { agent = {} } = binary.view;
    const options = event.systemPromptOptions;
    if (agent.prompt && agent.replace) options.customPrompt = agent.prompt;
    else if (agent.prompt) options.sections.agent = agent.prompt;
    if (agent.hide_context) options.contextFiles = [];
    if (agent.hide_skills) options.skills = [];
    const context = answer?.hookSpecificOutput?.additionalContext;
    return context ? { message: hidden(context) } : undefined;
  });

  pi.on("turn_start", async (_event, ctx) => {
    await spending.catchUp(ctx);
    let answer = await binary.send(ctx, "TurnStep", selection.facts(ctx));
    conversation.deliver(ctx, answer);
    if (answer?.select) {
      await selection.apply(ctx, answer);
      answer = await binary.send(ctx, "TurnStep", selection.facts(ctx)); // the new model has its own levels
    }
    effort.set(ctx, answer);
    halt(ctx, binary, answer);
  });

  guardTools(pi, binary, conversation);
  registerAuto(pi, binary, conversation, selection);
}
