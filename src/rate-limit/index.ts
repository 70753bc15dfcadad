export type { CodeDefinition } from "./code-definitions.js";
export type {
  RateLimitAttempt,
  RateLimitBlock,
  RateLimitDecision,
  RateLimitRefund,
  RateLimitStatus,
} from "./decision.js";
export type { LimiterDefinition, LimiterOptions, RateLimit } from "./definition.js";
export { Limiter, type RateLimitAttemptOptions, type RateLimitWaitOptions } from "./limiter.js";
export { type KnownLimiter, Limiters, type StoredLimiter } from "./limiters.js";
export type { LimiterStats } from "./stats.js";
