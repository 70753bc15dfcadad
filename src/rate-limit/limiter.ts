import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import { scanKeys, startingWith } from "../redis/scan.js";
import { checkFlag, checkInteger, checkName, checkOptionNames, DAY_MS, YEAR_MS } from "../support/checks.js";
import { CorralError, type ErrorListener, invalidInput } from "../support/errors.js";
import { Attempts } from "./attempts.js";
import { Counters, newRequest, notDefined, type Observer } from "./counters.js";
import {
  BLOCK_REASONS,
  type RateLimitAttempt,
  type RateLimitDecision,
  type RateLimitRefund,
  type RateLimitStatus,
} from "./decision.js";
import { checkLimits, checkRefund, MAX_QUOTA, type RateLimit } from "./definition.js";
import { subjectField } from "./keys.js";
import type { Plan, Plans } from "./plans.js";
import { ATTEMPT_OPEN_MS, storeOwnLimits } from "./scripts.js";
import { type Try, WaitingLines } from "./waiting-lines.js";

export interface RateLimitWaitOptions {
  /** Default 1. */
  cost?: number;
  /** After this long the call rejects with `WAIT_TIMEOUT`, uncharged. Default a minute, at most a day. */
  timeoutMs?: number;
  /** Ends the wait. The call rejects with the signal's reason, uncharged. */
  signal?: AbortSignal;
}

export interface RateLimitAttemptOptions {
  /** How long to wait for the subject's open attempts, while they fill its limit. Default 5,000, at most 60,000. */
  timeoutMs?: number;
}

/** One named rate limit, shared by every instance. Get one from `kit.limiter`. */
export class Limiter {
  /** The toolkit's `onError`, for work that has no caller to reject. */
  readonly onError: ErrorListener;
  private readonly redis: Connection;
  private readonly counters: Counters;
  private readonly attempts: Attempts;
  private readonly lines = new WaitingLines();

  /** @internal */
  constructor(
    /** The name that it was given. */
    readonly name: string,
    { redis, onError }: ModuleContext,
    private readonly plans: Plans,
    private readonly observer: Observer,
  ) {
    this.redis = redis;
    this.onError = onError;
    this.counters = new Counters(name, redis, plans, observer);
    this.attempts = new Attempts(this.counters, onError);
  }

  /** Charges `cost` to all of the subject's limits, or to none. A refusal resolves, with `allowed: false`. */
  consume(subject: string, cost = 1): Promise<RateLimitDecision> {
    // Not async: that would add two promises to every decision.
    try {
      return this.counters.submit(newRequest("consume", subject, cost));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Resolves once the call is admitted and charged. A subject's calls in one process are admitted in order. */
  async wait(subject: string, options: RateLimitWaitOptions = {}): Promise<RateLimitDecision> {
    checkOptionNames(options, ["cost", "timeoutMs", "signal"]);
    const { cost = 1, timeoutMs = 60_000, signal } = options;
    checkName("subject", subject);
    checkInteger("cost", cost, 1, MAX_QUOTA);
    checkInteger("timeoutMs", timeoutMs, 0, DAY_MS);
    if (signal !== undefined && !(signal instanceof AbortSignal))
      throw invalidInput("signal", "must be an AbortSignal");
    const tryOnce = async (total: number): Promise<Try> => {
      const decision = await this.counters.submit(newRequest("consumeIfFree", subject, total));
      return { decision, retryInMs: decision.retryAfterMs };
    };
    const giveBack = (charge: RateLimitDecision) => void this.refund(subject, charge).catch(this.onError);
    const decision = await this.lines.join(subject, { cost, tryOnce, timeoutMs, signal, giveBack });
    if (decision) this.observer.decided(decision);
    if (decision?.allowed) return decision;
    throw new CorralError(
      "WAIT_TIMEOUT",
      `the limit had no room within ${timeoutMs} ms. Nothing was charged.`,
    );
  }

  /**
   * Begins a try at something that can be guessed, such as a password. If it is `allowed`, check the guess and
   * call `succeed()` or `fail()`. Only failures use up the limit, and only a failure starts a block.
   */
  async attempt(subject: string, options: RateLimitAttemptOptions = {}): Promise<RateLimitAttempt> {
    checkOptionNames(options, ["timeoutMs"]);
    const { timeoutMs = 5_000 } = options;
    const attempt = await this.attempts.begin(
      subject,
      checkInteger("timeoutMs", timeoutMs, 0, ATTEMPT_OPEN_MS),
    );
    this.observer.decided(attempt);
    return attempt;
  }

  /** An attempt's `succeed` or `fail`, by its id, from any process. Only the first outcome counts. */
  async finishAttempt(subject: string, id: string, outcome: { succeeded: boolean }): Promise<void> {
    checkOptionNames(outcome, ["succeeded"]);
    checkFlag("succeeded", outcome.succeeded);
    await this.attempts.finish(subject, checkName("id", id), outcome.succeeded);
  }

  /** Looks without charging. */
  async peek(subject: string): Promise<RateLimitStatus> {
    const request = newRequest("peek", subject);
    const { cost, chargedAt, fallback, ...standing } = await this.counters.submit(request);
    const { limits, ownLimits } = request.plan as Plan;
    const [remainingMs, stored] = request.details as [number, string];
    const reason = BLOCK_REASONS.find((each) => each === stored) ?? "unknown";
    return {
      ...standing,
      limits: structuredClone(limits),
      hasOwnLimits: ownLimits !== "",
      ...(remainingMs > 0 && { block: { reason, remainingMs } }),
    };
  }

  /** Gives back a decision's charge if its window is still open, or a number from the current window. */
  async refund(subject: string, charge: RateLimitRefund | number = 1): Promise<void> {
    const { cost, chargedAt } = checkRefund(charge);
    if (cost === 0) return;
    await this.counters.submit(newRequest("refund", subject, cost, chargedAt));
    this.lines.wake(subject);
  }

  /** Shuts a subject out for `blockMs` from now, in place of any block it has. The limiter needs the option `blockMs`. */
  async block(subject: string, blockMs: number): Promise<void> {
    const request = newRequest("block", subject, checkInteger("blockMs", blockMs, 1, YEAR_MS));
    // Sent first, since the reply shows whether the definition that this process knows still stands.
    await this.counters.submit(request);
    if (request.plan?.blockMs !== undefined) return;
    throw new CorralError(
      "INVALID_SETTING",
      "nothing was blocked, as this limiter has no blockMs. Give it one: with 0, only block() blocks.",
    );
  }

  /** Lifts a subject's block. What it has spent stays spent. */
  async unblock(subject: string): Promise<void> {
    await this.counters.submit(newRequest("unblock", subject));
    this.lines.wake(subject);
  }

  /** Forgets what the subject has spent, and lifts its block. Its own limits stay. */
  async reset(subject: string): Promise<void> {
    this.counters.fallback.forget(subject);
    await this.counters.submit(newRequest("reset", subject));
    this.lines.wake(subject);
  }

  /** Resets every subject of every limiter of this name. It scans the whole server, so keep it off a request's path. */
  async resetAll(): Promise<void> {
    this.counters.fallback.forgetAll();
    for await (const keys of scanKeys(this.redis, startingWith(`${this.plans.key}:`), undefined, 1_000)) {
      if (keys.length > 0) await this.redis.command("UNLINK", ...keys);
    }
  }

  /** Gives a subject limits in place of the limiter's, from its next request on any instance. */
  async setLimits(subject: string, limits: readonly RateLimit[]): Promise<{ created: boolean }> {
    const field = subjectField(checkName("subject", subject));
    const json = JSON.stringify(checkLimits(limits));
    const { key, inCode } = this.plans;
    const added = await this.redis.run(storeOwnLimits, [key], [field, json, inCode ? 0 : 1]);
    if (added === null) throw notDefined(this.name);
    this.plans.learnOwnLimits(subject, json);
    this.lines.wake(subject);
    return { created: added === 1 };
  }

  /** Puts a subject back under the limiter's limits. */
  async removeLimits(subject: string): Promise<void> {
    await this.redis.command("HDEL", this.plans.key, subjectField(checkName("subject", subject)));
    this.plans.learnOwnLimits(subject, "");
  }
}
