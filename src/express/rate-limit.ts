import type { NextFunction, Request, RequestHandler, Response } from "express";
import type { Limiter, RateLimitDecision } from "../index.js";
import { MAX_QUOTA } from "../rate-limit/definition.js";
import { checkInteger, checkName } from "../support/checks.js";
import { CorralError, invalidInput, isRedisOutage } from "../support/errors.js";
import { sendProblem } from "./problems.js";
import { rateLimited, setLimitHeaders } from "./rate-limit-replies.js";
import { DEFAULT_IPV6_SUBNET, ipKey, toSubject } from "./rate-limit-subjects.js";

export { RateLimitStore, type RateLimitStoreOptions } from "./rate-limit-store.js";
export { ipKey } from "./rate-limit-subjects.js";

type FromRequest<Value> = (req: Request, res: Response) => Value | Promise<Value>;

export interface RateLimitOptions {
  /** Whom to charge. By default, and when it gives nothing, the caller's address. */
  key?: FromRequest<string | number | null | undefined>;
  /** True lets the request by, uncounted. */
  skip?: FromRequest<boolean>;
  /** Default 1. */
  cost?: number | FromRequest<number>;
  /** How many leading bits of an IPv6 address name one caller. Default 56. */
  ipv6Subnet?: number;
  /** The name in the headers. Default: the limiter's name. */
  policy?: string;
  /** Asked once the reply has been sent. True gives the charge back, as after a good login. */
  refundIf?: FromRequest<boolean>;
  /** Answers a refused request, in place of the 429 problem. The status and the headers are already set. */
  onLimited?: (req: Request, res: Response, next: NextFunction) => unknown;
}

/** Express middleware that charges each request to `limiter`. The decision is in `res.locals.rateLimit`. */
export function rateLimit(limiter: Limiter, options: RateLimitOptions = {}): RequestHandler {
  if (typeof limiter?.consume !== "function") {
    throw new CorralError(
      "INVALID_SETTING",
      "rateLimit takes a limiter first, from kit.limiter(name, options).",
    );
  }
  const {
    key,
    skip,
    cost = 1,
    ipv6Subnet = DEFAULT_IPV6_SUBNET,
    refundIf,
    onLimited,
    policy = limiter.name,
    ...others
  } = options;
  // Ignoring express-rate-limit's `keyGenerator`, say, would quietly limit by address.
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw invalidInput(
      unknown,
      "is not an option of rateLimit, which takes key, skip, cost, refundIf, onLimited, policy and ipv6Subnet",
    );
  }
  checkName("policy", policy);
  if (typeof cost !== "function") checkInteger("cost", cost, 1, MAX_QUOTA);
  checkInteger("ipv6Subnet", ipv6Subnet, 1, 128);

  async function charge(req: Request, res: Response): Promise<RateLimitDecision> {
    const chosen = key ? String((await key(req, res)) ?? "") : "";
    const subject = chosen ? toSubject(chosen) : ipKey(req.ip, ipv6Subnet);
    const decision = await limiter.consume(subject, typeof cost === "function" ? await cost(req, res) : cost);
    res.locals.rateLimit = decision;
    setLimitHeaders(res, policy, decision);
    if (refundIf && decision.allowed) {
      const settle = async () => (await refundIf(req, res)) && limiter.refund(subject, decision);
      // The reply has gone. If this fails, the charge stands.
      res.once("finish", () => settle().catch(limiter.onError));
    }
    return decision;
  }

  return async (req, res, next) => {
    try {
      const decision = skip && (await skip(req, res)) ? undefined : await charge(req, res);
      if (!decision || decision.allowed) next();
      else if (onLimited) await onLimited(req, res.status(429), next);
      else sendProblem(res, rateLimited(decision));
    } catch (error) {
      if (isRedisOutage(error)) sendProblem(res, error);
      else next(error);
    }
  };
}
