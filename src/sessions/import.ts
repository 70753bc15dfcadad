import type { ModuleContext } from "../redis/context.js";
import { scanKeys, startingWith } from "../redis/scan.js";
import { DAY_MS, warnOfUnknownOptions, YEAR_MS } from "../support/checks.js";
import { hasCode, invalidInput } from "../support/errors.js";
import { MAX_JSON_BYTES } from "../support/json.js";
import { codecFor, jsonCodec, type SessionSerializer } from "./codec.js";
import { idOf, rootOfStorePrefix } from "./keys.js";
import { type Properties, userIdIn } from "./properties.js";
import { parseOwn } from "./record.js";
import { isKnown, readStock } from "./scripts.js";
import { checkSettings, DEFAULT_MAX_BYTES, type Settings } from "./settings.js";
import { SessionStorage } from "./storage.js";

export interface SessionImportOptions {
  /** The stock store's `prefix`. Default `sess:`. */
  prefix?: string;
  /**
   * The `prefix` of the `SessionStore` that takes over. By default it is the same. Give the toolkit's
   * prefix to bring the sessions into `kit.sessions`, the routes and `new SessionStore({ kit })`.
   */
  targetPrefix?: string;
  /** Where the sessions hold the user's id. By default, the toolkit's setting. */
  userIdField?: string;
  /** The stock store's `serializer`, if it had one. */
  serializer?: SessionSerializer;
  /** The sessions' absolute life, from now. Default a year, and never less than the time they have left. */
  absoluteTtlMs?: number;
  /** Counts, and writes nothing. */
  dryRun?: boolean;
}

export interface SessionImportCounts {
  /** With those that an earlier run brought over without a user, and this one found the user of. */
  imported: number;
  /** Of the imported: those with a user id, which "log out everywhere" reaches. */
  withUser: number;
  /** Left alone: an earlier run brought them over, or they have just ended. */
  skipped: number;
  /** Strings under the prefix that are not sessions, have an unusable user id, or are over 1 MB. */
  invalid: number;
}

const OPTION_NAMES = [
  "prefix",
  "targetPrefix",
  "userIdField",
  "serializer",
  "absoluteTtlMs",
  "dryRun",
] satisfies (keyof SessionImportOptions)[];

/** Instances still on the stock store can renew an original, so the memory of it must last longer than it shows. */
const REMEMBER_EXTRA_MS = 30 * DAY_MS;

/** Leaves the originals as they are, so that instances on the stock store keep working. */
export async function importFromConnectRedis(
  { redis, onError }: Pick<ModuleContext, "redis" | "onError">,
  { userIdPath, ttlMs }: Settings,
  options: SessionImportOptions,
): Promise<SessionImportCounts> {
  warnOfUnknownOptions("importFromConnectRedis", options, OPTION_NAMES);
  const { prefix = "sess:", targetPrefix = prefix, serializer = JSON, dryRun = false } = options;
  const { userIdField = userIdPath.join("."), absoluteTtlMs = YEAR_MS } = options;
  if (typeof prefix !== "string" || typeof targetPrefix !== "string")
    throw invalidInput("prefix", "must be text");
  // No cap and the largest size: switching logs nobody out.
  const settings = checkSettings({ userIdField, absoluteTtlMs, maxBytes: MAX_JSON_BYTES });
  const storage = new SessionStorage(redis, rootOfStorePrefix(targetPrefix), settings, onError);
  const codec = codecFor(serializer);
  const counts: SessionImportCounts = { imported: 0, withUser: 0, skipped: 0, invalid: 0 };

  async function understand(text: string) {
    const session = (await serializer.parse(text)) as Properties;
    const { originalMaxAge } = session.cookie as { originalMaxAge?: unknown };
    const cookieMs = typeof originalMaxAge === "number" ? Math.ceil(originalMaxAge) : ttlMs;
    return { changes: codec.encode(session), userId: userIdIn(session, settings), cookieMs };
  }

  /** Mends a run that had the wrong `userIdField`, whose sessions "log out everywhere" would miss. */
  async function attachUser(id: string): Promise<boolean> {
    const record = await storage.read(id);
    if (!record || parseOwn(record.own).userId !== null) return false;
    const readUser = async () => userIdIn(await codec.decode(record.json), settings);
    const userId = await readUser().catch(() => null);
    if (!userId || dryRun) return userId !== null;
    const [name] = settings.userIdPath;
    const userSource = { name, json: jsonCodec.encode(JSON.parse(record.json)).get(name) ?? "" };
    return (await storage.write(id, { mode: "update", changes: new Map(), userId, userSource })) !== null;
  }

  async function bringOver(key: string): Promise<"imported" | "skipped" | "invalid"> {
    const [text, leftMs] = await redis.runBatched(readStock, [key], [], { cost: DEFAULT_MAX_BYTES });
    if (text === null || leftMs === 0) return "skipped";
    const session = await understand(text).catch(() => undefined);
    if (!session) return "invalid";

    const token = key.slice(prefix.length);
    const id = idOf(token);
    const unlessEndless = (ms: number) => (leftMs < 0 ? 0 : ms);
    const rememberMs = unlessEndless(leftMs + REMEMBER_EXTRA_MS);
    const keys = [storage.keys.session(id), storage.keys.imported(id)];
    if (await redis.runBatched(isKnown, keys, dryRun ? [] : [rememberMs])) {
      if (!session.userId || !(await attachUser(id))) return "skipped";
    } else if (!dryRun) {
      const stored = await storage.write(id, {
        mode: "import",
        changes: session.changes,
        userId: session.userId,
        idleMs: unlessEndless(Math.max(leftMs, Math.min(session.cookieMs, YEAR_MS))),
        start: { token, absoluteMs: unlessEndless(Math.max(leftMs, absoluteTtlMs)) },
        imported: { remainingMs: unlessEndless(leftMs), rememberMs },
      });
      if (!stored) return "skipped";
    }
    if (session.userId) counts.withUser++;
    return "imported";
  }

  const unlessTooLarge = (error: unknown) =>
    hasCode(error, "TOO_LARGE") ? ("invalid" as const) : Promise.reject(error);
  for await (const keys of scanKeys(redis, startingWith(prefix), "string", 500)) {
    const originals = keys.filter((key) => !key.startsWith(storage.keys.root));
    const outcomes = await Promise.all(originals.map((key) => bringOver(key).catch(unlessTooLarge)));
    for (const outcome of outcomes) counts[outcome]++;
  }
  return counts;
}
