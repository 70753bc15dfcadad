import { checkList, checkName, SECOND_MS } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { checkLife, type Settings } from "./settings.js";
import type { StoredSession } from "./storage.js";

/** The top-level properties of a session, as express-session sees them in `req.session`. */
export type Properties = Record<string, unknown>;

/** A user's id as an app holds it in `req.session`. It is listed as text. */
export type UserId = string | number | { toJSON(): string | number };

export interface Session {
  /** Names the session to a backend. It is not the secret in the cookie, and cannot be made into it. */
  id: string;
  /** Null only for a session of an express-session app that nobody has signed in to. */
  userId: string | null;
  /** Written by the backend. The user may read it. */
  data: Record<string, unknown>;
  /** The user may write it too, so never trust it. */
  userData: Record<string, unknown>;
  /** The notification channels that a backend has granted it, beside the user's own. */
  channels: string[];
  /** When it began, as ISO 8601 text. */
  createdAt: string;
  /** When it ends unless it is used again. Null only under connect-redis's `disableTTL`. */
  expiresAt: string | null;
}

/** Whose a session is, and what it may listen to. */
export interface SessionHolder {
  /** Null only for a session of an express-session app that nobody has signed in to. */
  userId: string | null;
  /** The channels that it was granted. Absent if there are none. */
  channels?: string[];
}

export interface SessionChanges {
  /** Top-level fields to set. Null removes one. */
  data?: Record<string, unknown>;
  /** The same, for the fields that the user may write too. */
  userData?: Record<string, unknown>;
  /** Replaces the granted channels, at most 100. An empty list or null withdraws them all. */
  channels?: readonly string[] | null;
}

export interface NewSession {
  /** The user who signs in. */
  userId: string;
  /** Fields that the user may read but not write, such as a role. */
  data?: Record<string, unknown>;
  /** Fields that the user may write too, such as a cart. */
  userData?: Record<string, unknown>;
  /** Notification channels that the user may read beside their own, such as a team's. At most 100. */
  channels?: readonly string[];
  /** This session's idle life, in place of the toolkit's. */
  ttlMs?: number;
  /** This session's absolute life, in place of the toolkit's. */
  absoluteTtlMs?: number;
}

export interface Life {
  ttlMs: number;
  absoluteTtlMs: number;
}

const OWN = "corral:";
const USER_DATA = `${OWN}userData:`;
/** Holds a field of `data` whose own name is taken: by the cookie, the user's id or one of these. */
const DISPLACED = `${OWN}data:`;
/** A `Life` that the session was given, which wins over the cookie's. */
export const LIFE = `${OWN}life`;
/** The granted channels, as a list. */
export const CHANNELS = `${OWN}channels`;
export const MAX_CHANNELS = 100;

function isTaken(name: string, { userIdPath }: Settings): boolean {
  return name === "cookie" || name === userIdPath[0] || name.startsWith(OWN);
}

/** The properties that hold these fields. */
export function propertiesFor(
  { data, userData, channels }: SessionChanges,
  settings: Settings,
): [string, unknown][] {
  return [
    ...fieldsOf("data", data).map(([name, value]): [string, unknown] => [
      // express-session drops a property that is named like a member of its own.
      isTaken(name, settings) || SESSION_MEMBERS.has(name) || name in Object.prototype
        ? DISPLACED + name
        : name,
      value,
    ]),
    ...fieldsOf("userData", userData).map(([name, value]): [string, unknown] => [USER_DATA + name, value]),
    ...(channels === undefined ? [] : [[CHANNELS, checkChannels(channels)] as [string, unknown]]),
  ];
}

/** Null for none, which takes no field. */
function checkChannels(channels: readonly string[] | null): string[] | null {
  const names = Array.from(checkList("channels", channels ?? [], MAX_CHANNELS), (name, index) =>
    checkName(`channels.${index}`, name),
  );
  return names.length > 0 ? [...new Set(names)] : null;
}

const SESSION_MEMBERS = new Set("id req touch resetMaxAge save reload destroy regenerate".split(" "));

function fieldsOf(field: string, fields: unknown = {}): [string, unknown][] {
  if (Object.prototype.toString.call(fields) !== "[object Object]")
    throw invalidInput(field, "must be an object");
  return Object.entries(fields as object).filter(([, value]) => value !== undefined);
}

/** The properties of a new session, all but its cookie. */
export function startingProperties(session: NewSession, settings: Settings): Properties & { [LIFE]: Life } {
  const userId = checkName("userId", session?.userId);
  const { ttlMs = settings.ttlMs, absoluteTtlMs = settings.absoluteTtlMs } = session;
  return {
    ...Object.fromEntries(
      propertiesFor(session, settings).filter(([name, value]) => name !== CHANNELS || value),
    ),
    ...(settings.userIdPath.reduceRight<unknown>((value, name) => ({ [name]: value }), userId) as object),
    [LIFE]: { ttlMs: checkLife("ttlMs", ttlMs), absoluteTtlMs: checkLife("absoluteTtlMs", absoluteTtlMs) },
  };
}

/** The cookie outlasts any renewal, so it is sent once. The extra second covers the rounding of Expires. */
export function cookieLifeMs({ absoluteTtlMs }: Life): number {
  return absoluteTtlMs + SECOND_MS;
}

export function userIdIn(properties: Properties, { userIdPath }: Settings): string | null {
  const found = userIdPath.reduce<unknown>((value, name) => (value as Properties)?.[name], properties);
  const value = asStored(found);
  if (!value && value !== 0) return null;
  const field = userIdPath.join(".");
  if (typeof value === "object") {
    throw invalidInput(
      `the session's ${field}`,
      `must be text or a number. Name the id inside it in userIdField, such as ${field}.id`,
    );
  }
  return checkUserId(value, `the session's ${field}`);
}

/** The text that a user's sessions are listed under. */
export function checkUserId(userId: unknown, field = "userId"): string {
  const value = asStored(userId);
  return checkName(field, Number.isFinite(value) ? String(value) : value);
}

/** As it will be read back: a database's own id type becomes its string. */
function asStored(value: unknown): unknown {
  return (value as { toJSON?(): unknown })?.toJSON?.() ?? value;
}

export function toSession(
  { id, json, userId, createdAt, expiresAt }: StoredSession,
  settings: Settings,
): Session {
  const stored: Properties = JSON.parse(json);
  const properties = Object.entries(stored);
  const under = (prefix: string) =>
    properties.flatMap(([name, value]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
    );
  return {
    id,
    userId,
    data: Object.fromEntries([
      ...properties.filter(([name]) => !isTaken(name, settings)),
      ...under(DISPLACED),
    ]),
    userData: Object.fromEntries(under(USER_DATA)),
    channels: Array.isArray(stored[CHANNELS]) ? stored[CHANNELS] : [],
    createdAt: new Date(createdAt).toISOString(),
    expiresAt: expiresAt < 0 ? null : new Date(expiresAt).toISOString(),
  };
}
