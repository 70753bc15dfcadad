import { checkOptionNames } from "../support/checks.js";
import { hasCode, invalidInput } from "../support/errors.js";
import type { Admissions } from "./admissions.js";
import { Hold, handOver } from "./hold.js";
import type { LockAddress } from "./keys.js";
import { type Holdings, Lease, type LockHold, type LockLease } from "./lease.js";
import type { Listing, LockStatus } from "./listing.js";
import { type LockAcquireOptions, type LockTryOptions, termsOf } from "./options.js";
import { waitTimeout } from "./waiter.js";

/** @internal */
export interface LockParts extends Holdings {
  admissions: Admissions;
  listing: Listing;
  /** Called when the work of a `run` has ended and its release is on its way. */
  onRunEnd(): void;
}

/** A lock shared by every instance. It never has more holders than permits, and serves waiters in order of arrival. */
export class Lock {
  /** The name that every instance knows it by. */
  readonly name: string;

  /** @internal */
  constructor(
    private readonly parts: LockParts,
    private readonly address: LockAddress,
    /** How many may hold it at once. */
    readonly permits: number,
  ) {
    this.name = address.name;
  }

  /**
   * Waits for a permit, runs `work` while renewing the lease, and releases. Rejects with `WAIT_TIMEOUT` if no
   * permit came, and with `LEASE_LOST` if the work ended after the lease did.
   */
  async run<Result>(
    work: (hold: LockHold) => Result | Promise<Result>,
    options: LockAcquireOptions = {},
  ): Promise<Result> {
    if (typeof work !== "function") throw invalidInput("work", "must be a function");
    const terms = termsOf(options);
    const claim = await this.parts.admissions.take(this.address, this.permits, terms);
    if (!claim) throw waitTimeout(this.name, terms.waitMs);
    const lease = new Lease(claim, this.parts, true);
    const { signal } = terms;
    const stop = signal && (() => lease.stop(() => signal.reason));
    if (stop) signal.addEventListener("abort", stop);

    let result: Result;
    let wasHeld: boolean;
    try {
      // Work that got its permit from the same reply has already run, and may have aborted it.
      signal?.throwIfAborted();
      result = await work(new Hold(lease));
    } finally {
      if (stop) signal.removeEventListener("abort", stop);
      wasHeld = lease.stands();
      const released = lease.release();
      this.parts.onRunEnd();
      try {
        wasHeld = (await released) && wasHeld;
      } catch (error) {
        // The work is done, and its caller must hear so. The permit comes free when its lease ends.
        if (!hasCode(error, "CLOSED")) this.parts.onError(error);
      }
    }
    if (!wasHeld)
      throw lease.lost("was lost before the work ended, so another holder may have run beside it");
    return result;
  }

  /** Waits for a permit, or rejects with `WAIT_TIMEOUT`. It is not renewed: `extend` it, and `release` it. */
  async acquire(options: LockAcquireOptions = {}): Promise<LockLease> {
    const terms = termsOf(options);
    const claim = await this.parts.admissions.take(this.address, this.permits, terms);
    if (!claim) throw waitTimeout(this.name, terms.waitMs);
    return handOver(new Lease(claim, this.parts, false));
  }

  /** `acquire` without the wait: null if the lock has no free permit. */
  async tryAcquire(options: LockTryOptions = {}): Promise<LockLease | null> {
    checkOptionNames(options, ["leaseMs"]);
    const terms = termsOf({ leaseMs: options.leaseMs, waitMs: 0 });
    const claim = await this.parts.admissions.take(this.address, this.permits, terms);
    return claim ? handOver(new Lease(claim, this.parts, false)) : null;
  }

  /** Who holds it and who waits, with the first 100 of each. */
  status(): Promise<LockStatus> {
    return this.parts.listing.status(this.address);
  }
}
