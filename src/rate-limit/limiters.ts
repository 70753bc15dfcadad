import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ModuleContext } from "../redis/context.js";
import { NameIndex } from "../redis/name-index.js";
import { checkName, checkOptionNames, warnOfUnknownOptions } from "../support/checks.js";
import { CorralError } from "../support/errors.js";
import { decodeCursor, encodeCursor, type Page, type PageOptions, pageSize } from "../support/page.js";
import { type CodeDefinition, CodeDefinitions, RECORD_EVERY_MS, toRecord } from "./code-definitions.js";
import { notDefined, type Observer } from "./counters.js";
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

const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export interface StoredLimiter extends LimiterDefinition {
  /** The name that it is stored under. */
  name: string;
}

/** A name with all its rules. Those at the top are the stored ones, or else the first of `inCode`. */
export interface KnownLimiter extends StoredLimiter {
  /** Where the rules at the top come from. */
  source: "stored" | "code";
  /** The rules that programs give this name in code: this process's first, then the most recently used. */
  inCode: CodeDefinition[];
}

interface Entry {
  limiter: Limiter;
  plans: Plans;
  /** Set once this process's own code has defined it. */
  record?: string;
}

/** Hands out limiters, and keeps the definitions that are stored in Redis. */
export class Limiters {
  private readonly names: NameIndex;
  private readonly inCode: CodeDefinitions;
  private readonly counts = new DecisionCounts();
  private readonly known = new LRUCache<string, Entry>({ max: MAX_LIMITERS_KNOWN });

  /** @internal */
  constructor(private readonly context: ModuleContext) {
    this.names = new NameIndex(context.redis, namesKey(context.keyRoot));
    this.inCode = new CodeDefinitions(context);
  }

  /** A limiter that follows `options`, or without them the stored definition. It does not call Redis. */
  get(name: string, options?: LimiterOptions): Limiter {
    return options === undefined ? this.entry(name).limiter : this.getListedAs(name, options);
  }

  /** @internal For a caller that counts under `options`, and applies the limits of `listed` by itself. */
  getListedAs(name: string, options: LimiterOptions, listed?: LimiterOptions): Limiter {
    const definition = checkDefinition(options);
    const entry = this.entry(name, definition);
    entry.record ??= toRecord(name, listed ? checkDefinition(listed) : definition);
    return entry.limiter;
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
    warnOfUnknownOptions("limiters.list", options, ["limit", "cursor"]);
    const { items, next } = await this.names.list(options);
    const limiters = await Promise.all(items.map((name) => this.describe(name)));
    return { items: limiters.filter((limiter) => limiter !== null), next };
  }

  /** As `list`, with the limiters that any process has defined in code and used in the last 7 days. */
  async listAll(options: PageOptions = {}): Promise<Page<KnownLimiter>> {
    checkOptionNames(options, ["limit", "cursor"]);
    const limit = pageSize(options);
    const after = options.cursor === undefined ? "" : decodeCursor(options.cursor);
    const [stored, inCode] = await Promise.all([this.names.list(options), this.readInCode()]);
    const names = [...new Set([...stored.items, ...inCode.keys()])]
      .filter((name) => inByteOrder(name, after) > 0)
      .sort(inByteOrder);
    const page = names.slice(0, limit);
    const limiters = await Promise.all(page.map((name) => this.withAllRules(name, inCode)));
    const next = names.length > limit || stored.next ? encodeCursor(page.at(-1) as string) : null;
    return { items: limiters.filter((limiter) => limiter !== null), next };
  }

  /** As `describe`, with the rules that the name has in code. Null if it has none of either. */
  async describeAll(name: string): Promise<KnownLimiter | null> {
    return this.withAllRules(checkName("name", name), await this.readInCode());
  }

  /**
   * A limiter with the true rules of a name, to look at or block a subject from another process than the one
   * that defines it. They are those of `variant`, or else those at the top of `describeAll`.
   */
  async open(name: string, options: { variant?: string } = {}): Promise<Limiter> {
    checkOptionNames(options, ["variant"]);
    const { variant } = options;
    if (variant === undefined && (await this.describe(name))) return this.get(name);
    const variants = (await this.readInCode()).get(checkName("name", name));
    const chosen = variants?.find((each) => variant === undefined || each.variant === variant);
    if (chosen) return this.following(name, chosen);
    if (variant === undefined) throw notDefined(name);
    throw new CorralError("NOT_FOUND", `the limiter ${JSON.stringify(name)} has no such variant.`);
  }

  /** Resets a subject under all the rules of a name, stored and in code. */
  async reset(name: string, subject: string): Promise<void> {
    checkName("subject", subject);
    const known = await this.describeAll(name);
    if (known?.source === "stored") await this.get(name).reset(subject);
    await Promise.all(known?.inCode.map((each) => this.following(name, each).reset(subject)) ?? []);
  }

  /** How many requests each limiter has admitted and refused in this process. It does not call Redis. */
  stats(): LimiterStats[] {
    return this.counts.all();
  }

  private readInCode(): Promise<Map<string, CodeDefinition[]>> {
    return this.inCode.read([...this.known.values()].flatMap(({ record }) => record ?? []));
  }

  private async withAllRules(name: string, all: Map<string, CodeDefinition[]>): Promise<KnownLimiter | null> {
    const stored = await this.describe(name);
    const inCode = all.get(name) ?? [];
    if (stored) return { ...stored, source: "stored", inCode };
    return inCode[0] ? { name, ...rulesOf(inCode[0]), source: "code", inCode } : null;
  }

  /** Unlike `get`, this does not list the rules as this process's own. */
  private following(name: string, definition: CodeDefinition): Limiter {
    return this.entry(name, rulesOf(definition)).limiter;
  }

  /** Calls with the same arguments share a batch, the rules learnt, and the count kept in an outage. */
  private entry(name: string, inCode?: LimiterDefinition): Entry {
    const key = limiterKey(this.context.keyRoot, checkName("name", name), inCode !== undefined);
    const id = inCode ? name + JSON.stringify(inCode) + key : key;
    const known = this.known.get(id);
    if (known) return known;
    const plans = new Plans(key, inCode);
    const observer = this.observerOf(name, () => entry.record);
    const entry: Entry = { plans, limiter: new Limiter(name, this.context, plans, observer) };
    this.known.set(id, entry);
    return entry;
  }

  private observerOf(name: string, recordOf: () => string | undefined): Observer {
    let stats: LimiterStats | undefined;
    let recordAt = 0;
    return {
      decided: ({ allowed, fallback }) => {
        // Not sooner, or names that were only looked up would use up the labels.
        stats ??= this.counts.of(name);
        if (allowed) stats.allowed++;
        else stats.refused++;
        if (fallback) stats.fallback++;
      },
      usedAt: (time) => {
        const record = time >= recordAt && recordOf();
        if (!record) return;
        recordAt = time + RECORD_EVERY_MS;
        this.inCode.noteUse(record);
      },
    };
  }
}

function rulesOf({ variant, lastUsedAt, ...rules }: CodeDefinition): LimiterDefinition {
  return rules;
}
