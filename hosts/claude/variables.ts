// The host's environment, as far as the module changes it. Once a variable has been set, even if it is
// removed again, the host is slower at each tool call. So a session that needs none sets none.
import type { EngineInterface } from "claude-code";

const PREFIX_NAME = "/marchas-shell";

let prefixSet = Promise.resolve();
let dropsInstructions = false;

/** Tells the command hooks that a module runs. As a rule, a note of the binary's does that. */
export async function announce($: EngineInterface, managed: boolean | undefined): Promise<void> {
  const pid = (await $.process.hookEnv()).CLAUDE_PID;
  if (managed) await $.env.set("MARCHAS_MANAGED", pid);
  await $.env.set("MARCHAS_MODULE", pid);
}

/** Tells the command hooks whether the binary hangs, so that they need not wait for it. */
export async function markHung($: EngineInterface, hangs: boolean): Promise<void> {
  await $.env.set("MARCHAS_HUNG", hangs ? (await $.process.hookEnv()).CLAUDE_PID : undefined);
}

/** Puts our shell prefix in the place of the person's, or with none, puts theirs back. */
export function setShellPrefix($: EngineInterface, ours: string | undefined): Promise<void> {
  // A change takes several calls, and the next must not overtake it. A policy may pin the variable, which the guard sees for itself.
  return (prefixSet = prefixSet.then(() => changePrefix($, ours)).catch(() => undefined));
}

async function changePrefix($: EngineInterface, ours: string | undefined): Promise<void> {
  const present = await $.env.get("CLAUDE_CODE_SHELL_PREFIX");
  if (!present?.endsWith(PREFIX_NAME)) {
    if (!ours) return;
    await $.env.set("MARCHAS_USER_SHELL_PREFIX", present);
  }
  const prefix = ours || (await $.env.get("MARCHAS_USER_SHELL_PREFIX"));
  await $.env.set("CLAUDE_CODE_SHELL_PREFIX", prefix);
}

/** Uses the host's own switch for CLAUDE.md, unless the person has. It would drop the organisation's text too. */
export async function dropInstructions($: EngineInterface, drop: boolean): Promise<void> {
  const present = await $.env.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS");
  const mayChange = drop ? !present && !("claudeMd" in (await $.settings.read({ source: "policy" }))) : dropsInstructions;
  if (!mayChange) return;
  dropsInstructions = drop;
  await $.env.set("CLAUDE_CODE_DISABLE_CLAUDE_MDS", drop ? "1" : undefined).catch(() => undefined); // a policy pins it
}
