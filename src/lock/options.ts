import { checkInteger, checkOptionNames, DAY_MS, SECOND_MS } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";

export const MAX_PERMITS = 10_000;
export const MAX_WAITERS = 10_000;
export const MIN_LEASE_MS = 10;
export const MAX_LEASE_MS = DAY_MS;
export const DEFAULT_LEASE_MS = 10 * SECOND_MS;
const DEFAULT_WAIT_MS = 10 * SECOND_MS;

export interface LockOptions {
  /** How many may hold the lock at once. Default 1; 10,000 at most. */
  permits?: number;
}

export interface LockTryOptions {
  /** How long the permit lasts unless it is renewed, and so how long a crash blocks others. Default 10,000. */
  leaseMs?: number;
}

export interface LockAcquireOptions extends LockTryOptions {
  /** How long to wait for a permit before `WAIT_TIMEOUT`. Default 10,000; 0 does not wait. */
  waitMs?: number;
  /** Ends the wait, which then rejects with the signal's reason. In `run` it also aborts the work's signal. */
  signal?: AbortSignal;
}

/** The options of one request for a permit, checked and with their defaults. */
export interface Terms {
  leaseMs: number;
  waitMs: number;
  signal: AbortSignal | undefined;
}

const ACQUIRE_OPTIONS = ["leaseMs", "waitMs", "signal"] satisfies (keyof LockAcquireOptions)[];

export function termsOf(options: LockAcquireOptions): Terms {
  checkOptionNames(options, ACQUIRE_OPTIONS);
  const { leaseMs = DEFAULT_LEASE_MS, waitMs = DEFAULT_WAIT_MS, signal } = options;
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
    throw invalidInput("signal", "must be an AbortSignal");
  }
  return { leaseMs: checkLease(leaseMs), waitMs: checkInteger("waitMs", waitMs, 0, DAY_MS), signal };
}

export function checkLease(leaseMs: unknown): number {
  return checkInteger("leaseMs", leaseMs, MIN_LEASE_MS, MAX_LEASE_MS);
}

/** How long a holder relies on a lease. The rest allows for a late timer, and for clocks' differing speeds. */
export function trustedMs(leaseMs: number): number {
  return leaseMs - Math.min(leaseMs / 10, SECOND_MS);
}
