import type { NextFunction, Request, Response } from "express";
import { checkLease, MAX_PERMITS } from "../lock/options.js";
import {
  checkChoice,
  checkInteger,
  checkName,
  checkOptionNames,
  MAX_NAME_LENGTH,
  MINUTE_MS,
} from "../support/checks.js";
import { CorralError, hasCode, invalidInput, isRedisOutage } from "../support/errors.js";
import { fingerprint } from "../support/idempotency.js";
import type { Toolkit } from "../toolkit.js";
import type { FromRequest, Middleware, OnLimited } from "./middleware.js";
import { sendProblem } from "./problems.js";
import { ipKey } from "./rate-limit-subjects.js";
import { keyAsText } from "./request-key.js";
import { whenFinished } from "./when-finished.js";

export interface ConcurrencyLimitOptions {
  /** Middleware with one name shares its counts, on every instance. */
  name: string;
  /** How many requests one key may have in flight. A function can give each plan its own. */
  limit: number | FromRequest<number>;
  /** Whose request it is. By default, and when it gives nothing, the caller's address. */
  key?: FromRequest<string | number | null | undefined>;
  /** True lets the request by, uncounted. */
  skip?: FromRequest<boolean>;
  /** How long a request over the limit waits for its turn before it is refused. Default 0; a minute at most. */
  waitMs?: number;
  /** How long the requests of a crashed instance still count. Default 10,000. */
  leaseMs?: number;
  /** While Redis is away, `allow` lets requests by uncounted, and `refuse` answers 503. Default `allow`. */
  onOutage?: "allow" | "refuse";
  /** Answers a refused request, in place of the 429 problem. The status and `Retry-After` are already set. */
  onLimited?: OnLimited;
}

const CALLBACKS = ["key", "skip", "onLimited"] as const;
const OPTION_NAMES = ["name", "limit", "waitMs", "leaseMs", "onOutage", ...CALLBACKS];

/** Express middleware that caps each key's requests in flight. A request counts until it is answered or its client leaves. */
export function concurrencyLimit(
  kit: Pick<Toolkit, "lock">,
  options: ConcurrencyLimitOptions,
): Middleware<void> {
  checkSettings(kit, options);
  const { name, limit, key, skip, waitMs = 0, leaseMs, onOutage = "allow", onLimited } = options;

  async function admit(req: Request, res: Response, next: NextFunction): Promise<void> {
    if (skip && (await skip(req, res))) return next();
    const subject = keyAsText("concurrencyLimit", await key?.(req, res)) || ipKey(req.ip);
    const permits = typeof limit === "function" ? checkLimit(await limit(req, res)) : limit;
    const left = waitMs > 0 ? new AbortController() : undefined;
    let isFinished = false;
    const finished = whenFinished(req, res).then(() => {
      isFinished = true;
      left?.abort();
    });
    let wasAdmitted = false;
    const serve = () => {
      wasAdmitted = true;
      if (!isFinished) next();
      return finished;
    };
    try {
      await kit
        .lock(lockName(name, subject), { permits })
        .run(serve, { waitMs, leaseMs, signal: left?.signal });
    } catch (error) {
      // A lease that was lost in mid-request is no reason to fail that request.
      if (wasAdmitted || isFinished) return;
      if (hasCode(error, "WAIT_TIMEOUT", "BUSY")) await refuse(req, res, next, permits);
      else if (!isRedisOutage(error)) throw error;
      else if (onOutage === "allow") next();
      else sendProblem(res, error);
    }
  }

  function refuse(req: Request, res: Response, next: NextFunction, permits: number): unknown {
    res.setHeader("Retry-After", "1");
    if (onLimited) return onLimited(req, res.status(429), next);
    const detail = `this is over the limit of ${permits} requests at once. Try again when one has ended.`;
    return sendProblem(res, new CorralError("RATE_LIMITED", detail, { limit: permits }));
  }

  return (req, res, next) => void admit(req as Request, res as Response, next).catch(next);
}

function checkSettings(kit: Pick<Toolkit, "lock">, options: ConcurrencyLimitOptions): void {
  if (typeof kit?.lock !== "function") {
    throw new CorralError("INVALID_SETTING", "concurrencyLimit takes a toolkit first, from createToolkit.");
  }
  checkOptionNames(options, OPTION_NAMES);
  const { name, limit, waitMs = 0, leaseMs, onOutage = "allow" } = options;
  checkName("name", name);
  if (typeof limit !== "function") checkLimit(limit);
  checkInteger("waitMs", waitMs, 0, MINUTE_MS);
  if (leaseMs !== undefined) checkLease(leaseMs);
  checkChoice("onOutage", onOutage, ["allow", "refuse"]);
  for (const field of CALLBACKS) {
    if (options[field] !== undefined && typeof options[field] !== "function") {
      throw invalidInput(field, "must be a function");
    }
  }
}

function checkLimit(limit: unknown): number {
  return checkInteger("limit", limit, 1, MAX_PERMITS);
}

/** What a lock's name cannot hold, such as a long token, becomes a digest. */
function lockName(name: string, subject: string): string {
  const readable = `concurrency:${encodeURIComponent(name)}:${subject}`;
  const fits = readable.length <= MAX_NAME_LENGTH && readable.isWellFormed();
  return fits ? readable : `concurrency:${fingerprint(readable)}`;
}
