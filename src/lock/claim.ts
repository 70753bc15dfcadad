import { CorralError, hasCode } from "../support/errors.js";
import { FENCE_DIGITS, type LockAddress } from "./keys.js";
import { MAX_WAITERS, trustedMs } from "./options.js";
import { OUTCOME } from "./scripts.js";
import type { LockStore } from "./store.js";

/** Where a claim stands in its lock's line. `gone` is not in it. */
export type Standing = "holds" | "waits" | "gone";

/** One request for a permit, from its arrival in the line until it leaves. */
export class Claim {
  readonly request: string;
  fence = 0;
  /** Its name in Redis, once it has arrived. */
  place = "";
  /**
   * Until this instant of `performance.now()`, Redis is sure to keep it. The lease is counted from before
   * the call that renewed it was sent, so it ends here before it ends there, whatever the two clocks show.
   */
  safeUntil = 0;

  constructor(
    private readonly store: LockStore,
    readonly address: LockAddress,
    readonly permits: number,
    readonly leaseMs: number,
  ) {
    this.request = store.newRequest(permits);
  }

  get remainingMs(): number {
    return this.safeUntil - performance.now();
  }

  async arrive(mayWait: boolean): Promise<Standing> {
    const { store, address, request, leaseMs } = this;
    const sentAt = performance.now();
    let outcome: number;
    try {
      outcome = await store.send(mayWait ? "takeOrWait" : "take", address, request, leaseMs);
    } catch (error) {
      // It may hold a permit that nobody knows of. If this fails as well, that costs one lease.
      if (hasCode(error, "REDIS_NO_REPLY")) store.send("withdraw", address, request).catch(() => undefined);
      throw error;
    }
    if (outcome === OUTCOME.taken) return "gone";
    if (outcome === OUTCOME.askAgain) return store.sweep(address.shard).then(() => this.arrive(mayWait));
    if (outcome === OUTCOME.lineFull) {
      throw new CorralError("BUSY", `${MAX_WAITERS} callers already wait for the lock "${address.name}".`);
    }
    this.fence = Math.abs(outcome);
    this.place = String(this.fence).padStart(FENCE_DIGITS, "0") + request;
    this.safeUntil = sentAt + trustedMs(leaseMs);
    return outcome > 0 ? "holds" : "waits";
  }

  async renew(leaseMs = this.leaseMs): Promise<Standing> {
    const sentAt = performance.now();
    const outcome = await this.store.send("renew", this.address, this.place, leaseMs);
    if (outcome === OUTCOME.gone) return "gone";
    this.safeUntil = Math.max(this.safeUntil, sentAt + trustedMs(leaseMs));
    return outcome === OUTCOME.holds ? "holds" : "waits";
  }

  /** Tells whether it was still in the line. */
  leave(): Promise<boolean> {
    return this.store.send("leave", this.address, this.place).then((outcome) => outcome !== OUTCOME.gone);
  }

  /** Leaves without waiting for Redis. If that fails, the place runs out by itself. */
  abandon(): void {
    this.leave().catch(() => undefined);
  }
}
