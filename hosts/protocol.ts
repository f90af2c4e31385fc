// What marchas-hook answers, as both adapters read it. docs/contributing/events.md has the whole protocol.

export type Fields = Readonly<Record<string, unknown>>;

export interface Span {
  text: string;
  color?: string;
}

export interface Choice {
  value: string;
  label?: string;
  description?: string;
}

export interface Shortcut {
  key: string;
  command: string;
  args: string;
  description: string;
}

/** The part of the active agent that shapes the start of a request. */
export interface Brief {
  agent?: string;
  prompt?: string;
  replace?: boolean;
  hide_context?: boolean;
  hide_skills?: boolean;
}

/** What an adapter keeps between events. A field that an answer leaves out is as it was. */
export interface View {
  band?: Span[];
  shortcuts?: Shortcut[];
  completions?: Record<string, Choice[]>;
  agent?: Brief;
  shell_prefix?: string;
  one_prompt?: boolean;
  bounds_subagents?: boolean;
}

export interface Answer {
  text?: string;
  context?: string[];
  systemMessage?: string;
  view?: View;
  picker?: Choice[];
  submit?: string;
  agent_saved?: boolean;
  announce?: boolean;
  failed?: string;
  tools?: string[];
  select?: { model: string; thinking: string };
  effort?: string;
  ask_routed?: boolean;
  end_turn?: string;
  model?: string;
  tag?: unknown;
  halt?: string;
  decision?: string;
  reason?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: string;
    permissionDecisionReason?: string;
    updatedInput?: { command?: string };
  };
}

export const COMMANDS = {
  marcha: "Show or shift the gear: how hard the model thinks",
  agent: "Switch the agent: who works, and with which tools",
  agents: "List the agents",
} as const;

/** The marks that the binary left in a conversation's text, oldest first. */
export function marksIn(text: string): string[] {
  return text.match(/\[marchas:[\w.:-]+\]/g) ?? [];
}

export function completionsOf(view: View, command: string, typed: string): Choice[] {
  const choices = (view.completions?.[command] ?? []).filter(({ value }) => value.toLowerCase().startsWith(typed.toLowerCase()));
  // An open list would take the Enter that is meant to submit a finished word.
  return choices.some(({ value }) => value.toLowerCase() === typed.toLowerCase()) ? [] : choices;
}

export const PICKER_HINT = "type to filter · ↑/↓ to move · enter to switch · esc to cancel";

/** The rows of a picker that hold every typed word. Those whose name holds them come first. */
export function narrowed(choices: Choice[], typed: string): Choice[] {
  const words = typed.toLowerCase().split(" ");
  const holdsAll = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const byName = choices.filter(({ value }) => holdsAll(value.replace(/^use /, "")));
  return [...byName, ...choices.filter((choice) => !byName.includes(choice) && holdsAll(choice.label ?? ""))];
}

export function parseAnswer(stdout: string): Answer {
  const answer = stdout.trim() === "" ? {} : (JSON.parse(stdout) as Answer);
  if (answer.failed !== undefined) throw new Error(answer.failed);
  return answer;
}

export function failureNotice(cause: unknown): string {
  const reason = (cause instanceof Error ? cause.message : String(cause)).trim().split("\n")[0] ?? "";
  return reason.startsWith("marchas is off") ? reason : `marchas is off: ${reason}. Requests leave unchanged; "marchas-hook doctor" finds the fault.`;
}

/** Shown once the first build has taken this long, so that one that fails at once gives a single message. */
export const BUILD_NOTICE_MS = 3000;
export const BUILD_NOTICE = "Building marchas for its first use, which can take a minute or two.";
