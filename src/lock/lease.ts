import { setTimeout as pause } from "node:timers/promises";
import { CorralError, type ErrorListener, hasCode, isRedisOutage } from "../support/errors.js";
import type { Claim } from "./claim.js";
import { checkLease } from "./options.js";
import type { Successors } from "./successors.js";

/** What the holder of a permit knows. */
export interface LockHold {
  /** Greater than that of every earlier holder. Have the guarded store refuse a write with a lower one. */
  readonly fence: number;
  /** Aborts before the permit can have passed to another, also while Redis is silent. */
  readonly signal: AbortSignal;
}

/** A permit that lasts for its `leaseMs`, unless you extend it. */
export interface LockLease extends LockHold {
  /** Gives the permit back. False if it had already run out or been released. */
  release(): Promise<boolean>;
  /** Makes the lease last at least `leaseMs` from now, by default its first length. Rejects with `LEASE_LOST` if it is over. */
  extend(leaseMs?: number): Promise<void>;
}

/** The leases of one instance that have not ended. */
export interface Holdings {
  leases: Set<Lease>;
  successors: Successors;
  onError: ErrorListener;
}

/** A renewal is due when this much of the lease is left, so two in a row may fail. */
const RENEW_AT = 0.6;

export class Lease implements LockLease {
  readonly fence: number;
  private controller: AbortController | undefined;
  /** Why the work should stop. It is made on demand, as an error costs more than a lock does. */
  private stopReason: (() => unknown) | undefined;
  private isOver = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly claim: Claim,
    private readonly holdings: Holdings,
    readonly isRenewed: boolean,
  ) {
    this.fence = claim.fence;
    holdings.leases.add(this);
    this.schedule();
  }

  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      checkOnRead(this.controller.signal, () => this.stands());
      if (this.stopReason) this.controller.abort(this.stopReason());
    }
    return this.controller.signal;
  }

  readonly release = (): Promise<boolean> => {
    const wasHeld = this.stands();
    this.end("was released");
    const released = this.claim.leave();
    if (wasHeld) this.holdings.successors.passOn(this.claim, released);
    return released;
  };

  readonly extend = async (leaseMs = this.claim.leaseMs): Promise<void> => {
    checkLease(leaseMs);
    if (this.stands() && (await this.claim.renew(leaseMs)) === "gone") this.end("is no longer in Redis");
    if (!this.stands()) throw this.lost("is over, and cannot be extended");
    this.schedule();
  };

  /** Whether the permit is surely still this holder's. Once false, it stays false. */
  stands(): boolean {
    if (!this.isOver && this.claim.remainingMs <= 0) this.end("ran out");
    return !this.isOver;
  }

  /** Asks the work to stop. The permit is kept until it has. */
  stop(reason: () => unknown): void {
    if (this.stopReason) return;
    this.stopReason = reason;
    this.controller?.abort(reason());
  }

  lost(what: string): CorralError {
    return new CorralError("LEASE_LOST", `the lease on the lock "${this.claim.address.name}" ${what}.`);
  }

  private end(what: string): void {
    this.isOver = true;
    clearTimeout(this.timer);
    this.holdings.leases.delete(this);
    this.stop(() => this.lost(what));
  }

  private schedule(): void {
    if (this.isRenewed)
      this.after(this.claim.remainingMs - RENEW_AT * this.claim.leaseMs, () => this.renew());
    else this.endOnTime();
  }

  private endOnTime(): void {
    this.after(this.claim.remainingMs, () => this.end("ran out"));
  }

  private after(ms: number, act: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(act, Math.max(Math.floor(ms), 1)).unref();
  }

  private async renew(): Promise<void> {
    this.endOnTime();
    while (!this.isOver) {
      try {
        return await this.extend();
      } catch (error) {
        if (hasCode(error, "CLOSED")) return;
        if (!this.isOver && !isRedisOutage(error)) this.holdings.onError(error);
        await pause(this.claim.leaseMs / 20, undefined, { ref: false });
      }
    }
  }
}

/** After synchronous work that outlasted the lease, no timer has run yet. The signal must say so all the same. */
function checkOnRead(signal: AbortSignal, check: () => void): void {
  const isAborted = (): boolean => {
    check();
    return Reflect.get(AbortSignal.prototype, "aborted", signal);
  };
  Object.defineProperty(signal, "aborted", { get: isAborted });
  signal.throwIfAborted = () => {
    if (isAborted()) throw signal.reason;
  };
}
