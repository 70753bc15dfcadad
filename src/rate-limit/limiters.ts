import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ModuleContext } from "../redis/context.js";
import { NameIndex } from "../redis/name-index.js";
import { checkName } from "../support/checks.js";
import type { Page, PageOptions } from "../support/page.js";
import {
  checkDefinition,
  GENERATION_LENGTH,
  type LimiterDefinition,
  type LimiterOptions,
  parseStored,
} from "./definition.js";
import { DEFINITION_FIELD, limiterKey, namesKey } from "./keys.js";
import { Limiter } from "./limiter.js";
import { Plans } from "./plans.js";
import { storeDefinition } from "./scripts.js";
import { DecisionCounts, type LimiterStats } from "./stats.js";

/** A limiter that is forgotten learns its rules from Redis again. */
const MAX_LIMITERS_KNOWN = 5_000;

export interface StoredLimiter extends LimiterDefinition {
  name: string;
}

/** Hands out limiters, and keeps the definitions that are stored in Redis. */
export class Limiters {
  private readonly names: NameIndex;
  private readonly counts = new DecisionCounts();
  private readonly known = new LRUCache<string, { limiter: Limiter; plans: Plans }>({
    max: MAX_LIMITERS_KNOWN,
  });

  constructor(private readonly context: ModuleContext) {
    this.names = new NameIndex(context.redis, namesKey(context.keyRoot));
  }

  /** A limiter that follows `options`, or without them the stored definition. It does not call Redis. */
  get(name: string, options?: LimiterOptions): Limiter {
    return this.entry(name, options === undefined ? undefined : checkDefinition(options)).limiter;
  }

  /** Stores or replaces a definition. It holds from the next request on any instance. */
  async define(name: string, options: LimiterOptions): Promise<{ created: boolean; limiter: StoredLimiter }> {
    const definition = checkDefinition(options);
    const { plans } = this.entry(name);
    const generation = randomBytes(GENERATION_LENGTH).toString("base64url").slice(0, GENERATION_LENGTH);
    const [created, stored] = await this.context.redis.run(
      storeDefinition,
      [plans.key],
      [generation, JSON.stringify(definition)],
    );
    plans.learnDefinition(stored);
    await this.names.add(name);
    return { created: created === 1, limiter: { name, ...definition } };
  }

  /** The stored definition, or null. */
  async describe(name: string): Promise<StoredLimiter | null> {
    const { plans } = this.entry(name);
    const stored =
      (await this.context.redis.command<string | null>("HGET", plans.key, DEFINITION_FIELD)) ?? "";
    plans.learnDefinition(stored);
    const definition = parseStored(stored);
    return definition ? { name, ...definition } : null;
  }

  /** Removes the stored definition and every subject's own limits. The counts are left to expire, unused. */
  async delete(name: string): Promise<void> {
    await this.context.redis.command("UNLINK", this.entry(name).plans.key);
    await this.names.remove(name);
    // A unlinks; B defines the limiter again and lists it; A takes it off the list.
    if (await this.describe(name)) await this.names.add(name);
  }

  /** The stored limiters, by name. */
  async list(options?: PageOptions): Promise<Page<StoredLimiter>> {
    const { items, next } = await this.names.list(options);
    const limiters = await Promise.all(items.map((name) => this.describe(name)));
    return { items: limiters.filter((limiter) => limiter !== null), next };
  }

  /** How many requests each limiter has admitted and refused in this process. It does not call Redis. */
  stats(): LimiterStats[] {
    return this.counts.all();
  }

  /** Calls with the same arguments share a batch, the rules learnt, and the count kept in an outage. */
  private entry(name: string, inCode?: LimiterDefinition) {
    const key = limiterKey(this.context.keyRoot, checkName("name", name), inCode !== undefined);
    const id = inCode ? key + JSON.stringify(inCode) : key;
    let entry = this.known.get(id);
    if (!entry) {
      const plans = new Plans(key, inCode);
      entry = { plans, limiter: new Limiter(name, this.context, plans, this.counts) };
      this.known.set(id, entry);
    }
    return entry;
  }
}
