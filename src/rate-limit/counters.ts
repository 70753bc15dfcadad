import { type Batcher, STEP_COST } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import { checkInteger, checkName } from "../support/checks.js";
import { CorralError, isRedisOutage } from "../support/errors.js";
import type { RateLimitDecision } from "./decision.js";
import { MAX_QUOTA, type RateLimit } from "./definition.js";
import { Fallback } from "./fallback.js";
import { DEFINITION_FIELD, subjectField } from "./keys.js";
import type { Plan, Plans } from "./plans.js";
import { asVerdicts, countOnes, VERDICT_LENGTH, type Verdicts } from "./scripts.js";

/** Two tries can go on learning the definition and the subject's limits. The rest cover changes meanwhile. */
const MAX_TRIES = 8;

/** `consumeIfFree` is `consume` for a caller that waits, whose refusal starts no block. */
export type Action = keyof Plan["scripts"] | "consumeIfFree";

/** One call on a subject's counters. */
export interface Request {
  action: Action;
  subject: string;
  cost: number;
  /** The time of the charge for `refund`, and the id for an attempt's actions. */
  argument: number | string;
  /** The plan of the latest try. */
  plan: Plan | undefined;
  tries: number;
  /** What the action's script tells beside the decision. */
  details: (number | string)[] | undefined;
}

export interface Observer {
  /** The decision of a `consume`. */
  decided(decision: RateLimitDecision): void;
  /** Redis has decided some charges, at this time of its own. */
  usedAt(time: number): void;
}

type Outcome = RateLimitDecision | Promise<RateLimitDecision>;

export function newRequest(
  action: Action,
  subject: string,
  cost = 1,
  argument: number | string = 0,
): Request {
  checkName("subject", subject);
  checkInteger("cost", cost, 1, MAX_QUOTA);
  return { action, subject, cost, argument, plan: undefined, tries: 0, details: undefined };
}

export function notDefined(name: string): CorralError {
  return new CorralError("NOT_FOUND", `there is no limiter named ${JSON.stringify(name)}. Define it first.`);
}

/**
 * Takes one limiter's requests to Redis, again if its rules have changed, and to the fallback in an outage.
 * @internal
 */
export class Counters {
  readonly fallback = new Fallback();
  private readonly batcher: Batcher<Request, Outcome>;
  private learning: Promise<void> | undefined;

  constructor(
    private readonly name: string,
    private readonly redis: Connection,
    private readonly plans: Plans,
    private readonly observer: Observer,
  ) {
    this.batcher = redis.batcher((requests) => this.run(requests));
  }

  submit(request: Request): Promise<RateLimitDecision> {
    if (++request.tries > MAX_TRIES) {
      return Promise.reject(new CorralError("BUSY", "the limiter's rules keep changing. Try again."));
    }
    const { action, subject } = request;
    const plan = this.plans.for(subject);
    if (!plan) return this.learnDefinition().then(() => this.submit(request));
    request.plan = plan;
    if (action !== "consume" && action !== "consumeIfFree")
      return this.run([request]).then(([only]) => only as Outcome);
    const group = action === "consume" ? plan.id : action + plan.id;
    return this.batcher.add(request, group, plan.steps * STEP_COST, subject) as Promise<RateLimitDecision>;
  }

  /** The calls that wait for it share one read, and so go on in the order in which they were made. */
  private learnDefinition(): Promise<void> {
    const read = async () => {
      try {
        const stored = await this.redis.command<string | null>("HGET", this.plans.key, DEFINITION_FIELD);
        if (stored === null) throw notDefined(this.name);
        this.plans.learnDefinition(stored);
      } finally {
        this.learning = undefined;
      }
    };
    this.learning ??= read();
    return this.learning;
  }

  /** Runs requests that have one action and one plan in one script call. */
  private async run(requests: Request[]): Promise<Outcome[]> {
    const first = requests[0] as Request;
    const plan = first.plan as Plan;
    const isCharge = first.action === "consume" || first.action === "consumeIfFree";
    const keys = [this.plans.key];
    for (const { subject } of requests)
      for (const stem of plan.stems) keys.push(stem + subjectField(subject));
    if (!isCharge) keys.push(plan.attemptsStem + subjectField(first.subject));
    const simple = isCharge && requests.every(({ cost }) => cost === 1) && plan.simple;
    let reply: Verdicts;
    try {
      reply = await (simple ? this.redis.run(countOnes, keys, simple) : this.count(requests, plan, keys));
    } catch (error) {
      const { onOutage } = plan;
      const hasFallback = onOutage !== "refuse" && (isCharge || first.action === "attempt");
      if (!hasFallback || !isRedisOutage(error)) throw error;
      return requests.map((request) => this.withoutRedis(onOutage, request, plan));
    }
    if (typeof reply === "string") {
      this.plans.learnDefinition(reply);
      return requests.map((request) => this.submit(request));
    }
    if (isCharge || first.action === "attempt") this.observer.usedAt(reply[0] as number);
    if (!isCharge) first.details = reply.slice(1 + VERDICT_LENGTH);
    const verdicts = simple ? asVerdicts(reply, (plan.limits[0] as RateLimit).windowMs) : reply;
    return requests.map((request, index) =>
      this.outcome(request, plan, verdicts, 1 + index * VERDICT_LENGTH),
    );
  }

  private count(requests: Request[], plan: Plan, keys: string[]): Promise<Verdicts> {
    const { action, argument } = requests[0] as Request;
    const costs = JSON.stringify(requests.map(({ cost }) => cost));
    const [script, layout] =
      action === "consumeIfFree"
        ? [plan.scripts.consume, plan.layoutWithoutBlocking]
        : [plan.scripts[action], plan.layout];
    return this.redis.run(script, keys, [plan.stored, plan.ownLimits, layout, costs, argument]);
  }

  private withoutRedis(mode: "allow" | "local", { action, subject, cost }: Request, plan: Plan): Outcome {
    if (cost > plan.maxCost) return neverPasses(cost, plan);
    if (action !== "consume") return this.fallback.decide(mode, subject, cost, { limits: plan.limits });
    const decision = this.fallback.decide(mode, subject, cost, plan);
    this.observer.decided(decision);
    return decision;
  }

  private outcome(request: Request, plan: Plan, reply: (number | string)[], at: number): Outcome {
    const { action, cost } = request;
    const retryAfterMs = reply[at] as number | string;
    if (typeof retryAfterMs === "string") {
      this.plans.learnOwnLimits(request.subject, retryAfterMs);
      return this.submit(request);
    }
    if (cost > plan.maxCost && (action === "consume" || action === "consumeIfFree"))
      return neverPasses(cost, plan);
    const { limit, windowMs } = plan.limits[reply[at + 3] as number] as RateLimit;
    const decision = {
      allowed: retryAfterMs === 0,
      remaining: reply[at + 1] as number,
      resetMs: reply[at + 2] as number,
      retryAfterMs,
      limit,
      windowMs,
      cost: retryAfterMs === 0 ? cost : 0,
      chargedAt: reply[0] as number,
      fallback: null,
    };
    if (action === "consume") this.observer.decided(decision);
    return decision;
  }
}

function neverPasses(cost: number, { maxCost }: Plan): Promise<never> {
  const detail = `a cost of ${cost} could never pass a limit of ${maxCost}. Lower the cost or raise the limit.`;
  return Promise.reject(new CorralError("COST_TOO_HIGH", detail));
}
