export type { RateLimitDecision, RateLimitRefund, RateLimitStatus } from "./decision.js";
export type { LimiterDefinition, LimiterOptions, RateLimit } from "./definition.js";
export { Limiter } from "./limiter.js";
export { Limiters, type StoredLimiter } from "./limiters.js";
export type { LimiterStats } from "./stats.js";
