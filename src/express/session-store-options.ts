import type { SessionData } from "express-session";
import type { Toolkit } from "../index.js";
import type { RedisTarget } from "../redis/client.js";
import { Connection } from "../redis/connection.js";
import { type SessionSerializer, type SessionSettings, Sessions } from "../sessions/index.js";
import { rootOfStorePrefix } from "../sessions/keys.js";
import { checkSettings } from "../sessions/settings.js";
import { DAY_MS, warnOfUnknownOptions, YEAR_MS } from "../support/checks.js";
import { CorralError, type ErrorListener } from "../support/errors.js";
import { warnOfErrors } from "../support/warnings.js";
import { endTogether, isNodeRedis, type NodeRedisClient, targetOf } from "./node-redis.js";

/** What `new SessionStore` takes. Give `client` or `kit`. */
export interface SessionStoreOptions extends Omit<SessionSettings, "ttlMs"> {
  /**
   * A URL, a node-redis or ioredis client, or ioredis options. The store opens a connection of its own that
   * fails fast, and that ends when the given client does.
   */
  client?: RedisTarget | NodeRedisClient;
  /** In place of `client`: share a toolkit's connection, prefix, session settings and sessions. */
  kit?: Toolkit;
  /** Starts every key. Default `sess:`. A toolkit whose prefix is `sess` then has the same sessions. */
  prefix?: string;
  /** The idle life in seconds, for a cookie without an expiry. Default a day. A function decides for every cookie. */
  ttl?: number | ((session: SessionData) => number);
  /** Sessions never expire. */
  disableTTL?: boolean;
  /** Only a change renews a session. */
  disableTouch?: boolean;
  /** SCAN's COUNT in `all`, `ids`, `length` and `clear`. Default 100. */
  scanCount?: number;
  /** In place of JSON. It is called for each top-level property. */
  serializer?: SessionSerializer;
  /** How long Redis may stay silent before it counts as away. Default 750. */
  timeoutMs?: number;
  /** Receives the errors of clean-up work, which fails no request. By default they are process warnings. */
  onError?: ErrorListener;
}

const SET_ON_THE_KIT = [
  "client",
  "prefix",
  "absoluteTtlMs",
  "userIdField",
  "maxPerUser",
  "maxBytes",
  "timeoutMs",
  "onError",
] as const;

const OPTION_NAMES = [
  ...SET_ON_THE_KIT,
  "kit",
  "ttl",
  "disableTTL",
  "disableTouch",
  "scanCount",
  "serializer",
] satisfies (keyof SessionStoreOptions)[];

/** The sessions that a store works on, and how to close what was opened for them. */
export function openSessions(options: SessionStoreOptions = {}): {
  sessions: Sessions;
  close(): Promise<void>;
} {
  warnOfUnknownOptions("SessionStore", options, OPTION_NAMES);
  const { kit, client, prefix, timeoutMs, onError = warnOfErrors() } = options;
  if (kit) {
    const misplaced = SET_ON_THE_KIT.find((name) => options[name] !== undefined);
    if (!misplaced) return { sessions: kit.sessions, close: async () => undefined };
    throw new CorralError(
      "INVALID_SETTING",
      `with kit, SessionStore takes ${misplaced} from the toolkit. Leave it out.`,
    );
  }
  if (!client) {
    throw new CorralError(
      "INVALID_SETTING",
      "SessionStore needs an ioredis client, a node-redis client or a URL as client, or a kit.",
    );
  }
  const { userIdField, maxPerUser, maxBytes } = options;
  // connect-redis has no absolute life, so an app that switches gets the longest.
  const absoluteTtlMs = options.absoluteTtlMs ?? YEAR_MS;
  const settings = { ttlMs: DAY_MS, absoluteTtlMs, userIdField, maxPerUser, maxBytes };
  const keyRoot = rootOfStorePrefix(prefix ?? "sess:");
  // Before connecting: a bad option must not leave a socket that keeps the process alive.
  checkSettings(settings);
  const redis = new Connection(isNodeRedis(client) ? targetOf(client) : client, "state", timeoutMs);
  const stopFollowing = isNodeRedis(client) ? endTogether(client, redis) : undefined;
  return {
    sessions: new Sessions({ redis, keyRoot, onError }, settings),
    close() {
      stopFollowing?.();
      return redis.close();
    },
  };
}
