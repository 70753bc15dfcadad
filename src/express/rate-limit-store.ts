import type { Limiter, LimiterOptions, Toolkit } from "../index.js";
import { MAX_QUOTA } from "../rate-limit/definition.js";
import { CorralError, isRedisOutage } from "../support/errors.js";
import { toSubject } from "./rate-limit-subjects.js";

export interface RateLimitStoreOptions {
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
  private started: Limiter | undefined;

  constructor(private readonly options: RateLimitStoreOptions) {
    if (!options?.kit)
      throw new CorralError("INVALID_SETTING", "RateLimitStore needs kit, from createToolkit.");
    this.prefix = options.name ?? "express-rate-limit";
  }

  init({ windowMs }: { windowMs: number }): void {
    const { kit, onOutage = "refuse" } = this.options;
    this.started = kit.limiter(this.prefix, { limits: [{ limit: MAX_QUOTA, windowMs }], onOutage });
  }

  async increment(key: string): Promise<Hits> {
    const decision = await this.limiter.consume(subjectOf(key));
    // Only limits that the subject was given under this name refuse. The count stops there,
    // perhaps under the package's limit.
    return decision.allowed ? toHits(decision) : { ...toHits(decision), totalHits: MAX_QUOTA };
  }

  async get(key: string): Promise<Hits | undefined> {
    const hits = toHits(await this.limiter.peek(subjectOf(key)));
    return hits.totalHits > 0 ? hits : undefined;
  }

  async decrement(key: string): Promise<void> {
    // It is called after the reply, when an outage has nobody left to tell. The hit then stands.
    await this.limiter.refund(subjectOf(key)).catch((error) => isRedisOutage(error) || Promise.reject(error));
  }

  async resetKey(key: string): Promise<void> {
    await this.limiter.reset(subjectOf(key));
  }

  private get limiter(): Limiter {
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
