import type { SessionData } from "express-session";
import type { Toolkit } from "../index.js";
import type { RedisTarget } from "../redis/client.js";
import { Connection } from "../redis/connection.js";
import { type SessionSerializer, type SessionSettings, Sessions } from "../sessions/index.js";
import { rootOfStorePrefix } from "../sessions/keys.js";
import { checkSettings } from "../sessions/settings.js";
import { DAY_MS, YEAR_MS } from "../support/checks.js";
import { CorralError, type ErrorListener } from "../support/errors.js";

export interface SessionStoreOptions extends Omit<SessionSettings, "ttlMs"> {
  /** An ioredis client. The store opens a copy of it that fails fast, and that ends when this one does. */
  client?: RedisTarget;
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
  /** Receives the errors of clean-up work, which fails no request. */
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

export function openSessions(options: SessionStoreOptions = {}): Sessions {
  const { kit, client, prefix, timeoutMs, onError = () => undefined } = options;
  if (kit) {
    const misplaced = SET_ON_THE_KIT.find((name) => options[name] !== undefined);
    if (!misplaced) return kit.sessions;
    throw new CorralError(
      "INVALID_SETTING",
      `with kit, SessionStore takes ${misplaced} from the toolkit. Leave it out.`,
    );
  }
  if (!client) throw new CorralError("INVALID_SETTING", "SessionStore needs an ioredis client, or a kit.");
  // connect-redis has no absolute life, so an app that switches gets the longest.
  const settings = { ...options, ttlMs: DAY_MS, absoluteTtlMs: options.absoluteTtlMs ?? YEAR_MS };
  const keyRoot = rootOfStorePrefix(prefix ?? "sess:");
  // Before connecting: a bad option must not leave a socket that keeps the process alive.
  checkSettings(settings);
  return new Sessions({ redis: new Connection(client, "state", timeoutMs), keyRoot, onError }, settings);
}
