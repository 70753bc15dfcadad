import type { RateLimit } from "./definition.js";

/** `limit`, `windowMs`, `remaining` and `resetMs` are those of the limit with the least left. */
export interface RateLimitDecision extends RateLimit {
  /** Whether the request was admitted. */
  allowed: boolean;
  /** What the subject may still spend. */
  remaining: number;
  /** Until `remaining` next grows. 0 when nothing is spent. */
  resetMs: number;
  /** Until the same request would pass every limit. 0 when it was allowed. */
  retryAfterMs: number;
  /** What was charged in Redis: 0 for a refusal and for a fallback. */
  cost: number;
  /** Redis's clock at the decision, in milliseconds since 1970. It ties a refund to its window. */
  chargedAt: number;
  /** The `onOutage` mode that decided, or null when Redis did. */
  fallback: "allow" | "local" | null;
}

/** What to give back. A decision is one. */
export interface RateLimitRefund {
  /** How much. */
  cost: number;
  /** With it, a charge whose window has ended is not given back to a later one. */
  chargedAt?: number;
}

export const BLOCK_REASONS = ["over-limit", "failed-attempts", "manual", "unknown"] as const;

/** A subject is shut out, whatever it has left of its limits. */
export interface RateLimitBlock {
  /**
   * What started it: a refused `consume`, the last failure that `attempt` allowed, or a call of `block`.
   * Version 0.1 recorded no reason, so its blocks are `unknown`.
   */
  reason: (typeof BLOCK_REASONS)[number];
  /** Until it ends. */
  remainingMs: number;
}

/** Where a subject stands. `allowed` and `retryAfterMs` are for a request of cost 1. */
export interface RateLimitStatus extends Omit<RateLimitDecision, "cost" | "chargedAt" | "fallback"> {
  /** The limits in force for this subject. */
  limits: RateLimit[];
  /** Whether they came from `setLimits`. */
  hasOwnLimits: boolean;
  /** Absent unless the subject is blocked. */
  block?: RateLimitBlock;
}

/** A try at something that can be guessed, such as a password. It has failed unless `succeed` is called. */
export interface RateLimitAttempt extends RateLimitDecision {
  /** For `limiter.finishAttempt`, where another process learns the outcome. */
  id: string;
  /** Takes the attempt off the count. It never rejects: an error goes to `onError`, and the attempt stays counted. */
  succeed(): Promise<void>;
  /** Starts the block if the subject has now used up its limit. It never rejects, and does nothing after `succeed`. */
  fail(): Promise<void>;
}
