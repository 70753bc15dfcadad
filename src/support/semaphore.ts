import { withDeadline } from "./deadline.js";

/** How long a caller may stand in line, and the error for one who has stood that long. */
export interface WaitLimit {
  ms: number;
  late(): Error;
}

interface Waiter {
  admit(): void;
  refuse(error: unknown): void;
}

/** Lets a number of callers in this process work at once. The others wait in the order that they came. */
export class Semaphore {
  private held = 0;
  private readonly line = new Set<Waiter>();

  constructor(
    private readonly permits: number,
    private readonly waitLimit?: WaitLimit,
  ) {}

  /** How many callers hold a permit or wait for one. */
  get callers(): number {
    return this.held + this.line.size;
  }

  /** Runs `work` under a permit. A caller whose `signal` aborts leaves the line. */
  async run<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    await this.acquire(signal);
    try {
      return await work();
    } finally {
      this.release();
    }
  }

  /** Resolves with a permit, which the caller must `release`. */
  async acquire(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (this.held < this.permits) this.held++;
    else await this.standInLine(signal);
  }

  release(): void {
    const [next] = this.line;
    if (!next) this.held--;
    else if (this.line.delete(next)) next.admit();
  }

  /** Sends everybody in line away, as when each would wait only to meet the same error. */
  refuseWaiting(error: unknown): void {
    for (const waiter of this.line) waiter.refuse(error);
    this.line.clear();
  }

  private async standInLine(signal: AbortSignal | undefined): Promise<void> {
    let waiter!: Waiter;
    const turn = new Promise<void>((admit, refuse) => {
      waiter = { admit, refuse };
    });
    this.line.add(waiter);
    // One who has just been admitted is out of the line, and keeps the permit.
    const leave = (error: unknown) => this.line.delete(waiter) && waiter.refuse(error);
    const onAbort = () => leave(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    if (this.waitLimit) withDeadline(turn, this.waitLimit.ms, this.waitLimit.late).catch(leave);
    await turn.finally(() => signal?.removeEventListener("abort", onAbort));
  }
}
