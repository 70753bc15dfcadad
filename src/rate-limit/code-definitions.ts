import { hash } from "node:crypto";
import { setTimeout } from "node:timers";
import type { ModuleContext } from "../redis/context.js";
import { script } from "../redis/script.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../support/checks.js";
import { hasCode, isRedisOutage } from "../support/errors.js";
import type { LimiterDefinition } from "./definition.js";
import { codeDefinitionsKey } from "./keys.js";

/** A program may make names without end. The most recently used are kept. */
const MAX_RECORDED = 1_000;
const KEEP_MS = 7 * DAY_MS;
/** How often a limiter in use is recorded again. */
export const RECORD_EVERY_MS = MINUTE_MS;
/** Records wait this long for each other, off the path of any request. */
const GATHER_MS = SECOND_MS;

/** The rules that a program gave to `kit.limiter(name, options)`. */
export interface CodeDefinition extends LimiterDefinition {
  /** Tells it from other rules under the same name, such as another plan's or an earlier deploy's. */
  variant: string;
  /** When a process last charged with it, to the minute. Null if that is not yet recorded. */
  lastUsedAt: string | null;
}

const record = script<string[], null>(`#!lua
  local definitions = KEYS[1]
  for _, definition in ipairs(ARGV) do redis.call('ZADD', definitions, now(), definition) end
  redis.call('ZREMRANGEBYSCORE', definitions, '-inf', now() - ${KEEP_MS})
  redis.call('ZREMRANGEBYRANK', definitions, 0, -${MAX_RECORDED + 1})
  redis.call('PEXPIRE', definitions, ${KEEP_MS})`);

/** A limiter's name and rules, as they are recorded. */
export function toRecord(name: string, definition: LimiterDefinition): string {
  return JSON.stringify([name, definition]);
}

/**
 * Tells other processes, such as the service with its dashboard, which limiters are defined in code.
 * No decision depends on it.
 * @internal
 */
export class CodeDefinitions {
  private readonly key: string;
  private due = new Set<string>();

  constructor(private readonly context: ModuleContext) {
    this.key = codeDefinitionsKey(context.keyRoot);
  }

  noteUse(limiter: string): void {
    if (this.due.size === 0) setTimeout(() => this.send(), GATHER_MS).unref();
    if (this.due.size < MAX_RECORDED) this.due.add(limiter);
  }

  /** By name: first those of `definedHere`, then the most recently used. */
  async read(definedHere: string[]): Promise<Map<string, CodeDefinition[]>> {
    const reply = await this.context.redis.command<string[]>("ZREVRANGE", this.key, 0, -1, "WITHSCORES");
    const usedAt = new Map<string, number | null>(definedHere.map((limiter) => [limiter, null]));
    for (let at = 0; at < reply.length; at += 2) usedAt.set(reply[at] as string, Number(reply[at + 1]));
    const byName = new Map<string, CodeDefinition[]>();
    for (const [limiter, time] of usedAt) {
      const [name, definition]: [string, LimiterDefinition] = JSON.parse(limiter);
      const variant = hash("sha256", limiter, "hex").slice(0, 12);
      const lastUsedAt = time === null ? null : new Date(time).toISOString();
      if (!byName.has(name)) byName.set(name, []);
      byName.get(name)?.push({ variant, ...definition, lastUsedAt });
    }
    return byName;
  }

  private send(): void {
    const { redis, onError } = this.context;
    const limiters = [...this.due];
    this.due = new Set();
    // A limiter that stays in use is recorded again, so an outage needs no report.
    redis.run(record, [this.key], limiters).catch((error) => {
      if (!isRedisOutage(error) && !hasCode(error, "CLOSED")) onError(error);
    });
  }
}
