import { AsyncResource } from "node:async_hooks";
import type { ModuleContext } from "../redis/context.js";
import type { NameIndex } from "../redis/name-index.js";
import { MAX_ITEMS, SECOND_MS } from "../support/checks.js";
import { QueueKeys } from "./store/keys.js";

/** How soon this process sees work that another has set up. */
const RECHECK_MS = 10 * SECOND_MS;

/** Work that falls due in a queue, and that Lua cannot do alone. */
export interface DueWork {
  /** The queues that may have some. */
  readonly names: NameIndex;
  /** Does what is due, and gives the time until more is, or null if there is none. */
  runDue(keys: QueueKeys): Promise<number | null>;
  /** For a queue that is in `names` and has none. */
  unlist?(keys: QueueKeys): Promise<void>;
}

/** Runs one kind of due work for every queue that this process has met. There is no leader: Redis picks a winner. */
export class DueTimers {
  private readonly timers = new Map<string, { keys: QueueKeys; at: number; timer: NodeJS.Timeout }>();
  private readonly passes = new Map<string, { done: Promise<void>; nextAt: number }>();
  /** A timer outlives the request that set it, and must not run in its context. */
  private readonly scope = new AsyncResource("CorralQueueTimers");
  private finder: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly context: ModuleContext,
    private readonly work: DueWork,
  ) {}

  /** Notes that work is due in `inMs`, or null if there is none. */
  expect(keys: QueueKeys, inMs: number | null): void {
    if (inMs === null) return;
    const at = performance.now() + Math.min(inMs, RECHECK_MS);
    const pass = this.passes.get(keys.name);
    if (pass) pass.nextAt = Math.min(pass.nextAt, at);
    else if (at < (this.timers.get(keys.name)?.at ?? Infinity) - 5) this.arm(keys, at);
  }

  /** Does the work that is due, or joins the pass that is under way. Never rejects. */
  run(keys: QueueKeys): Promise<void> {
    const pass = this.passes.get(keys.name) ?? { done: this.runAndRearm(keys), nextAt: Infinity };
    this.passes.set(keys.name, pass);
    return pass.done;
  }

  /** As `run`, but with a pass that begins after this call. */
  async runAfresh(keys: QueueKeys): Promise<void> {
    await this.passes.get(keys.name)?.done;
    await this.run(keys);
  }

  /** From now on, also meets the queues that this process has no dealings with. */
  keepAll(): void {
    if (this.finder || this.closed) return;
    const look = () => void this.meetAll().catch((error) => this.closed || this.context.onError(error));
    this.finder = setInterval(look, RECHECK_MS).unref();
    look();
  }

  /** Does what is due by now, for up to `rounds` of work that leads to more. */
  async catchUp(rounds: number): Promise<void> {
    for (let round = 0; round < rounds; round++) {
      const due = [...this.timers.values()].filter(({ at }) => at > -Infinity && at <= performance.now());
      for (const { keys } of due) void this.run(keys);
      if (this.passes.size === 0) return;
      await Promise.all([...this.passes.values()].map(({ done }) => done));
    }
  }

  close(): void {
    this.closed = true;
    clearInterval(this.finder);
    for (const { timer } of this.timers.values()) clearTimeout(timer);
  }

  private async meetAll(): Promise<void> {
    let cursor: string | undefined;
    do {
      const { items, next } = await this.work.names.list({ limit: MAX_ITEMS, cursor });
      await Promise.all(items.filter((name) => !this.timers.has(name)).map((name) => this.meet(name)));
      cursor = next ?? undefined;
    } while (cursor && !this.closed);
  }

  private async meet(name: string): Promise<void> {
    const keys = new QueueKeys(this.context, name);
    await this.run(keys);
    if (!this.timers.has(name) && !this.closed) await this.work.unlist?.(keys);
  }

  /** `expect` replaces the timer only for a time before `at`. */
  private arm(keys: QueueKeys, at: number, waitMs = at - performance.now()): void {
    this.disarm(keys);
    if (this.closed) return;
    const run = () => void this.scope.runInAsyncScope(this.run, this, keys);
    this.timers.set(keys.name, { keys, at, timer: setTimeout(run, Math.max(Math.ceil(waitMs), 0)).unref() });
  }

  private disarm({ name }: QueueKeys): void {
    clearTimeout(this.timers.get(name)?.timer);
    this.timers.delete(name);
  }

  private async runAndRearm(keys: QueueKeys): Promise<void> {
    try {
      this.expect(keys, await this.work.runDue(keys));
      const nextAt = this.passes.get(keys.name)?.nextAt ?? Infinity;
      if (nextAt === Infinity) this.disarm(keys);
      else this.arm(keys, nextAt);
    } catch (error) {
      // On a full server the work stays due, and every reserve would ask for it again.
      this.arm(keys, -Infinity, SECOND_MS);
      if (!this.closed) this.context.onError(error);
    } finally {
      this.passes.delete(keys.name);
    }
  }
}
