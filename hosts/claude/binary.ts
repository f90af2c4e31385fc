// Carries events to marchas-hook, and shows what comes back.
import type { Child, EngineInterface } from "claude-code";
import { type Answer, BUILD_NOTICE, BUILD_NOTICE_MS, failureNotice, type Fields, parseAnswer, type View } from "../protocol.ts";
import { HeldChild } from "../held.ts";
import { setDeadline } from "./deadline.ts";
import { announce, dropInstructions, markHung, setShellPrefix } from "./variables.ts";

/** Where an event happens. A subagent may have a folder of its own. */
export interface Place {
  id: string;
  cwd: string;
}

const held = new HeldChild<Child>();
let isSetUp = false;
let isBuilding = false;
let variables: (Place & { values: Fields }) | undefined;

/** What the module remembers between events. Drawing reads this, so a redraw starts no process. */
export const known: { view: View; busy: boolean; autonomous: boolean; managed?: true; failure?: string } = {
  view: {},
  busy: false,
  autonomous: false,
};

/** Shows text to the person. The model never reads it. */
export function notify($: EngineInterface, text: string | undefined): void {
  for (const line of text?.split("\n").filter(Boolean) ?? []) {
    try {
      $.ui.log(line);
    } catch {
      $.ui.toast(line);
    }
  }
}

function fail($: EngineInterface, cause: unknown): void {
  if (known.failure === undefined) notify($, (known.failure = failureNotice(cause)));
}

/** Builds the binaries if the plugin came without. */
async function setUp($: EngineInterface): Promise<void> {
  if (isSetUp) return;
  try {
    if (!(await $.fs.exists(`${$.plugin.root}/bin/marchas-hook`))) await build($);
  } catch (cause) {
    fail($, cause);
  }
  isSetUp = true;
}

// A hook's time limit stands still only during its own calls, so each hook waits for the build
// in a call of its own. The script makes them one build.
async function build($: EngineInterface): Promise<void> {
  if (!isBuilding) {
    $.clock.after(BUILD_NOTICE_MS, () => {
      if (!isSetUp) notify($, BUILD_NOTICE);
    });
  }
  isBuilding = true;
  await announce($, known.managed);
  const run = await $.process.run(["/bin/sh", `${$.plugin.root}/hosts/build.sh`], { timeoutMs: 600_000 });
  if (run.exitCode !== 0) throw new Error(run.stderr);
  notify($, run.stdout);
}

export async function placeOf($: EngineInterface): Promise<Place> {
  const [id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
  return { id, cwd };
}

/** What a command hook would find in its environment. That changes only with the session or its folder. */
async function variablesOf($: EngineInterface, { id, cwd }: Place): Promise<Fields> {
  if (variables?.id !== id || variables.cwd !== cwd) variables = { id, cwd, values: await $.process.hookEnv() };
  return variables.values;
}

async function askOwnProcess($: EngineInterface, event: string, timeoutMs: number): Promise<string> {
  const run = await $.process.run([`${$.plugin.root}/bin/marchas-hook`], { stdin: event, env: await $.process.hookEnv(), timeoutMs });
  if (run.exitCode !== 0) throw new Error(run.stderr || "its binary failed");
  return run.stdout;
}

// Each read goes through the `$` of the hook that waits for it, whose time limit then stands still.
function askHeldChild($: EngineInterface, variables: Fields, event: string): Promise<string> {
  return held.ask(JSON.stringify(variables), event, {
    open: async () => (await $.process.open({ argv: [`${$.plugin.root}/bin/marchas-hook`, "serve"], cwd: "/" })).token,
    write: (token, text) => $.process.send({ token, text }),
    read: async (token) => {
      const piece = await $.process.read({ token });
      return "stream" in piece && "text" in piece ? piece : undefined;
    },
    kill: (token) => void $.process.close({ token }).catch(() => undefined), // it has ended by itself
    after: (ms, act) => setDeadline($, ms, act),
  });
}

interface Sending {
  /** For an event that may be slow, which then gets a process of its own. */
  timeoutMs?: number;
  /** Saves asking the host, if the caller has just done so. */
  place?: Place;
}

/** Sends one event. If the binary fails, the person is told once and the answer is undefined. */
export async function send($: EngineInterface, name: string, fields: Fields = {}, { timeoutMs, place }: Sending = {}): Promise<Answer | undefined> {
  await setUp($);
  try {
    const { id, cwd } = place ?? (await placeOf($));
    const env = await variablesOf($, { id, cwd });
    const event = JSON.stringify({ hook_event_name: name, session_id: id, cwd, adapter: true, managed: known.managed, autonomous: known.autonomous, ...fields });
    const answer = parseAnswer(await (timeoutMs === undefined || held.hangs ? askHeldChild($, env, event) : askOwnProcess($, event, timeoutMs)));
    if (known.failure !== undefined) await markHung($, false);
    known.failure = undefined;
    notify($, answer.systemMessage);
    if (answer.announce) await announce($, known.managed);
    if (answer.view) await adopt($, answer.view);
    return answer;
  } catch (cause) {
    fail($, cause);
    await announce($, known.managed).catch(() => undefined); // the same fault may stop this too
    if (held.hangs) await markHung($, true);
    // The prefix is the same binary. A restricted session's calls are refused by the command hook.
    await adopt($, { band: [], shell_prefix: "" });
    return undefined;
  }
}

async function adopt($: EngineInterface, change: View): Promise<void> {
  const before = known.view;
  const view = (known.view = { ...before, ...change });
  if (JSON.stringify(view.band) !== JSON.stringify(before.band)) $.ui.invalidate("ui.render");
  if (view.shell_prefix !== before.shell_prefix) {
    await setShellPrefix($, view.shell_prefix);
    if (view.shell_prefix) await announce($, known.managed); // the sandbox must not depend on a note that may be removed
  }
  if (view.agent?.hide_context !== before.agent?.hide_context) {
    if (known.managed) await dropInstructions($, view.agent?.hide_context === true);
    $.ui.invalidate("prompt.context");
  }
}

/** Puts an answer's messages for the model into the conversation, unseen. */
export async function deliver($: EngineInterface, answer: Answer | undefined): Promise<void> {
  // A command's own `context` is lost when it is answered in the middle of a turn.
  for (const text of answer?.context ?? [answer?.hookSpecificOutput?.additionalContext]) {
    if (text) await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
  }
}

/** Adds to the conversation what a command hook has left to the module, and takes up what it has changed. */
export async function catchUp($: EngineInterface, name: string, fields: Fields): Promise<void> {
  await deliver($, await send($, name, fields));
}
