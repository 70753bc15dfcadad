import { CorralError, invalidInput } from "../support/errors.js";
import type { Admissions } from "./admissions.js";
import { parsePlace } from "./keys.js";
import {
  DEFAULT_LEASE_MS,
  type LockAcquireOptions,
  type LockOptions,
  termsOf,
  trustedMs,
} from "./options.js";
import { OUTCOME } from "./scripts.js";
import { waitTimeout } from "./waiter.js";

export interface RemoteLease {
  lease: string;
  fence: number;
  /** How long its holder may rely on it, from now. */
  validForMs: number;
}

/** Locks for holders in other programs. This process keeps nothing of a lease, so any instance can end it. */
export class RemoteLocks {
  constructor(private readonly admissions: Admissions) {}

  async acquire(
    name: string,
    { permits = 1, ...options }: LockOptions & LockAcquireOptions,
  ): Promise<RemoteLease> {
    const terms = termsOf(options);
    const claim = await this.admissions.take(this.admissions.store.addressOf(name), permits, terms);
    if (!claim) throw waitTimeout(name, terms.waitMs);
    const lease = Buffer.from(claim.place).toString("base64url");
    return { lease, fence: claim.fence, validForMs: Math.max(Math.floor(claim.remainingMs), 0) };
  }

  async extend(name: string, lease: string, leaseMs = DEFAULT_LEASE_MS): Promise<RemoteLease> {
    const { store } = this.admissions;
    const { place, fence } = parseLease(lease);
    const safeUntil = performance.now() + trustedMs(leaseMs);
    if ((await store.send("renew", store.addressOf(name), place, leaseMs)) !== OUTCOME.holds) {
      throw new CorralError(
        "LEASE_LOST",
        "the lease ran out or was released. Stop, and acquire the lock again.",
      );
    }
    return { lease, fence, validForMs: Math.max(Math.floor(safeUntil - performance.now()), 0) };
  }

  /** Tells whether the lease was still held. */
  async release(name: string, lease: string): Promise<boolean> {
    const { store } = this.admissions;
    return (await store.send("leave", store.addressOf(name), parseLease(lease).place)) !== OUTCOME.gone;
  }
}

function parseLease(lease: string): { place: string; fence: number } {
  const place = Buffer.from(lease, "base64url").toString();
  const fence = parsePlace(place)?.fence;
  if (fence === undefined) throw invalidInput("lease", "must be the lease that acquire gave");
  return { place, fence };
}
