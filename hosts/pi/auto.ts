// The autonomous run: its command, its tools, its watcher and the ends of its turns.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { RUN_COMMAND, RUN_TIMEOUT, type RunAnswer, type RunTool, type RunView, viewReader } from "../run.ts";
import { type Binary, isRestricted, ROOT } from "./binary.ts";
import { type Conversation, hidden } from "./conversation.ts";
import type { Selection } from "./selection.ts";

const PROGRAM = join(ROOT, "bin", "hwip-auto");
const WIDGET = "hwip-auto";
const PREVIEW = 300;

/** Runs one tool. Escape ends the child, which withdraws its question or ends its verifier. */
function callTool(name: string, input: unknown, signal: AbortSignal | undefined, ctx: ExtensionContext): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(PROGRAM, ["tool", "--tied", name], { signal }, (error, stdout, stderr) => {
      if (error) reject(new Error(signal?.aborted ? "Interrupted" : stdout || stderr || error.message));
      else resolve(stdout);
    });
    child.stdin?.on("error", () => undefined).end(JSON.stringify({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, input }));
  });
}

export function registerAuto(pi: ExtensionAPI, binary: Binary, conversation: Conversation, selection: Selection): void {
  let tools: string[] = [];
  let watcher: ChildProcess | undefined;

  async function attach(ctx: ExtensionContext): Promise<void> {
    if (tools.length === 0) {
      const definitions = JSON.parse((await promisify(execFile)(PROGRAM, ["tools"])).stdout) as RunTool[];
      tools = definitions.map(({ name }) => name);
      for (const { name, description, inputSchema } of definitions) {
        pi.registerTool({
          name,
          label: name,
          description,
          parameters: inputSchema,
          executionMode: "sequential",
          execute: async (_id, input, signal, _update, now) => ({ content: [{ type: "text", text: await callTool(name, input, signal, now) }], details: undefined }),
          // pi folds a result by its lines, and this is one line that can fill the screen.
          renderResult: ({ content }, { expanded }, theme) => {
            const text = content[0]?.type === "text" ? content[0].text.trim() : "";
            return new Text(theme.fg("toolOutput", expanded || text.length <= PREVIEW ? text : `${text.slice(0, PREVIEW)}…`), 0, 0);
          },
        });
      }
    }
    pi.setActiveTools([...new Set([...pi.getActiveTools(), ...tools])]);
    if (!watcher) watch(ctx);
  }

  function detach(ctx: ExtensionContext): void {
    watcher?.kill();
    watcher = undefined;
    if (tools.length === 0) return;
    pi.setActiveTools(pi.getActiveTools().filter((name) => !tools.includes(name)));
    if (ctx.hasUI) ctx.ui.setWidget(WIDGET, undefined);
  }

  function watch(ctx: ExtensionContext): void {
    const child = (watcher = spawn(PROGRAM, ["watch", "--tied", ctx.sessionManager.getSessionId()], { stdio: ["ignore", "pipe", "ignore"] }));
    const read = viewReader();
    child.stdout.setEncoding("utf8").on("data", (piece: string) => {
      for (const view of read(piece)) if (watcher === child) apply(ctx, view);
    });
    // One that died is started again; the guards hold without it.
    child.on("error", () => undefined).on("close", () => {
      setTimeout(() => {
        if (watcher === child) watch(ctx);
      }, 2000).unref();
    });
  }

  function apply(ctx: ExtensionContext, view: RunView): void {
    binary.notify(ctx, view.show);
    const paint = (line: string, i: number): string => (ctx.mode === "tui" && !process.env.NO_COLOR ? ctx.ui.theme.fg(i === 0 ? "success" : "warning", line) : line);
    if (view.band && ctx.hasUI) ctx.ui.setWidget(WIDGET, view.band.map(paint));
    if (view.wake && ctx.isIdle()) pi.sendMessage(hidden(view.wake), { triggerTurn: true });
    if (view.halt && !ctx.isIdle()) ctx.abort();
    if (view.over) detach(ctx);
  }

  async function rejoin(ctx: ExtensionContext): Promise<void> {
    const answer: RunAnswer | undefined = isRestricted(ctx) ? await binary.send(ctx, "Rejoin") : undefined;
    if (answer?.run) await attach(ctx);
    else detach(ctx);
    conversation.deliver(ctx, answer);
  }

  pi.registerCommand(RUN_COMMAND.name, {
    description: RUN_COMMAND.description,
    getArgumentCompletions: (typed) => ["status", "stop", "extend", "report"].filter((verb) => typed !== "" && verb.startsWith(typed)).map((value) => ({ value, label: value })),
    handler: async (args, ctx) => {
      const answer: RunAnswer | undefined = await binary.send(ctx, "Command", { ...selection.catalog(ctx), command: RUN_COMMAND.name, args }, RUN_TIMEOUT);
      binary.notify(ctx, answer ? answer.text : binary.failure);
      if (answer?.wake) detach(ctx); // the watcher of a run that has just ended may not have said so yet
      if (answer?.run) await attach(ctx);
      conversation.deliver(ctx, answer);
      if (!answer?.wake) return;
      pi.sendMessage(hidden(answer.wake), { triggerTurn: true });
      if (!ctx.hasUI) await ctx.waitForIdle(); // pi -p leaves when its command returns
    },
  });

  pi.on("session_start", (_event, ctx) => rejoin(ctx));
  pi.on("session_tree", (_event, ctx) => rejoin(ctx));
  pi.on("session_shutdown", (_event, ctx) => {
    detach(ctx);
  });

  // A line typed during a turn is queued behind the running tool, which may be waiting for it.
  pi.on("input", async ({ text, source }, ctx) => {
    const answer = watcher && source !== "extension" && !ctx.isIdle() ? await binary.send(ctx, "Typed", { prompt: text }) : undefined;
    if (answer?.decision !== "block") return { action: "continue" };
    binary.notify(ctx, answer.reason);
    return { action: "handled" };
  });

  let failure = "";
  let reply = "";
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    failure = message.errorMessage ?? "";
    reply = message.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome === "error") await binary.send(ctx, "StopFailure", { error_details: failure });
    if (event.outcome !== "completed") return undefined;
    const mayBeInRun = tools.length > 0; // only there does a Stop wait for git or the phone
    const answer = await binary.send(ctx, "Stop", { last_assistant_message: reply }, mayBeInRun ? RUN_TIMEOUT : undefined);
    conversation.deliver(ctx, answer);
    if (answer?.decision !== "block") return undefined;
    return { continue: true, entries: [...event.entries, { type: "custom_message", ...hidden(answer.reason ?? "") }] };
  });
  pi.on("agent_settled", async ({ aborted }, ctx) => {
    if (aborted) await binary.send(ctx, "Interrupt", {}, RUN_TIMEOUT);
  });
}
