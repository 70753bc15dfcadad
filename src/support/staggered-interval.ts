import { AsyncResource } from "node:async_hooks";

const GROUPS = 20;

/**
 * Calls each of many functions once a period, from one timer. They are spread over the period, so that
 * 5,000 streams make neither 5,000 timers nor one long pause.
 */
export class StaggeredInterval {
  private readonly groups = Array.from({ length: GROUPS }, () => new Set<() => void>());
  private added = 0;
  private ticks = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly periodMs: number) {}

  /** The calls run in the AsyncLocalStorage context of this one. Returns a function that ends them. */
  add(given: () => void): () => void {
    const scope = new AsyncResource("CorralInterval");
    const callback = () => scope.runInAsyncScope(given);
    const group = this.groups[this.added++ % GROUPS] as Set<() => void>;
    group.add(callback);
    this.timer ??= setInterval(() => this.callNextGroup(), this.periodMs / GROUPS).unref();
    return () => {
      group.delete(callback);
      if (this.groups.some((each) => each.size > 0)) return;
      clearInterval(this.timer);
      this.timer = undefined;
    };
  }

  private callNextGroup(): void {
    for (const callback of this.groups[this.ticks++ % GROUPS] ?? []) callback();
  }
}
