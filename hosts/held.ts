// Holds one "marchas-hook serve" open, so that an event starts no process. docs/contributing/events.md has its protocol.

const TIME_LIMIT_MS = 30_000;
/** How long a binary that hangs is left alone, so that not every event waits for it. */
const REST_MS = 120_000;

/** A piece of a child's output, which need not be a whole line. */
export interface Piece {
  stream: string;
  text: string;
}

/** How a host starts a child and talks to it. */
export interface Children<Child> {
  open: () => Promise<Child>;
  write: (child: Child, text: string) => Promise<void>;
  /** Gives undefined once the child has ended. */
  read: (child: Child) => Promise<Piece | undefined>;
  kill: (child: Child) => void;
  /** Sets a timer, and returns what cancels it. */
  after: (ms: number, act: () => void) => () => void;
}

class TimedOut extends Error {
  override message = "its binary did not answer in time";
}

export class HeldChild<Child> {
  private child: Child | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private restsUntil = 0;

  /** Whether a new child has lately given no answer at all. While that is so, `ask` fails at once. */
  get hangs(): boolean {
    return performance.now() < this.restsUntil;
  }

  /** Returns the answer to an event. Events are answered one at a time, in the order asked. */
  ask(variables: string, event: string, host: Children<Child>): Promise<string> {
    const answer = this.queue.then(() => this.attempt(`${variables}\n${event}\n`, host));
    this.queue = answer.catch(() => undefined);
    return answer;
  }

  /** Ends the child once it has answered what was asked. */
  close(host: Children<Child>): void {
    this.queue = this.queue.then(() => {
      this.drop(host);
    });
  }

  private drop(host: Children<Child>): void {
    if (this.child !== undefined) host.kill(this.child);
    this.child = undefined;
  }

  private async attempt(lines: string, host: Children<Child>): Promise<string> {
    if (this.hangs) throw new TimedOut();
    const wasHeld = this.child !== undefined;
    try {
      return await this.exchange(lines, host);
    } catch (cause) {
      // A child may have been killed since its last event, and one whose binary was replaced leaves by itself.
      if (wasHeld && !(cause instanceof TimedOut)) return this.attempt(lines, host);
      if (!wasHeld && cause instanceof TimedOut) this.restsUntil = performance.now() + REST_MS;
      throw cause;
    }
  }

  private async exchange(lines: string, host: Children<Child>): Promise<string> {
    let cancel = (): void => undefined;
    const timeUp = new Promise<never>((_, reject) => {
      cancel = host.after(TIME_LIMIT_MS, () => {
        reject(new TimedOut());
      });
    });
    try {
      return await Promise.race([this.converse(lines, host), timeUp]);
    } catch (cause) {
      this.drop(host); // its next line might be the answer to this event
      throw cause;
    } finally {
      cancel();
    }
  }

  private async converse(lines: string, host: Children<Child>): Promise<string> {
    const child = (this.child ??= await host.open());
    // If the child has ended, the read says why better than the write does.
    host.write(child, lines).catch(() => undefined);
    const output = { answer: "", complaint: "" };
    while (!output.answer.endsWith("\n")) {
      const piece = await host.read(child);
      if (!piece) throw new Error(output.complaint || "its binary failed");
      output[piece.stream === "stdout" ? "answer" : "complaint"] += piece.text;
    }
    return output.answer;
  }
}
