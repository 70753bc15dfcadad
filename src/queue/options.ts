// Checks what users give for a job. `path` leads a field's name in an error, as in "items.3.".
import { checkChoice, checkInteger, checkName, checkOptionNames } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { toJson } from "../support/json.js";
import { warnOnce } from "../support/warnings.js";
import { type AddJobOptions, BACKOFFS, type JobOptions, type JobRateLimit } from "./job.js";
import { RANGES } from "./limits.js";
import type { Timing } from "./store/add.js";
import type { StoredOptions } from "./store/record.js";

export const JOB_OPTIONS = [
  "name",
  "group",
  "priority",
  "maxAttempts",
  "backoff",
  "backoffMs",
  "maxBackoffMs",
  "timeoutMs",
];
export const START_OPTIONS = ["delayMs", "runAt"];
export const ADD_OPTIONS = [
  ...JOB_OPTIONS,
  ...START_OPTIONS,
  "key",
  "debounceMs",
  "maxDebounceMs",
  "idempotencyKey",
];

const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/;
const LATEST_RUN_AT = Date.UTC(2200, 0);

export function checkRange(name: keyof typeof RANGES, value: unknown, path = ""): number {
  return checkInteger(path + name, value, RANGES[name][0], RANGES[name][1]);
}

/** `value` if it is within the option's range, and `fallback` if it was left out. */
export function option<Fallback>(name: keyof typeof RANGES, value: unknown, fallback: Fallback, path = "") {
  return value === undefined ? fallback : checkRange(name, value, path);
}

export function checkRateLimit(field: string, rate: JobRateLimit): JobRateLimit {
  if (typeof rate !== "object") throw invalidInput(field, "must be {limit, windowMs} or null");
  const path = `${field}.`;
  checkOptionNames(rate, ["limit", "windowMs"], path);
  return {
    limit: checkRange("limit", rate.limit, path),
    windowMs: checkRange("windowMs", rate.windowMs, path),
  };
}

/** Gives `defaults` itself if nothing differs, which is the quick way through `encodeRecord`. */
export function checkOptions(given: JobOptions & { key?: string }, defaults: StoredOptions, path = "") {
  const { name, group, key, priority, maxAttempts, backoff, backoffMs, maxBackoffMs, timeoutMs } = given;
  let options = defaults;
  const set = <Name extends keyof StoredOptions>(field: Name, value: StoredOptions[Name]) => {
    if (options === defaults) options = { ...defaults };
    options[field] = value;
  };
  // A reply shows these as null, and what a reply holds may be sent back.
  if (name !== undefined) set("name", name === null ? undefined : checkName(`${path}name`, name));
  if (group !== undefined) set("group", group === null ? undefined : checkName(`${path}group`, group));
  if (key !== undefined) set("key", key === null ? undefined : checkName(`${path}key`, key));
  if (timeoutMs !== undefined) set("timeoutMs", option("timeoutMs", timeoutMs ?? undefined, null, path));
  if (maxBackoffMs !== undefined) {
    set("maxBackoffMs", option("maxBackoffMs", maxBackoffMs ?? undefined, undefined, path));
  }
  if (priority !== undefined) set("priority", checkRange("priority", priority, path));
  if (maxAttempts !== undefined) set("maxAttempts", checkRange("maxAttempts", maxAttempts, path));
  if (backoffMs !== undefined) set("backoffMs", checkRange("backoffMs", backoffMs, path));
  if (backoff !== undefined) {
    set("backoff", checkChoice(`${path}backoff`, backoff, BACKOFFS) === "fixed" ? "fixed" : undefined);
  }
  return options;
}

export function checkTiming(given: AddJobOptions, path = ""): Timing {
  const { delayMs, runAt, debounceMs, maxDebounceMs } = given;
  if (debounceMs === undefined) {
    if (maxDebounceMs !== undefined) throw invalidInput(`${path}maxDebounceMs`, "needs debounceMs");
    if (runAt === undefined || runAt === null) return { delayMs: option("delayMs", delayMs, 0, path) };
    if (delayMs !== undefined) throw invalidInput(`${path}runAt`, "cannot be given with delayMs");
    return { runAt: checkInstant(`${path}runAt`, runAt) };
  }
  if (!given.key) throw invalidInput(`${path}debounceMs`, "needs a key");
  if (delayMs !== undefined || (runAt !== undefined && runAt !== null)) {
    throw invalidInput(`${path}debounceMs`, "cannot be given with delayMs or runAt");
  }
  return {
    debounceMs: checkRange("debounceMs", debounceMs, path),
    maxDebounceMs: option("maxDebounceMs", maxDebounceMs, undefined, path),
  };
}

function checkInstant(field: string, time: unknown): number {
  const ms = typeof time === "string" ? parseInstant(time) : time instanceof Date ? time.getTime() : time;
  if (typeof ms === "number" && Number.isFinite(ms) && ms < LATEST_RUN_AT) return Math.max(Math.ceil(ms), 0);
  throw invalidInput(
    field,
    "must be a time before the year 2200, with its zone, such as 2026-01-01T09:00:00Z",
  );
}

function parseInstant(text: string): number {
  // Date.parse reads 30 February as a day in March.
  const isRealDay = new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10));
  return INSTANT.test(text) && isRealDay ? Date.parse(text) : Number.NaN;
}

export function dataToJson(data: unknown, path = ""): string {
  const json = toJson(`${path}data`, data);
  const lost = (json.includes("{}") || json.includes("null")) && lostInJson(data);
  if (lost) warnOnce("LOSSY_JOB_DATA", `A job's data holds ${lost}. Convert it before you add the job.`);
  return json;
}

function lostInJson(value: unknown): string | undefined {
  if (typeof value === "number" && !Number.isFinite(value)) return `${value}, which JSON writes as null`;
  if (typeof value !== "object" || value === null || "toJSON" in value) return undefined;
  if (value instanceof Map || value instanceof Set)
    return `a ${value.constructor.name}, which JSON writes as {}`;
  for (const member of Object.values(value)) {
    const lost = lostInJson(member);
    if (lost) return lost;
  }
  return undefined;
}
