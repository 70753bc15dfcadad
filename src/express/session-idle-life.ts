import type { SessionData } from "express-session";
import { LIFE, type Life, type Properties } from "../sessions/properties.js";
import type { IdleLife } from "../sessions/storage.js";
import { SECOND_MS, YEAR_MS } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { isLifeUnchanged, lifeOfNewCookie } from "./session-cookie.js";
import { type Snapshot, Snapshots } from "./session-snapshot.js";

type Ttl = number | ((session: SessionData) => number);

/** The life that `sessions.create` gave it, which wins over the cookie's. */
export function lifeOf(session: SessionData): Life | undefined {
  return (session as unknown as Properties)?.[LIFE] as Life | undefined;
}

/**
 * The idle life that a save or a touch asks for: as connect-redis chooses it, but to the millisecond.
 * Null if the session is over.
 */
export function idleLifeOf(session: SessionData, snapshot: Snapshot, ttl: Ttl): IdleLife | null {
  const { cookie } = session ?? {};
  // A shallow copy of a loaded session has no snapshot, but its cookie has.
  const loaded = snapshot.cookie ?? Snapshots.get(cookie)?.cookie;
  const isAsLoaded = typeof ttl !== "function" && cookie && loaded && isLifeUnchanged(cookie, loaded);
  const ms = lifeOf(session)?.ttlMs ?? wantedMs(session, ttl, isAsLoaded ? loaded.originalMaxAge : null);
  if (Number.isNaN(ms)) throw invalidInput("ttl", "must be a number of seconds, and cookie.expires a date");
  if (ms <= 0) return null;
  const idleMs = Math.min(Math.ceil(ms), YEAR_MS);
  if (!isAsLoaded) return { idleMs };
  return idleMs === snapshot.idleMs ? {} : { idleMs, loadedIdleMs: snapshot.idleMs };
}

function wantedMs(session: SessionData, ttl: Ttl, loadedMaxAge: number | null | undefined): number {
  if (typeof ttl === "function") return ttl(session) * SECOND_MS;
  if (!session?.cookie?.expires) return ttl * SECOND_MS;
  return loadedMaxAge || lifeOfNewCookie(session.cookie);
}
