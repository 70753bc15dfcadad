import { resolve } from "node:path";
import { MAX_QUEUES_READ } from "../src/metrics/queues.js";
import { parseRedisUrl } from "../src/redis/address.js";
import { checkPrefix } from "../src/redis/keyspace.js";
import { DAY_MS, MINUTE_MS, YEAR_MS } from "../src/support/checks.js";
import { CorralError } from "../src/support/errors.js";

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

export interface Settings {
  host: string;
  port: number;
  /** Each of these three is undefined for an embedded store. */
  redisUrl: string | undefined;
  cacheRedisUrl: string | undefined;
  databaseUrl: string | undefined;
  /** Each of these two is undefined for the library's default. */
  redisTimeoutMs: number | undefined;
  databaseTimeoutMs: number | undefined;
  dataDir: string;
  prefix: string;
  apiKeys: string | undefined;
  sessionSecrets: string[] | undefined;
  rateLimit: { limit: number; windowMs: number };
  catalog: { ttlMs: number; jitterMs: number; refreshAheadMs: number; budgetBytes: number | undefined };
  orders: { cancelWindowMs: number | undefined };
  trustProxy: boolean | number | string;
  corsOrigins: string[];
  cookie: { sameSite: "lax" | "strict" | "none" | undefined; domain: string | undefined };
  hsts: boolean | string;
  sessionFields: string[] | undefined;
  catalogPublic: boolean;
  metricsMaxQueues: number | undefined;
  keepAliveMs: number;
  shutdownDelayMs: number;
  logLevel: string;
}

/** Reads the environment. An empty variable counts as unset, and a bad one is named in the error. */
export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const read = <Value>(name: string, parse: (text: string) => Value): Value | undefined => {
    const text = env[name]?.trim();
    try {
      return text ? parse(text) : undefined;
    } catch (error) {
      throw badSetting(name, error instanceof CorralError ? error.detail : (error as Error).message);
    }
  };
  const redisUrl = read("REDIS_URL", checkedBy(parseRedisUrl));
  const ttlMs = read("CATALOG_TTL_MS", wholeNumber(1, DAY_MS)) ?? 60_000;
  return {
    host: read("HOST", String) ?? "127.0.0.1",
    port: read("PORT", wholeNumber(0, 65_535)) ?? 3000,
    redisUrl,
    cacheRedisUrl: read("CACHE_REDIS_URL", checkedBy(parseRedisUrl)) ?? redisUrl,
    databaseUrl: read("DATABASE_URL", postgresUrl),
    redisTimeoutMs: read("REDIS_TIMEOUT_MS", wholeNumber(1, MINUTE_MS)),
    databaseTimeoutMs: read("DATABASE_TIMEOUT_MS", wholeNumber(1, MINUTE_MS)),
    dataDir: resolve(read("DATA_DIR", String) ?? ".corral"),
    prefix:
      read(
        "KEY_PREFIX",
        checkedBy((prefix) => checkPrefix(prefix)),
      ) ?? "corral",
    apiKeys: read("API_KEYS", String),
    sessionSecrets: read("SESSION_SECRET", list),
    rateLimit: {
      limit: read("RATE_LIMIT_MAX", wholeNumber(1, 1_000_000_000)) ?? 600,
      windowMs: read("RATE_LIMIT_WINDOW_MS", wholeNumber(1, DAY_MS)) ?? 60_000,
    },
    catalog: {
      ttlMs,
      budgetBytes: read("CATALOG_BUDGET_BYTES", wholeNumber(0, Number.MAX_SAFE_INTEGER)),
      jitterMs: read("CATALOG_JITTER_MS", wholeNumber(0, DAY_MS)) ?? 10_000,
      refreshAheadMs:
        read("CATALOG_REFRESH_AHEAD_MS", wholeNumber(0, ttlMs - 1)) ?? Math.min(5_000, Math.floor(ttlMs / 2)),
    },
    orders: { cancelWindowMs: read("ORDER_CANCEL_WINDOW_MS", wholeNumber(0, YEAR_MS)) },
    trustProxy: read("TRUST_PROXY", proxyTrust) ?? false,
    corsOrigins: read("CORS_ORIGINS", list) ?? [],
    cookie: {
      sameSite: read("COOKIE_SAME_SITE", oneOf(["lax", "strict", "none"] as const)),
      domain: read("COOKIE_DOMAIN", String),
    },
    hsts: read("HSTS", (text) => flagIn(text) ?? text) ?? true,
    sessionFields: read("SESSION_FIELDS", list),
    catalogPublic: read("CATALOG_PUBLIC", flag) ?? true,
    metricsMaxQueues: read("METRICS_MAX_QUEUES", wholeNumber(0, MAX_QUEUES_READ)),
    // Longer than a load balancer's usual 60 s, or it sends requests into connections that are closing.
    keepAliveMs: read("KEEP_ALIVE_MS", wholeNumber(1, DAY_MS)) ?? 65_000,
    shutdownDelayMs: read("SHUTDOWN_DELAY_MS", wholeNumber(0, 10 * MINUTE_MS)) ?? 0,
    logLevel: read("LOG_LEVEL", oneOf(LOG_LEVELS)) ?? "info",
  };
}

export function badSetting(name: string, reason: string): CorralError {
  return new CorralError("INVALID_SETTING", `${name}: ${reason}`);
}

function checkedBy(check: (text: string) => unknown): (text: string) => string {
  return (text) => {
    check(text);
    return text;
  };
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new Error(`"${text}" is not a whole number from ${min} to ${max}.`);
  };
}

function list(text: string): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new Error("the list has an empty item.");
  return items;
}

function postgresUrl(text: string): string {
  if (!/^postgres(ql)?:\/\//.test(text)) throw new Error("it must start with postgres://.");
  // pg also takes a user with no host, for a socket named in the query.
  if (!URL.canParse(text.replace("@/", "@host/")))
    throw new Error("it is not a valid URL. Percent-encode any # / or ? in the password.");
  return text;
}

/** On or off, a number of hops, or else a list of addresses, which Express checks. */
function proxyTrust(text: string): boolean | number | string {
  return flagIn(text) ?? (/^\d+$/.test(text) ? Number(text) : text);
}

function flagIn(text: string): boolean | undefined {
  if (/^(true|on)$/i.test(text)) return true;
  return /^(false|off)$/i.test(text) ? false : undefined;
}

function flag(text: string): boolean {
  const value = flagIn(text);
  if (value === undefined) throw new Error("it must be true or false.");
  return value;
}

function oneOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = text.toLowerCase() as Choice;
    if (!choices.includes(choice)) throw new Error(`it must be one of ${choices.join(", ")}.`);
    return choice;
  };
}
