// /marcha, /agent and their keys, and the host's own commands that bear on them.
import type { CommandRunResult, EngineInterface, On, UiKeyInput } from "claude-code";
import { COMMANDS, completionsOf } from "../protocol.ts";
import { deliver, known, notify, send } from "./binary.ts";
import { drawPicker, followFocus, openPicker, PICKER } from "./picker.ts";
import { counted, report } from "./spending.ts";

/** A key pressed before the binary had said which are bound. */
let early: UiKeyInput | undefined;

export async function declareCommands($: EngineInterface): Promise<void> {
  await $.command.register({ name: "marcha", description: COMMANDS.marcha, argumentHint: "[GEAR [PROMPT]|stats|budget|help]", immediate: true });
  await $.command.register({ name: "agent", description: COMMANDS.agent, argumentHint: "[NAME [PROMPT]|list|off|help]", immediate: true });
}

/** Sends the prompt that the person typed after a command. */
async function submit($: EngineInterface, command: string, text: string): Promise<void> {
  try {
    await $.prompt.submit({ text, asUser: true, consent: `Typed /${command}` });
  } catch {
    // Without a terminal the host refuses a prompt from inside a command's hook.
    $.clock.after(0, () => {
      $.prompt.submit({ text, asUser: true }).catch((cause: unknown) => {
        notify($, `Your prompt was not sent (${String(cause)}): ${text}`);
      });
    });
  }
}

/** Runs one of the binary's commands and returns its reply. */
async function run($: EngineInterface, command: string, args: string, origin: string): Promise<string | undefined> {
  report($, {});
  await counted();
  const [model, usage, turns, surface] = await Promise.all([$.session.model(), $.session.usage(), $.session.turns(), $.session.surface()]);
  const tokens = usage.context.tokens;
  const underway = turns > 0 || tokens !== undefined;
  const cache = { warm: usage.promptCache?.isWarm ?? false, tokens: usage.promptCache?.recacheTokens };
  const answer = await send($, "Command", { command, args, origin, model, underway, context_tokens: tokens, cache, busy: known.busy, picker: surface !== null });
  await deliver($, answer);
  if (answer?.submit) await submit($, command, answer.submit);
  if (!answer?.picker) return answer ? answer.text : known.failure;
  return (await openPicker($, answer.picker)) ? answer.text : run($, command, "list", origin);
}

/** Runs a command that a key or the picker chose. Their hooks must answer at once, so nothing is awaited. */
function start($: EngineInterface, command: string, args: string): void {
  void run($, command, args, "user")
    .catch(String)
    .then((text) => {
      notify($, text);
    });
}

/** Shows a reply to the person alone. In the middle of a turn, the model would read a command's text. */
export function reply($: EngineInterface, text: string | undefined): CommandRunResult {
  if (text === undefined) return {};
  if (!known.busy) return { text, isTextDisplayOnly: true };
  notify($, text);
  return {};
}

/** Starts what a key is bound to, and says whether it is bound. */
function press($: EngineInterface, e: UiKeyInput): boolean {
  const key = `${e.ctrl ? "ctrl+" : ""}${e.meta ? "alt+" : ""}${e.shift ? "shift+" : ""}${e.key.toLowerCase()}`;
  if (known.view.band === undefined) early = e;
  const shortcut = known.view.shortcuts?.find((bound) => bound.key === key);
  if (!shortcut || e.action !== undefined) return false;
  start($, shortcut.command, shortcut.args);
  return true;
}

export function pressEarlyKey($: EngineInterface): void {
  if (early) press($, early);
  early = undefined;
}

export function registerCommands(on: On): void {
  // /agents is built in: registering it is refused, answering it is not.
  on("command.run", { command: ["marcha", "agent", "agents"] }, async ($, e) => reply($, await run($, e.command, e.args, e.origin.kind)));

  // These serve a Claude Code without modules. With a pattern, the host would bring every command here to be matched.
  on("command.describe", { command: ["marchas:marcha", "marchas:agent", "marchas:agents", "marchas:hwip-auto"] }, async (_, e, next) => ({ ...(await next(e)), isHidden: true }));

  on("ui.key", { component: "Prompt", key: /^f\d+$/ }, ($, e, next) => (press($, e) ? {} : next(e)));
  on("ui.key", { component: "Prompt", ctrl: true }, ($, e, next) => (press($, e) ? {} : next(e)));
  on("ui.key", { component: "Prompt", meta: true }, ($, e, next) => (press($, e) ? {} : next(e)));

  on("prompt.autocomplete", { text: /^\/(marcha|agent) +\S+$/ }, async (_, e, next) => {
    const choices = completionsOf(known.view, e.text.slice(1, e.text.indexOf(" ")), e.token);
    const suggestions = choices.map(({ value, description }) => ({ text: value, description }));
    return { suggestions: [...(await next(e)).suggestions, ...suggestions] };
  });

  on("ui.focus", { requestId: PICKER }, ($, e, next) => {
    followFocus($, e.element);
    return next(e);
  });
  on("ui.render", { component: "Pane", requestId: PICKER }, ($, e) =>
    drawPicker($, e, (value) => {
      start($, "agent", value);
    }),
  );

  on("command.run", { command: "effort" }, async ($, e, next) => {
    const answer = await send($, "Command", { command: "effort", args: e.args, origin: e.origin.kind, pending: true });
    notify($, answer?.text);
    return next(e);
  });

  // The only place where the outcome of /effort shows.
  on("session.append", { door: "command" }, async ($, e, next) => {
    const text = /<local-command-stdout>([^<"]{0,200})/.exec(JSON.stringify(e.message))?.[1];
    if (text !== undefined) await send($, "CommandOutput", { text });
    return next(e);
  });

  // Unlike /model, this covers the picker's key, and does not fire for a cancelled change.
  on("config.set", { key: "model" }, async ($, e, next) => {
    const result = await next(e);
    if (result.deny !== undefined) return result;
    const answer = await send($, "Command", { command: "model", args: await $.session.model(), origin: e.origin.kind });
    notify($, answer?.text);
    return result;
  });
}
