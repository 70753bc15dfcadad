import {
  checkInteger,
  DAY_MS,
  MAX_ITEMS,
  MINUTE_MS,
  warnOfUnknownOptions,
  YEAR_MS,
} from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { MAX_JSON_BYTES } from "../support/json.js";

export interface SessionSettings {
  /** A session ends after this long without use. Default 30 minutes, at most a year. */
  ttlMs?: number;
  /** A session ends this long after it began, however much it is used. Default 30 days, at most a year. */
  absoluteTtlMs?: number;
  /** Where `req.session` holds the user's id, with dots for nesting: `passport.user`. Default `userId`. */
  userIdField?: string;
  /** Signing in ends the user's oldest sessions beyond this many, at most 1,000. By default there is no cap. */
  maxPerUser?: number;
  /** The most that one session holds, as JSON. Default 65,536, at most 1 MB. */
  maxBytes?: number;
}

export interface Settings {
  ttlMs: number;
  absoluteTtlMs: number;
  userIdPath: [string, ...string[]];
  maxPerUser: number | undefined;
  maxBytes: number;
}

export const DEFAULT_MAX_BYTES = 64 * 1024;

const SETTING_NAMES = [
  "ttlMs",
  "absoluteTtlMs",
  "userIdField",
  "maxPerUser",
  "maxBytes",
] satisfies (keyof SessionSettings)[];

export function checkLife(field: string, ms: unknown): number {
  return checkInteger(field, ms, 1, YEAR_MS);
}

export function checkSettings(settings: SessionSettings): Settings {
  warnOfUnknownOptions("createToolkit's sessions", settings, SETTING_NAMES);
  const { ttlMs = 30 * MINUTE_MS, absoluteTtlMs = 30 * DAY_MS, userIdField = "userId" } = settings;
  const { maxPerUser, maxBytes = DEFAULT_MAX_BYTES } = settings;
  if (typeof userIdField !== "string" || !/^(?!cookie(\.|$))[^.]+(\.[^.]+)*$/.test(userIdField)) {
    throw invalidInput("userIdField", "must name a property of the session, such as userId or passport.user");
  }
  return {
    ttlMs: checkLife("ttlMs", ttlMs),
    absoluteTtlMs: checkLife("absoluteTtlMs", absoluteTtlMs),
    userIdPath: userIdField.split(".") as Settings["userIdPath"],
    maxPerUser: maxPerUser === undefined ? undefined : checkInteger("maxPerUser", maxPerUser, 1, MAX_ITEMS),
    maxBytes: checkInteger("maxBytes", maxBytes, 1024, MAX_JSON_BYTES),
  };
}
