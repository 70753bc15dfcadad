import { DEFAULT_CHECK_EVERY_MS } from "../redis/stream/index.js";
import {
  checkInteger,
  DAY_MS,
  HOUR_MS,
  SECOND_MS,
  warnOfUnknownOptions,
  YEAR_MS,
} from "../support/checks.js";
import { MAX_JSON_BYTES } from "../support/json.js";

/** The settings of `createToolkit({notifications})`. Give every instance the same. */
export interface NotificationSettings {
  /** Messages that a channel keeps. Default 1,000. */
  historyLength?: number;
  /** How long a message is kept. Default 7 days. */
  historyMs?: number;
  /** The longest that a subscription goes without asking Redis for a message it did not hear. Default 5,000. */
  checkEveryMs?: number;
  /** The time between an HTTP stream's heartbeats, which keep proxies from closing it. Default 15,000. */
  heartbeatMs?: number;
  /** An HTTP stream is cut off when this much waits for its client. Default 8 MB, and at least 4 MB. */
  maxUnsentBytes?: number;
  /** The HTTP streams that one signed-in user may hold on one instance. Default 100. */
  maxStreamsPerUser?: number;
}

const DEFAULTS: Required<NotificationSettings> = {
  historyLength: 1_000,
  historyMs: 7 * DAY_MS,
  checkEveryMs: DEFAULT_CHECK_EVERY_MS,
  heartbeatMs: 15 * SECOND_MS,
  maxUnsentBytes: 8 * MAX_JSON_BYTES,
  maxStreamsPerUser: 100,
};

export function resolveSettings(given: NotificationSettings): Required<NotificationSettings> {
  warnOfUnknownOptions("createToolkit's notifications", given, Object.keys(DEFAULTS));
  const setting = (name: keyof NotificationSettings, min: number, max: number) =>
    checkInteger(name, given[name] === undefined ? DEFAULTS[name] : given[name], min, max);
  return {
    historyLength: setting("historyLength", 1, 100_000),
    historyMs: setting("historyMs", 1, YEAR_MS),
    checkEveryMs: setting("checkEveryMs", 20, HOUR_MS),
    heartbeatMs: setting("heartbeatMs", 20, HOUR_MS),
    // One step of a replay must fit, or a client could never get past it.
    maxUnsentBytes: setting("maxUnsentBytes", 4 * MAX_JSON_BYTES, 2 ** 30),
    maxStreamsPerUser: setting("maxStreamsPerUser", 1, 100_000),
  };
}
