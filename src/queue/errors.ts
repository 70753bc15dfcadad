import { checkChoice, checkFlag, checkOptionNames } from "../support/checks.js";
import { CorralError } from "../support/errors.js";
import { checkRange } from "./options.js";

/** Thrown by a handler, it makes the job dead at once, whatever attempts are left. */
export class PermanentJobError extends Error {
  override readonly name = "PermanentJobError";
}

export const HOLDS = ["group", "queue"] as const;

export interface RetryLaterOptions {
  /** Also holds back the other jobs of the job's group, or of the whole queue, for as long. */
  hold?: (typeof HOLDS)[number];
  /** Counts this as a failed attempt, which makes `delayMs` a backoff of your own. */
  countAttempt?: boolean;
  /** Why. It is recorded if the attempt counts. */
  cause?: unknown;
}

/** Thrown by a handler, it runs the job again after `delayMs`. That costs no attempt, up to 1,000 times. */
export class RetryLaterError extends Error {
  override readonly name = "RetryLaterError";
  readonly delayMs: number;
  readonly hold: RetryLaterOptions["hold"];
  readonly countAttempt: boolean;

  constructor(delayMs: number, options: RetryLaterOptions = {}) {
    checkOptionNames(options, ["hold", "countAttempt", "cause"]);
    // A wait that was worked out from a header may have a fraction, or have just passed.
    const wholeMs = checkRange(
      "delayMs",
      Number.isFinite(delayMs) ? Math.max(Math.ceil(delayMs), 0) : delayMs,
    );
    super(`The job asked to run again in ${wholeMs} ms`, options);
    this.delayMs = wholeMs;
    this.hold = options.hold === undefined ? undefined : checkChoice("hold", options.hold, HOLDS);
    this.countAttempt = checkFlag("countAttempt", options.countAttempt ?? false);
  }
}

export function noSuchJob(): CorralError {
  return new CorralError(
    "NOT_FOUND",
    "there is no such job. It may have been removed, or finished long ago.",
  );
}

export function leaseLost(): CorralError {
  return new CorralError(
    "LEASE_LOST",
    "this token no longer holds the job's lease. Stop working on the job.",
  );
}

export function jobCancelled(): CorralError {
  return new CorralError("JOB_CANCELLED", "the job was cancelled. Stop working on it.");
}

export function queueFull(): CorralError {
  return new CorralError(
    "QUEUE_FULL",
    "this would take the queue past its maxLength, so nothing was added. Let it drain, or raise maxLength.",
  );
}
