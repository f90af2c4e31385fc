// Carries events to marchas-hook, and shows what comes back.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { HeldChild } from "../held.ts";
import { type Answer, BUILD_NOTICE, BUILD_NOTICE_MS, failureNotice, type Fields, parseAnswer, type View } from "../protocol.ts";
import { drawBand } from "./band.ts";
import { type Child, childrenOf } from "./child.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = join(ROOT, "bin", "marchas-hook");
const CHILDREN = childrenOf(BINARY);
const NOTICE = "marchas-notice";

function run(program: string, args: string[], stdin: string, timeout: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { timeout, maxBuffer: 64 << 20 }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr || error.message));
      else resolve(stdout);
    });
    // A binary that exits before reading its input would otherwise take pi down with EPIPE.
    child.stdin?.on("error", () => undefined).end(stdin);
  });
}

/** Whether the session is under a restriction, as the binary last left it. */
export function isRestricted(ctx: ExtensionContext): boolean {
  const variable = process.env.XDG_STATE_HOME ?? "";
  const state = join(isAbsolute(variable) ? variable : join(homedir(), ".local", "state"), "marchas");
  const id = ctx.sessionManager.getSessionId();
  return existsSync(join(state, "sessions", `${id}.restricted`)) || existsSync(join(state, "runs", `${id}.json`));
}

export class Binary {
  view: View = {};
  /** What the person was told when the binary last failed, until it works again. */
  failure: string | undefined;
  /** The --agent flag, for as long as the binary could not store it. */
  unsavedAgent: unknown;
  private readonly held = new HeldChild<Child>();
  private built: Promise<void> | undefined;
  private noted: Promise<unknown> = Promise.resolve();
  private readonly pi: ExtensionAPI;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    pi.registerEntryRenderer<string>(NOTICE, (entry, _options, theme) => new Text(theme.fg("muted", entry.data ?? ""), 1, 0));
  }

  /** Shows text to the person. The model never reads it. */
  notify(ctx: ExtensionContext, text: string | undefined): void {
    if (!text) return;
    // In the TUI, one notify overwrites the last; an entry stays in the transcript.
    if (ctx.mode === "tui") this.pi.appendEntry(NOTICE, text);
    else if (ctx.hasUI) ctx.ui.notify(text);
    else console.error(text);
  }

  /** Ends the held child, since pi loads the extension anew for the next session. */
  close(): void {
    this.held.close(CHILDREN);
  }

  /**
   * Sends one event. If the binary fails, the person is told once and the answer is undefined.
   * An event with a time limit of its own may be slow, and gets a process of its own.
   */
  async send(ctx: ExtensionContext, name: string, fields: Fields = {}, timeout?: number): Promise<Answer | undefined> {
    await this.noted;
    return this.exchange(ctx, name, fields, timeout);
  }

  /** Sends an event that pi does not wait for, so that later ones do not overtake it. */
  note(ctx: ExtensionContext, name: string, fields: Fields, then?: (answer: Answer | undefined) => void): Promise<unknown> {
    return (this.noted = this.noted
      .then(async () => {
        const answer = await this.exchange(ctx, name, fields);
        this.notify(ctx, answer?.text);
        then?.(answer);
      })
      .catch(() => undefined)); // the session has been replaced meanwhile
  }

  private async exchange(ctx: ExtensionContext, name: string, fields: Fields, timeout?: number): Promise<Answer | undefined> {
    const event = { hook_event_name: name, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, host: "pi", adapter: true };
    const facts = { pid: process.pid, can_ask: ctx.hasUI, untrusted: !ctx.isProjectTrusted(), unsaved_agent: this.unsavedAgent };
    let answer: Answer | undefined;
    try {
      await (this.built ??= this.build(ctx));
      const line = JSON.stringify({ ...event, ...facts, ...fields });
      answer = parseAnswer(await (timeout === undefined || this.held.hangs ? this.held.ask(JSON.stringify(process.env), line, CHILDREN) : run(BINARY, [], line, timeout)));
      this.failure = undefined;
      if (answer.agent_saved) this.unsavedAgent = undefined;
    } catch (cause) {
      if (this.failure === undefined) this.notify(ctx, (this.failure = failureNotice(cause)));
    }
    this.notify(ctx, answer?.systemMessage);
    const change = answer ? answer.view : { band: [] };
    const changesBand = change?.band && JSON.stringify(change.band) !== JSON.stringify(this.view.band);
    this.view = { ...this.view, ...change };
    if (changesBand) drawBand(ctx, this.view.band ?? []);
    return answer;
  }

  /** A plugin from a git URL or a fresh checkout comes without binaries. */
  private async build(ctx: ExtensionContext): Promise<void> {
    if (existsSync(BINARY)) return;
    const build = run("/bin/sh", [join(ROOT, "hosts", "build.sh")], "", 600_000);
    // pi draws no entry until the session has started, and the start waits for this.
    if ((await Promise.race([build, sleep(BUILD_NOTICE_MS, undefined, { ref: false })])) === undefined) ctx.ui.notify(BUILD_NOTICE);
    this.notify(ctx, (await build).trim());
  }
}
