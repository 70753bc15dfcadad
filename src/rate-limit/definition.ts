import {
  checkChoice,
  checkInteger,
  checkList,
  checkOptionNames,
  warnOfUnknownOptions,
  YEAR_MS,
} from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import type { RateLimitRefund } from "./decision.js";

export const ALGORITHMS = ["fixed-window", "sliding-window", "token-bucket"] as const;
export const OUTAGE_MODES = ["allow", "refuse", "local"] as const;

/** The most limits of one limiter or one subject. */
export const MAX_LIMITS = 10;
/** The largest limit and the largest cost. It leaves room to count bytes. */
export const MAX_QUOTA = 1e12;

export interface RateLimit {
  /** How much may be spent in one window. For a token bucket, its size and its refill per window. */
  limit: number;
  /** The window's length, up to a year. */
  windowMs: number;
}

export interface LimiterOptions {
  /** One to ten limits. A request is charged to all of them, or to none. */
  limits: readonly RateLimit[];
  /** Default `fixed-window`. */
  algorithm?: (typeof ALGORITHMS)[number];
  /** Starts fixed windows on the clock (UTC), not at a subject's first request. Default false. */
  aligned?: boolean;
  /** While Redis is away: `allow` (the default) admits, `refuse` rejects, `local` counts in this process. */
  onOutage?: (typeof OUTAGE_MODES)[number];
  /** A refusal shuts the subject out for this long, up to a year. With 0, only `limiter.block` does. */
  blockMs?: number;
}

/** A limiter's options, with the defaults filled in. */
export interface LimiterDefinition extends Required<Omit<LimiterOptions, "blockMs">> {
  /** A request is charged to all of them, or to none. */
  limits: RateLimit[];
  /** Absent if the limiter has no blocks. */
  blockMs?: number;
}

export function checkDefinition(options: LimiterOptions): LimiterDefinition {
  const { algorithm = "fixed-window", limits, aligned = false, onOutage = "allow", blockMs } = options ?? {};
  const checkedLimits = checkLimits(limits);
  checkOptionNames(options, ["limits", "algorithm", "aligned", "onOutage", "blockMs"]);
  if (aligned !== false && (aligned !== true || algorithm !== "fixed-window")) {
    throw invalidInput("aligned", "must be false, or true with the algorithm fixed-window");
  }
  return {
    algorithm: checkChoice("algorithm", algorithm, ALGORITHMS),
    limits: checkedLimits,
    aligned,
    onOutage: checkChoice("onOutage", onOutage, OUTAGE_MODES),
    ...(blockMs !== undefined && { blockMs: checkInteger("blockMs", blockMs, 0, YEAR_MS) }),
  };
}

export function checkLimits(limits: readonly RateLimit[]): RateLimit[] {
  if (!limits?.length) throw invalidInput("limits", "must list at least one {limit, windowMs}");
  return Array.from(checkList("limits", limits, MAX_LIMITS), (each, index) => {
    warnOfUnknownOptions("A limit", each, ["limit", "windowMs"]);
    return {
      limit: checkInteger(`limits.${index}.limit`, each?.limit, 1, MAX_QUOTA),
      windowMs: checkInteger(`limits.${index}.windowMs`, each?.windowMs, 1, YEAR_MS),
    };
  });
}

/** Later than any charge, so that a refund without a time goes to the newest. */
const LATEST = Number.MAX_SAFE_INTEGER;

export function checkRefund(charge: RateLimitRefund | number): Required<RateLimitRefund> {
  const { cost, chargedAt = LATEST } = typeof charge === "object" ? { ...charge } : { cost: charge };
  // A whole decision is a refund too.
  if (typeof charge === "object" && !("allowed" in { ...charge }))
    warnOfUnknownOptions("limiter.refund", charge, ["cost", "chargedAt"]);
  return { cost, chargedAt: checkInteger("chargedAt", chargedAt, 0, LATEST) };
}

/** A stored definition is this many random characters, which name its counters, and then its JSON. */
export const GENERATION_LENGTH = 6;

export function parseStored(stored: string): LimiterDefinition | undefined {
  return stored ? JSON.parse(stored.slice(GENERATION_LENGTH)) : undefined;
}
