import type { ModuleContext } from "../redis/context.js";
import type { Listening } from "../redis/subscriber.js";
import { CorralError } from "../support/errors.js";
import { inSpan } from "../support/tracing.js";
import { Claim, type Standing } from "./claim.js";
import type { LockAddress, Shard } from "./keys.js";
import type { Terms } from "./options.js";
import { LockStore } from "./store.js";
import { Successors } from "./successors.js";
import { Waiter } from "./waiter.js";

/** How often waiters ask while Redis refuses this instance its channel, or a sweep has failed. */
const RETRY_MS = 100;
/** Busy locks with short leases always have a deadline near. */
const MIN_SWEEP_GAP_MS = 10;
/** How often a permit may come with its lease already spent, before the lease is taken to be too short. */
const MAX_LATE_PERMITS = 3;

/**
 * Gets permits for one instance. Its waiters share one channel, on which a release admits them, and one timer
 * for each shard, which finds the holders that died.
 */
export class Admissions {
  readonly store: LockStore;
  readonly successors: Successors;
  /** By request, from before it is sent. */
  private readonly waiters = new Map<string, Waiter>();
  private readonly sweeps = new Map<Shard, NodeJS.Timeout>();
  private listening: Listening | undefined;
  private polling: NodeJS.Timeout | undefined;
  private isClosed = false;
  private unanswered = 0;
  private allAnswered: Promise<void> | undefined;
  private onAllAnswered: (() => void) | undefined;

  constructor(private readonly context: ModuleContext) {
    this.successors = new Successors(context.redis);
    this.store = new LockStore(context, {
      admitted: (request) => this.waiters.get(request)?.admit(),
      standsBehind: (request, aheadRequest) => {
        const waiter = this.waiters.get(request);
        if (waiter) this.successors.add(waiter, aheadRequest);
      },
      nextDeadlineIn: (shard, ms) => this.sweepIn(shard, ms),
    });
  }

  /** A claim that holds a permit, or undefined if none came free in time. */
  async take(address: LockAddress, permits: number, terms: Terms): Promise<Claim | undefined> {
    const { leaseMs, waitMs, signal } = terms;
    const giveUpAt = performance.now() + waitMs;
    for (let latePermits = 0; latePermits < MAX_LATE_PERMITS; ) {
      this.checkWanted(signal);
      const claim = new Claim(this.store, address, permits, leaseMs);
      const waiter = waitMs > 0 ? new Waiter(claim) : undefined;
      if (waiter) this.waiters.set(claim.request, waiter);
      let standing: Standing;
      this.unanswered++;
      try {
        standing = await claim.arrive(waiter !== undefined);
        if (standing === "gone") return undefined;
        this.checkWanted(signal);
        if (waiter && standing === "waits") standing = await this.wait(waiter, giveUpAt, signal);
        this.checkWanted(signal);
      } catch (error) {
        if (claim.place) claim.abandon();
        throw error;
      } finally {
        if (waiter) this.forget(waiter);
        if (--this.unanswered === 0) this.onAllAnswered?.();
      }
      if (standing === "holds" && claim.remainingMs > 0) return claim;
      // Its time is up, or its place ran out as in an outage, or the permit may be another's by now.
      claim.abandon();
      if (standing === "holds") latePermits++;
      else if (standing === "waits" || performance.now() >= giveUpAt) return undefined;
    }
    throw new CorralError(
      "LEASE_LOST",
      `Redis takes longer to answer than the lease of ${leaseMs} ms lasts.`,
    );
  }

  /** Resolves once every waiter, and every claim that was on its way to Redis, has sent its leave. */
  close(): Promise<void> {
    this.isClosed = true;
    for (const waiter of this.waiters.values()) waiter.refuse(closed());
    for (const timer of this.sweeps.values()) clearTimeout(timer);
    clearInterval(this.polling);
    this.listening?.stop();
    this.allAnswered ??= new Promise((resolve) => {
      this.onAllAnswered = resolve;
      if (this.unanswered === 0) resolve();
    });
    return this.allAnswered;
  }

  private forget(waiter: Waiter): void {
    this.waiters.delete(waiter.claim.request);
    this.successors.remove(waiter);
  }

  private checkWanted(signal: AbortSignal | undefined): void {
    if (this.isClosed) throw closed();
    signal?.throwIfAborted();
  }

  private wait(waiter: Waiter, giveUpAt: number, signal: AbortSignal | undefined): Promise<Standing> {
    this.listening ??= this.listen();
    const attributes = { "corral.lock.name": waiter.claim.address.name };
    return inSpan("lock wait", { attributes }, async (span) => {
      const standing = await waiter.wait(giveUpAt - performance.now(), signal);
      span.setAttribute("corral.lock.acquired", standing === "holds");
      return standing;
    });
  }

  private listen(): Listening {
    const renewAll = () => {
      for (const waiter of this.waiters.values()) waiter.renew();
    };
    // What was published before the subscription stood went unheard.
    const resumed = () => {
      clearInterval(this.polling);
      renewAll();
    };
    const message = (request: string) => this.waiters.get(request)?.admit();
    const listening = this.context.subscriber.listen(this.store.channel, { message, resumed });
    listening.confirmed.then(resumed, () => {
      if (!this.isClosed) this.polling = setInterval(renewAll, RETRY_MS).unref();
    });
    return listening;
  }

  private sweepIn(shard: Shard, ms: number): void {
    clearTimeout(this.sweeps.get(shard));
    if (this.isClosed) return;
    this.sweeps.set(shard, setTimeout(() => this.sweep(shard), Math.max(ms + 1, MIN_SWEEP_GAP_MS)).unref());
  }

  private sweep(shard: Shard): void {
    if (![...this.waiters.values()].some(({ claim }) => claim.address.shard === shard)) return;
    this.store.sweep(shard).catch(() => this.sweepIn(shard, RETRY_MS));
  }
}

export function closed(): CorralError {
  return new CorralError("CLOSED", "the toolkit was closed.");
}
