import type { Batcher } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import { checkInteger, checkName, YEAR_MS } from "../support/checks.js";
import { CorralError, type ErrorListener, isRedisOutage } from "../support/errors.js";
import type { RateLimitDecision, RateLimitRefund, RateLimitStatus } from "./decision.js";
import { checkLimits, MAX_QUOTA, type RateLimit } from "./definition.js";
import { Fallback } from "./fallback.js";
import { DEFINITION_FIELD, subjectField } from "./keys.js";
import type { Plan, Plans } from "./plans.js";
import { asVerdicts, countOnes, storeOwnLimits, VERDICT_LENGTH, type Verdicts } from "./scripts.js";
import type { DecisionCounts, LimiterStats } from "./stats.js";

/** Two tries can go on learning the definition and the subject's limits. The rest cover changes meanwhile. */
const MAX_TRIES = 8;
/** Later than any charge, so that a refund without a time goes to the newest. */
const LATEST = Number.MAX_SAFE_INTEGER;

interface Request {
  action: keyof Plan["scripts"];
  subject: string;
  cost: number;
  chargedAt: number;
  /** The plan of the latest try. */
  plan: Plan | undefined;
  tries: number;
}

type Outcome = RateLimitDecision | Promise<RateLimitDecision>;

/** One named rate limit, shared by every instance. Get one from `kit.limiter`. */
export class Limiter {
  /** The toolkit's `onError`, for work that has no caller to reject. */
  readonly onError: ErrorListener;
  private readonly redis: Connection;
  private readonly fallback = new Fallback();
  private readonly batcher: Batcher<Request, Outcome>;
  private stats: LimiterStats | undefined;

  constructor(
    readonly name: string,
    { redis, onError }: ModuleContext,
    private readonly plans: Plans,
    private readonly counts: DecisionCounts,
  ) {
    this.redis = redis;
    this.onError = onError;
    this.batcher = redis.batcher((requests) => this.run(requests));
  }

  /** Charges `cost` to all of the subject's limits, or to none. A refusal resolves, with `allowed: false`. */
  consume(subject: string, cost = 1): Promise<RateLimitDecision> {
    // Not async: that would add two promises to every decision.
    try {
      return this.submit(newRequest("consume", subject, cost));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Looks without charging. */
  async peek(subject: string): Promise<RateLimitStatus> {
    const request = newRequest("peek", subject, 1);
    const { cost, chargedAt, fallback, ...standing } = await this.submit(request);
    const { limits, ownLimits } = request.plan as Plan;
    return { ...standing, limits: structuredClone(limits), hasOwnLimits: ownLimits !== "" };
  }

  /** Gives back a decision's charge if its window is still open, or a number from the current window. */
  async refund(subject: string, charge: RateLimitRefund | number = 1): Promise<void> {
    const { cost, chargedAt = LATEST } = typeof charge === "object" ? { ...charge } : { cost: charge };
    checkInteger("chargedAt", chargedAt, 0, LATEST);
    if (cost !== 0) await this.submit(newRequest("refund", subject, cost, chargedAt));
  }

  /** Shuts a subject out for `blockMs` from now, in place of any block it has. The limiter needs the option `blockMs`. */
  async block(subject: string, blockMs: number): Promise<void> {
    const request = newRequest("block", subject, checkInteger("blockMs", blockMs, 1, YEAR_MS));
    // Sent first, since the reply shows whether the definition that this process knows still stands.
    await this.submit(request);
    if (request.plan?.blockMs !== undefined) return;
    throw new CorralError(
      "INVALID_SETTING",
      "nothing was blocked, as this limiter has no blockMs. Give it one: with 0, only block() blocks.",
    );
  }

  /** Forgets what the subject has spent, and lifts its block. Its own limits stay. */
  async reset(subject: string): Promise<void> {
    this.fallback.forget(subject);
    await this.submit(newRequest("reset", subject, 1));
  }

  /** Gives a subject limits in place of the limiter's, from its next request on any instance. */
  async setLimits(subject: string, limits: readonly RateLimit[]): Promise<{ created: boolean }> {
    const field = subjectField(checkName("subject", subject));
    const json = JSON.stringify(checkLimits(limits));
    const added = await this.redis.run(
      storeOwnLimits,
      [this.plans.key],
      [field, json, this.plans.inCode ? 0 : 1],
    );
    if (added === null) throw this.notDefined();
    this.plans.learnOwnLimits(subject, json);
    return { created: added === 1 };
  }

  /** Puts a subject back under the limiter's limits. */
  async removeLimits(subject: string): Promise<void> {
    await this.redis.command("HDEL", this.plans.key, subjectField(checkName("subject", subject)));
    this.plans.learnOwnLimits(subject, "");
  }

  private submit(request: Request): Promise<RateLimitDecision> {
    if (++request.tries > MAX_TRIES) {
      return Promise.reject(new CorralError("BUSY", "the limiter's rules keep changing. Try again."));
    }
    request.plan = this.plans.for(request.subject);
    if (!request.plan) return this.submitOnceDefined(request);
    const outcome =
      request.action === "consume"
        ? this.batcher.add(request, request.plan.id)
        : this.run([request]).then(([only]) => only);
    return outcome as Promise<RateLimitDecision>;
  }

  private async submitOnceDefined(request: Request): Promise<RateLimitDecision> {
    const stored = await this.redis.command<string | null>("HGET", this.plans.key, DEFINITION_FIELD);
    if (stored === null) throw this.notDefined();
    this.plans.learnDefinition(stored);
    return this.submit(request);
  }

  /** Runs requests that have one action and one plan in one script call. */
  private async run(requests: Request[]): Promise<Outcome[]> {
    const { action, chargedAt } = requests[0] as Request;
    const plan = requests[0]?.plan as Plan;
    const keys = [this.plans.key];
    for (const { subject } of requests)
      for (const stem of plan.stems) keys.push(stem + subjectField(subject));
    const simple = action === "consume" && requests.every(({ cost }) => cost === 1) && plan.simple;
    let reply: Verdicts;
    try {
      if (simple) {
        reply = await this.redis.run(countOnes, keys, simple);
      } else {
        const { scripts, stored, ownLimits, layout } = plan;
        const costs = JSON.stringify(requests.map(({ cost }) => cost));
        reply = await this.redis.run(scripts[action], keys, [stored, ownLimits, layout, costs, chargedAt]);
      }
    } catch (error) {
      const { onOutage } = plan;
      if (action !== "consume" || onOutage === "refuse" || !isRedisOutage(error)) throw error;
      return requests.map(({ subject, cost }) =>
        cost > plan.maxCost
          ? neverPasses(cost, plan)
          : this.count(this.fallback.decide(onOutage, subject, cost, plan)),
      );
    }
    if (typeof reply === "string") {
      this.plans.learnDefinition(reply);
      return requests.map((request) => this.submit(request));
    }
    const verdicts = simple ? asVerdicts(reply, (plan.limits[0] as RateLimit).windowMs) : reply;
    return requests.map((request, index) =>
      this.outcome(request, plan, verdicts, 1 + index * VERDICT_LENGTH),
    );
  }

  private outcome(request: Request, plan: Plan, reply: (number | string)[], at: number): Outcome {
    const retryAfterMs = reply[at] as number | string;
    if (typeof retryAfterMs === "string") {
      this.plans.learnOwnLimits(request.subject, retryAfterMs);
      return this.submit(request);
    }
    if (request.cost > plan.maxCost && request.action === "consume") return neverPasses(request.cost, plan);
    const { limit, windowMs } = plan.limits[reply[at + 3] as number] as RateLimit;
    const decision = {
      allowed: retryAfterMs === 0,
      remaining: reply[at + 1] as number,
      resetMs: reply[at + 2] as number,
      retryAfterMs,
      limit,
      windowMs,
      cost: retryAfterMs === 0 ? request.cost : 0,
      chargedAt: reply[0] as number,
      fallback: null,
    };
    return request.action === "consume" ? this.count(decision) : decision;
  }

  private count(decision: RateLimitDecision): RateLimitDecision {
    this.stats ??= this.counts.of(this.name);
    if (decision.allowed) this.stats.allowed++;
    else this.stats.refused++;
    if (decision.fallback) this.stats.fallback++;
    return decision;
  }

  private notDefined(): CorralError {
    return new CorralError(
      "NOT_FOUND",
      `there is no limiter named ${JSON.stringify(this.name)}. Define it first.`,
    );
  }
}

function newRequest(action: Request["action"], subject: string, cost: number, chargedAt = 0): Request {
  checkName("subject", subject);
  checkInteger("cost", cost, 1, MAX_QUOTA);
  return { action, subject, cost, chargedAt, plan: undefined, tries: 0 };
}

function neverPasses(cost: number, { maxCost }: Plan): Promise<never> {
  const detail = `a cost of ${cost} could never pass a limit of ${maxCost}. Lower the cost or raise the limit.`;
  return Promise.reject(new CorralError("COST_TOO_HIGH", detail));
}
