import type { Limiter, LimiterOptions, Toolkit } from "../index.js";
import { MAX_QUOTA } from "../rate-limit/definition.js";
import { warnOfUnknownOptions, YEAR_MS } from "../support/checks.js";
import { CorralError, isRedisOutage } from "../support/errors.js";
import { toSubject } from "./rate-limit-subjects.js";

/** What `new RateLimitStore` takes. */
export interface RateLimitStoreOptions {
  /** From `createToolkit`. */
  kit: Toolkit;
  /** Keeps this store's counts apart from others'. Default `express-rate-limit`. */
  name?: string;
  /** Default `refuse`, which leaves the choice to express-rate-limit's `passOnStoreError`. */
  onOutage?: LimiterOptions["onOutage"];
}

interface Hits {
  totalHits: number;
  resetTime: Date;
}

/**
 * A `store` for express-rate-limit. That package applies its own limit, which may differ by request,
 * to a count of all hits. So the limiter underneath has a limit that is never reached.
 */
export class RateLimitStore {
  /** express-rate-limit tells stores apart by it. */
  readonly prefix: string;
  /** express-rate-limit only logs an error of `init`, so it is kept for the calls that follow. */
  private started: Limiter | Error | undefined;

  /** Make one for each `rateLimit` of express-rate-limit, with a `name` of its own. */
  constructor(private readonly options: RateLimitStoreOptions) {
    if (!options?.kit)
      throw new CorralError("INVALID_SETTING", "RateLimitStore needs kit, from createToolkit.");
    warnOfUnknownOptions("RateLimitStore", options, ["kit", "name", "onOutage"]);
    this.prefix = options.name ?? "express-rate-limit";
  }

  /** express-rate-limit calls it with its options. */
  init(given: { windowMs: number; limit?: unknown }): void {
    const { kit, onOutage = "refuse" } = this.options;
    // The package's own store takes a fraction, or the text of an environment variable.
    const windowMs = Math.ceil(Number(given.windowMs));
    const rules = (limit: number) => ({ limits: [{ limit, windowMs }], onOutage });
    const limit = typeof given.limit === "function" ? Number.NaN : Math.floor(Number(given.limit));
    const listed = limit >= 1 && limit <= MAX_QUOTA ? rules(limit) : undefined;
    try {
      this.started = kit.limiters.getListedAs(this.prefix, rules(MAX_QUOTA), listed);
    } catch (error) {
      const isWindowBad = !(windowMs >= 1 && windowMs <= YEAR_MS);
      const detail = `RateLimitStore needs a windowMs from 1 to ${YEAR_MS}, not ${given.windowMs}.`;
      this.started = isWindowBad ? new CorralError("INVALID_SETTING", detail) : (error as Error);
      throw this.started;
    }
  }

  /** Counts a hit, and gives the hits of this window. */
  async increment(key: string): Promise<Hits> {
    const decision = await this.limiter.consume(subjectOf(key));
    // Only limits that the subject was given under this name refuse. The count stops there,
    // perhaps under the package's limit.
    return decision.allowed ? toHits(decision) : { ...toHits(decision), totalHits: MAX_QUOTA };
  }

  /** The hits of this window, if there are any. */
  async get(key: string): Promise<Hits | undefined> {
    const hits = toHits(await this.limiter.peek(subjectOf(key)));
    return hits.totalHits > 0 ? hits : undefined;
  }

  /** Takes a hit back. */
  async decrement(key: string): Promise<void> {
    // It is called after the reply, when an outage has nobody left to tell. The hit then stands.
    await this.limiter.refund(subjectOf(key)).catch((error) => isRedisOutage(error) || Promise.reject(error));
  }

  /** Forgets one key's hits. */
  async resetKey(key: string): Promise<void> {
    await this.limiter.reset(subjectOf(key));
  }

  /** Forgets every key's hits. It scans the whole server. */
  async resetAll(): Promise<void> {
    await this.limiter.resetAll();
  }

  private get limiter(): Limiter {
    if (this.started instanceof Error) throw this.started;
    if (this.started) return this.started;
    throw new CorralError(
      "INVALID_SETTING",
      "pass the RateLimitStore to express-rate-limit before using it.",
    );
  }
}

/** Key generators written in JavaScript often give a numeric id. */
function subjectOf(key: string): string {
  return toSubject(String(key));
}

function toHits({ limit, remaining, resetMs }: { limit: number; remaining: number; resetMs: number }): Hits {
  return { totalHits: limit - remaining, resetTime: new Date(Date.now() + resetMs) };
}
