import { AsyncResource } from "node:async_hooks";
import { clearTimeout, setTimeout } from "node:timers";
import type { ErrorListener } from "../support/errors.js";

/** Background work that repeats, one run at a time. `work` resolves true when it has more to do at once. */
export class RecurringTask {
  private lastRun: Promise<void> = Promise.resolve();
  private nextRun: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isFailing = false;
  private stopped = false;
  /** A run must not take on the context of the request that happened to ask for it. */
  private readonly runInOwnContext = AsyncResource.bind(() => this.runNow());

  constructor(
    private readonly work: () => Promise<boolean>,
    private readonly everyMs: number,
    private readonly onError: ErrorListener,
  ) {}

  /** Resolves after a run that began later than this call. It never rejects. */
  run(): Promise<void> {
    this.nextRun ??= this.lastRun.then(this.runInOwnContext);
    this.lastRun = this.nextRun;
    return this.nextRun;
  }

  stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    return this.lastRun;
  }

  private async runNow(): Promise<void> {
    this.nextRun = undefined;
    clearTimeout(this.timer);
    if (this.stopped) return;
    let hasMore = false;
    try {
      hasMore = await this.work();
      this.isFailing = false;
    } catch (error) {
      // An outage is reported once, not at every poll.
      if (!this.isFailing) this.onError(error);
      this.isFailing = true;
    }
    if (!this.stopped) this.timer = setTimeout(() => this.run(), hasMore ? 0 : this.everyMs).unref();
  }
}
