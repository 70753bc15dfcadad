import type { NextFunction, Request, Response } from "express";
import type { Limiter, RateLimitAttempt, RateLimitDecision } from "../index.js";
import { MAX_QUOTA } from "../rate-limit/definition.js";
import { checkFlag, checkInteger, checkName, checkOptionNames } from "../support/checks.js";
import { CorralError, invalidInput, isRedisOutage } from "../support/errors.js";
import type { FromRequest, Middleware, OnLimited } from "./middleware.js";
import { sendProblem } from "./problems.js";
import { rateLimited, setLegacyHeaders, setLimitHeaders } from "./rate-limit-replies.js";
import { DEFAULT_IPV6_SUBNET, ipKey, toSubject } from "./rate-limit-subjects.js";

export { RateLimitStore, type RateLimitStoreOptions } from "./rate-limit-store.js";
export { ipKey } from "./rate-limit-subjects.js";

export type { Middleware };

export interface LimitAttemptsOptions {
  /** Whom to charge. By default, and when it gives nothing, the caller's address. */
  key?: FromRequest<string | number | null | undefined>;
  /** True lets the request by, uncounted. */
  skip?: FromRequest<boolean>;
  /** How many leading bits of an IPv6 address name one caller. Default 56. */
  ipv6Subnet?: number;
  /** The name in the headers. Default: the limiter's name. */
  policy?: string;
  /** Also sends `X-RateLimit-Limit`, `-Remaining` and `-Reset`, the last in seconds since 1970. Default false. */
  legacyHeaders?: boolean;
  /** Answers a refused request, in place of the 429 problem. The status and the headers are already set. */
  onLimited?: OnLimited;
}

export interface RateLimitOptions extends LimitAttemptsOptions {
  /** Default 1. */
  cost?: number | FromRequest<number>;
  /** Asked once the reply has been sent. True gives the charge back. For a login, use `limitAttempts`. */
  refundIf?: FromRequest<boolean>;
}

type Charge = (limiter: Limiter, subject: string, req: Request, res: Response) => Promise<RateLimitDecision>;

const SHARED_OPTIONS = [
  "key",
  "skip",
  "ipv6Subnet",
  "policy",
  "legacyHeaders",
  "onLimited",
] satisfies (keyof LimitAttemptsOptions)[];

/**
 * Express middleware that charges each request to `limiter`, which may be a function of the request, as for
 * plans. The decision is in `res.locals.rateLimit`.
 */
export function rateLimit(
  limiter: Limiter | FromRequest<Limiter>,
  options: RateLimitOptions = {},
): Middleware {
  // Ignoring express-rate-limit's `keyGenerator`, say, would quietly limit by address.
  checkOptionNames(options, [...SHARED_OPTIONS, "cost", "refundIf"]);
  const { cost = 1, refundIf } = options;
  if (typeof cost !== "function") checkInteger("cost", cost, 1, MAX_QUOTA);
  return limiting(limiter, options, async (chosen, subject, req, res) => {
    const decision = await chosen.consume(subject, typeof cost === "function" ? await cost(req, res) : cost);
    if (refundIf && decision.allowed) {
      const settle = async () => (await refundIf(req, res)) && chosen.refund(subject, decision);
      // The reply has gone. If this fails, the charge stands.
      res.once("finish", () => settle().catch(chosen.onError));
    }
    return decision;
  });
}

/**
 * Express middleware for a login, or anything else that can be guessed. Each request is a failed attempt,
 * whatever its status, unless the app calls `res.locals.attempt.succeed()` before it replies.
 */
export function limitAttempts(
  limiter: Limiter | FromRequest<Limiter>,
  options: LimitAttemptsOptions = {},
): Middleware {
  checkOptionNames(options, SHARED_OPTIONS);
  const middleware = limiting(limiter, options, async (chosen, subject, _req, res) => {
    const attempt = await chosen.attempt(subject);
    const earlier: RateLimitAttempt | undefined = res.locals.attempt;
    const succeed = async () => void (await Promise.all([earlier?.succeed(), attempt.succeed()]));
    res.locals.attempt = { ...attempt, succeed };
    // This limiter has stopped the guess, so it is no failure under one before it.
    if (!attempt.allowed) await earlier?.succeed();
    // Not on `close`: a client may leave while its right password is still being checked.
    res.once("finish", attempt.fail);
    return attempt;
  });
  return (req, res, next) => {
    // The app calls `succeed` also on a request that was skipped.
    (res as Response).locals.attempt ??= UNCOUNTED;
    return middleware(req, res, next);
  };
}

const UNCOUNTED = {
  allowed: true,
  succeed: async () => undefined,
  fail: async () => undefined,
} as RateLimitAttempt;

function limiting(limiter: Limiter | FromRequest<Limiter>, options: LimitAttemptsOptions, charge: Charge) {
  const { key, skip, ipv6Subnet = DEFAULT_IPV6_SUBNET, policy, legacyHeaders = false, onLimited } = options;
  if (typeof limiter !== "function") checkLimiter(limiter);
  if (policy !== undefined) checkName("policy", policy);
  for (const [name, value] of Object.entries({ key, skip })) {
    if (value && typeof value !== "function") throw invalidInput(name, "must be a function of the request");
  }
  checkInteger("ipv6Subnet", ipv6Subnet, 1, 128);
  checkFlag("legacyHeaders", legacyHeaders);

  async function decide(req: Request, res: Response): Promise<RateLimitDecision> {
    const chosen = typeof limiter === "function" ? checkLimiter(await limiter(req, res)) : limiter;
    const named = key ? String((await key(req, res)) ?? "") : "";
    const decision = await charge(chosen, named ? toSubject(named) : ipKey(req.ip, ipv6Subnet), req, res);
    res.locals.rateLimit = decision;
    setLimitHeaders(res, policy ?? chosen.name, decision);
    if (legacyHeaders) setLegacyHeaders(res, decision);
    return decision;
  }

  return (async (req: Request, res: Response, next: NextFunction) => {
    try {
      const decision = skip && (await skip(req, res)) ? undefined : await decide(req, res);
      if (!decision || decision.allowed) next();
      else if (onLimited) await onLimited(req, res.status(429), next);
      else sendProblem(res, rateLimited(decision));
    } catch (error) {
      if (isRedisOutage(error)) sendProblem(res, error);
      else next(error);
    }
  }) as Middleware;
}

function checkLimiter(limiter: Limiter): Limiter {
  if (typeof limiter?.consume === "function") return limiter;
  throw new CorralError(
    "INVALID_SETTING",
    "the middleware takes a limiter first, from kit.limiter(name, options), or a function that gives one.",
  );
}
