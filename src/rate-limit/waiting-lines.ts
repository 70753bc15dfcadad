import { CorralError } from "../support/errors.js";
import type { RateLimitDecision } from "./decision.js";

/** For one limiter in one process. */
export const MAX_WAITERS = 10_000;
/** Another instance may refund, reset or raise the limit meanwhile. */
const MAX_SLEEP_MS = 1_000;

export interface Try {
  decision: RateLimitDecision;
  /** When to try again, or 0 if the decision is final. */
  retryInMs: number;
}

export interface Wait {
  tryOnce(): Promise<Try>;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Gets an admission that came after `signal` had aborted. */
  giveBack?(decision: RateLimitDecision): void;
}

interface Waiter {
  wait: Wait;
  isTrying: boolean;
  isLate: boolean;
  resolve(decision: RateLimitDecision | undefined): void;
  reject(error: unknown): void;
}

interface Line {
  /** In order of arrival. */
  waiters: Set<Waiter>;
  lastRefusal?: RateLimitDecision;
  /** Ends the first waiter's sleep, or spares it the next one. */
  wake(): void;
}

/**
 * A line for each subject. Only its first waiter asks Redis, so the rest cost nothing and keep their order.
 * @internal
 */
export class WaitingLines {
  private readonly lines = new Map<string, Line>();
  private waiting = 0;

  get isFull(): boolean {
    return this.waiting >= MAX_WAITERS;
  }

  /** The final decision or, once the time is up, the line's last refusal if it has had one. */
  async join(subject: string, wait: Wait): Promise<RateLimitDecision | undefined> {
    const { signal, timeoutMs } = wait;
    signal?.throwIfAborted();
    if (this.isFull)
      throw new CorralError("BUSY", `${MAX_WAITERS} calls already wait for this limiter. Try again later.`);
    const known = this.lines.get(subject);
    const line: Line = known ?? { waiters: new Set(), wake: () => undefined };
    return new Promise((resolve, reject) => {
      const leave = () => {
        const [first] = line.waiters;
        if (!line.waiters.delete(waiter)) return;
        this.waiting--;
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        if (first === waiter) line.wake();
      };
      const waiter: Waiter = {
        wait,
        isTrying: false,
        isLate: false,
        resolve: (decision) => {
          leave();
          resolve(decision);
        },
        reject: (error) => {
          leave();
          reject(error);
        },
      };
      const abort = () => waiter.reject(signal?.reason);
      const timer = setTimeout(() => {
        waiter.isLate = true;
        // A try that is under way may be charged, so its answer counts.
        if (!waiter.isTrying) waiter.resolve(line.lastRefusal);
      }, timeoutMs);
      signal?.addEventListener("abort", abort);
      line.waiters.add(waiter);
      this.waiting++;
      if (!known) void this.serve(subject, line);
    });
  }

  /** The subject may have room now. */
  wake(subject: string): void {
    this.lines.get(subject)?.wake();
  }

  private async serve(subject: string, line: Line): Promise<void> {
    this.lines.set(subject, line);
    for (const waiter of line.waiters) {
      while (line.waiters.has(waiter)) await takeTurn(line, waiter).catch(waiter.reject);
    }
    this.lines.delete(subject);
  }
}

async function takeTurn(line: Line, waiter: Waiter): Promise<void> {
  const woken = new Promise<void>((resolve) => {
    line.wake = resolve;
  });
  waiter.isTrying = true;
  const { decision, retryInMs } = await waiter.wait.tryOnce();
  waiter.isTrying = false;
  if (!decision.allowed) line.lastRefusal = decision;
  else if (!line.waiters.has(waiter)) waiter.wait.giveBack?.(decision);
  if (retryInMs === 0 || waiter.isLate) return waiter.resolve(decision);
  const timer = setTimeout(line.wake, Math.min(retryInMs, MAX_SLEEP_MS));
  await woken;
  clearTimeout(timer);
}
