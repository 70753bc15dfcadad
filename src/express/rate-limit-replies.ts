import type { ServerResponse } from "node:http";
import type { RateLimitDecision } from "../index.js";
import { CorralError } from "../support/errors.js";

/** A header's quoted string holds printable ASCII only. */
const NOT_QUOTABLE = /[^ -~]|["\\%]/gu;

const seconds = (ms: number): number => Math.ceil(ms / 1_000);

type HeaderSetter = Record<"setHeader" | "appendHeader", (name: string, value: string) => unknown>;

/** Tells the tightest limit. It appends, so that a request which passes several limiters hears of each. */
export function setLimitHeaders(res: HeaderSetter, policy: string, decision: RateLimitDecision): void {
  if (decision.fallback === "allow") return;
  const name = policy.replace(NOT_QUOTABLE, encodeURIComponent);
  res.appendHeader("RateLimit-Policy", `"${name}";q=${decision.limit};w=${seconds(decision.windowMs)}`);
  res.appendHeader("RateLimit", `"${name}";r=${decision.remaining};t=${seconds(decision.resetMs)}`);
  if (!decision.allowed) res.setHeader("Retry-After", String(seconds(decision.retryAfterMs)));
}

/** These headers hold one limit only, so of several limiters the one with the least left is told. */
export function setLegacyHeaders(res: ServerResponse, decision: RateLimitDecision): void {
  const { allowed, limit, remaining, resetMs, chargedAt, fallback } = decision;
  if (fallback === "allow" || (allowed && Number(res.getHeader("X-RateLimit-Remaining")) < remaining)) return;
  res.setHeader("X-RateLimit-Limit", String(limit));
  res.setHeader("X-RateLimit-Remaining", String(remaining));
  res.setHeader("X-RateLimit-Reset", String(seconds(chargedAt + resetMs)));
}

export function rateLimited(decision: RateLimitDecision): CorralError {
  const { allowed, remaining, resetMs, retryAfterMs, limit, windowMs, fallback } = decision;
  return new CorralError(
    "RATE_LIMITED",
    `this is over the limit of ${limit} in ${windowMs / 1_000} s. Try again in ${seconds(retryAfterMs)} s.`,
    { allowed, remaining, resetMs, retryAfterMs, fallback: fallback ?? undefined },
  );
}
