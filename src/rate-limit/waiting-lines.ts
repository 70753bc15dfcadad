import { CorralError, hasCode } from "../support/errors.js";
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
  /** Waits that have a cost may share a try, which charges their sum. One without goes alone. */
  cost?: number;
  tryOnce(cost: number): Promise<Try>;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Gets an admission that came after `signal` had aborted. */
  giveBack?(decision: RateLimitDecision): void;
}

interface Waiter {
  wait: Wait;
  resolve(decision: RateLimitDecision | undefined): void;
  reject(error: unknown): void;
}

/** One subject's waiters. Only those at the front ask Redis, so the rest cost nothing and keep their order. */
class Line {
  /** In order of arrival. */
  private readonly waiters = new Set<Waiter>();
  /** Those whose time ran out during a try. That try may charge them, or show that there is room for them. */
  private readonly late = new Set<Waiter>();
  /** What the subject had left at the last try. */
  private room = 0;
  private lastRefusal: RateLimitDecision | undefined;
  private isAsleep = false;
  /** Ends the line's sleep, or spares it the next one. */
  wake: () => void = () => undefined;

  get isEmpty(): boolean {
    return this.waiters.size === 0;
  }

  add(waiter: Waiter): void {
    this.waiters.add(waiter);
  }

  /** False if it has left before. */
  remove(waiter: Waiter): boolean {
    const [first] = this.waiters;
    if (first === waiter) this.wake();
    this.late.delete(waiter);
    return this.waiters.delete(waiter);
  }

  timeOut(waiter: Waiter): void {
    if (this.isAsleep) waiter.resolve(this.lastRefusal);
    else this.late.add(waiter);
  }

  /** One try for those at the front, and the sleep after a refusal. It never rejects. */
  async takeTurn(): Promise<void> {
    const front = this.front();
    for (const waiter of this.late) if (!front.has(waiter)) waiter.resolve(this.lastRefusal);
    const woken = new Promise<void>((resolve) => {
      this.wake = resolve;
    });
    const retryInMs = await this.tryFor([...front]);
    if (retryInMs === 0) return;
    for (const waiter of this.late) waiter.resolve(this.lastRefusal);
    const timer = setTimeout(this.wake, Math.min(retryInMs, MAX_SLEEP_MS));
    this.isAsleep = true;
    await woken;
    this.isAsleep = false;
    clearTimeout(timer);
  }

  /** The first waiter, and those behind it for whom the last try showed room. */
  private front(): Set<Waiter> {
    const front = new Set<Waiter>();
    let total = 0;
    for (const waiter of this.waiters) {
      total += waiter.wait.cost ?? Number.POSITIVE_INFINITY;
      if (front.size > 0 && total > this.room) break;
      front.add(waiter);
    }
    return front;
  }

  /** One charge covers them all or none, so nobody passes another. Gives the time to sleep. */
  private async tryFor(front: Waiter[]): Promise<number> {
    const total = front.reduce((sum, { wait }) => sum + (wait.cost ?? 1), 0);
    const isShared = front.length > 1;
    try {
      const { decision, retryInMs } = await (front[0] as Waiter).wait.tryOnce(total);
      this.room = decision.remaining;
      if (!decision.allowed) this.lastRefusal = decision;
      if (retryInMs === 0) this.settle(front, decision, total);
      // Another process took some of the room. Fewer of them may still fit.
      return isShared ? 0 : retryInMs;
    } catch (error) {
      this.room = 0;
      // The sum is too high for a limit that has just been lowered, though each cost may fit.
      if (!isShared || !hasCode(error, "COST_TOO_HIGH")) for (const waiter of front) waiter.reject(error);
      return 0;
    }
  }

  /** Gives each the decision that it would have had alone. */
  private settle(front: Waiter[], decision: RateLimitDecision, total: number): void {
    let behind = total;
    for (const waiter of front) {
      const { cost = 1, giveBack } = waiter.wait;
      behind -= cost;
      const own = { ...decision, cost: decision.cost && cost, remaining: decision.remaining + behind };
      if (this.waiters.has(waiter)) waiter.resolve(own);
      else giveBack?.(own);
    }
  }
}

/**
 * A line for each subject that has calls waiting.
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
    const line = known ?? new Line();
    return new Promise((resolve, reject) => {
      const leave = () => {
        if (!line.remove(waiter)) return;
        this.waiting--;
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      };
      const waiter: Waiter = {
        wait,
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
      const timer = setTimeout(() => line.timeOut(waiter), timeoutMs);
      signal?.addEventListener("abort", abort);
      line.add(waiter);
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
    while (!line.isEmpty) await line.takeTurn();
    this.lines.delete(subject);
  }
}
