import { DAY_MS, HOUR_MS, MAX_ITEMS, MINUTE_MS, SECOND_MS, YEAR_MS } from "../support/checks.js";

/** The least and the most of each whole-number option, for the library and the routes alike. */
export const RANGES = {
  delayMs: [0, YEAR_MS],
  ms: [0, YEAR_MS],
  debounceMs: [1, YEAR_MS],
  maxDebounceMs: [1, YEAR_MS],
  priority: [-1_000_000, 1_000_000],
  maxAttempts: [1, 1_000],
  backoffMs: [0, DAY_MS],
  maxBackoffMs: [0, DAY_MS],
  timeoutMs: [1, DAY_MS],
  everyMs: [10, YEAR_MS],
  count: [1, MAX_ITEMS],
  leaseMs: [1, HOUR_MS],
  waitMs: [0, MINUTE_MS],
  olderThanMs: [0, 100 * YEAR_MS],
  maxLength: [1, 1_000_000_000],
  concurrency: [1, 1_000_000],
  groupConcurrency: [1, 1_000_000],
  limit: [1, 1_000_000_000],
  windowMs: [1, YEAR_MS],
  keepCompleted: [0, 1_000_000],
  keepDead: [0, 1_000_000],
  keepCompletedMs: [0, 10 * YEAR_MS],
  keepDeadMs: [0, 10 * YEAR_MS],
  keepEvents: [0, 100_000],
} as const;

/** A job with the first three is stored without them, so they are part of the stored format. */
export const DEFAULTS = {
  priority: 0,
  maxAttempts: 3,
  backoffMs: SECOND_MS,
  leaseMs: 30 * SECOND_MS,
  keepCompleted: 1_000,
  keepDead: 10_000,
} as const;

/** The most payload in one call to Redis or one reply from it. */
export const MAX_CALL_BYTES = 16 * 1024 * 1024;
export const MAX_ERROR_LENGTH = 4_096;
export const MAX_STACK_LENGTH = 8_192;
export const MAX_FAILURES = 10;
export const MAX_LOG_LINES = 100;
export const MAX_LOG_LINE_LENGTH = 1_000;
export const MAX_PROGRESS_BYTES = 16 * 1024;
/** How often one job may ask to run later at no cost. After that, each time costs an attempt. */
export const MAX_FREE_RETRIES = 1_000;
export const MAX_STEPS = 1_000;
export const MAX_STEPS_BYTES = 1024 * 1024;
export const MAX_FLOW_JOBS = 10_000;
export const MAX_FLOW_LEVELS = 100;
export const MAX_SCHEDULES = 1_000;
export const MAX_LONG_POLLS = 10_000;
export const MAX_THREADS = 256;

/** A queue's events expire this long after the newest. */
export const KEEP_EVENTS_MS = 7 * DAY_MS;
/** What an import has brought is remembered this long after the last one. */
export const KEEP_IMPORTED_MS = 90 * DAY_MS;
/** A sleeping consumer looks this often, in case a hint was lost. */
export const SLOW_POLL_MS = 5 * SECOND_MS;
/** The pause before background work tries Redis again. */
export const RETRY_MS = 250;
