type CodeTable = Record<string, readonly [status: number, meaning: string]>;

/** Closed: programs switch over these, and one more would stop them compiling. */
const GENERAL_CODES = {
  INVALID_INPUT: [400, "A field or an argument is malformed, unknown or past its limit"],
  VALUE_NOT_CACHEABLE: [400, "The value would not come back from the cache as it went in"],
  INSECURE_CONNECTION: [400, "A Secure cookie cannot be set on a connection that looks unencrypted"],
  UNAUTHENTICATED: [401, "The call needs an API key or a live session"],
  FORBIDDEN: [403, "The caller may not do this"],
  CROSS_ORIGIN: [403, "A write with the session cookie came from another origin"],
  NOT_FOUND: [404, "There is no such thing"],
  METHOD_NOT_ALLOWED: [405, "The path does not take this method"],
  LEASE_LOST: [409, "The lease was revoked, or has gone to another holder"],
  BOARD_IN_USE: [409, "The leaderboard has scores under another definition"],
  WRONG_JOB_STATE: [409, "The job's state does not allow this"],
  OUT_OF_STOCK: [409, "There is not enough stock"],
  STOCK_NOT_COUNTED: [409, "The product's stock is not counted"],
  EVICTION_RISK: [409, "The change could lose data, and needs force"],
  CONFIG_REFUSED: [409, "The Redis server does not allow the change"],
  TOO_LARGE: [413, "The input is past its size limit"],
  UNSUPPORTED_MEDIA_TYPE: [415, "The body's type or charset is not one that the route reads"],
  IDEMPOTENCY_MISMATCH: [422, "The idempotency key was used for a different request"],
  SCORE_NOT_EXACT: [422, "The score cannot be stored exactly"],
  COST_TOO_HIGH: [422, "The cost is above a limit, so it could never pass"],
  UNKNOWN_SKU: [422, "No product has that SKU"],
  IMPORT_REJECTED: [422, "The file has errors, and nothing was written"],
  OUT_OF_RANGE: [422, "The result would be past a stated limit"],
  RATE_LIMITED: [429, "The caller is over a rate limit"],
  INVALID_SETTING: [500, "A setting or an option is wrong"],
  JOB_FAILED: [500, "The awaited job is dead"],
  JOB_TIMEOUT: [500, "The handler ran past the job's timeoutMs"],
  REDIS_ERROR: [500, "Redis answered with an unexpected error"],
  INTERNAL: [500, "An unexpected error, logged under the request id"],
  REDIS_UNAVAILABLE: [503, "Redis is away, and the command was not run"],
  REDIS_NO_REPLY: [503, "Redis did not answer, so a write may or may not have landed"],
  REDIS_FULL: [503, "Redis is at its memory limit, and nothing was written"],
  REDIS_READ_ONLY: [503, "Redis is not taking writes, and nothing was written"],
  REDIS_DENIED: [503, "Redis refused the user or the command"],
  DATABASE_UNAVAILABLE: [503, "Postgres is away or too slow"],
  QUEUE_FULL: [503, "The queue is at its maxLength"],
  BUSY: [503, "Too much of this work is under way"],
  LOAD_TIMEOUT: [503, "The loader ran past its deadline"],
  WAIT_TIMEOUT: [503, "The wait ended before the result came"],
  CLOSED: [503, "The toolkit or the service is shutting down"],
} as const satisfies CodeTable;

/** Open: each comes only to a program that uses its feature. */
const FEATURE_CODES = {
  JOB_CANCELLED: [409, "The job was cancelled"],
  QUEUE_NOT_PAUSED: [409, "The BullMQ queue to import is not paused"],
  PERIOD_CLOSED: [409, "The leaderboard's period has ended, and takes no more scores"],
  PRICE_CHANGED: [409, "The order's total is not the expected one"],
  WRONG_ORDER_STATE: [409, "The order's status does not allow this"],
  PRECONDITION_FAILED: [412, "If-Match or If-None-Match does not hold, and nothing was written"],
} as const satisfies CodeTable;

/** Every error code, with the HTTP status it is sent as and what it means. */
export const ERROR_CODES = { ...GENERAL_CODES, ...FEATURE_CODES };

/** The general error codes. This union never grows, so a `switch` over it stays complete. */
export type ErrorCode = keyof typeof GENERAL_CODES;

/** Also the codes of single features, such as `JOB_CANCELLED`. It may grow: test for one with `hasCode`. */
export type AnyErrorCode = keyof typeof ERROR_CODES;

/** The one error type that Corral throws. Branch on `code`: messages may be reworded. */
export class CorralError extends Error {
  override readonly name = "CorralError";
  /** What went wrong. For the code of a single feature, such as `JOB_CANCELLED`, use `hasCode`. */
  readonly code: ErrorCode;
  /** The message without its code. */
  readonly detail: string;
  /** Facts for programs. Over HTTP they become members of the problem reply. */
  readonly facts: Record<string, unknown>;

  /** `detail` says what happened and what to do. */
  constructor(code: AnyErrorCode, detail: string, facts: Record<string, unknown> = {}, cause?: unknown) {
    super(`${code}: ${detail}`, cause === undefined ? undefined : { cause });
    this.code = code as ErrorCode;
    this.detail = detail;
    this.facts = facts;
  }

  /** The HTTP status that fits. Express's own error handler reads it too. */
  get status(): number {
    return ERROR_CODES[this.code][0];
  }
}

/** Whether `error` is a CorralError with one of these codes. */
export function hasCode(error: unknown, ...codes: AnyErrorCode[]): error is CorralError {
  return error instanceof CorralError && codes.includes(error.code);
}

export function invalidInput(field: string, message: string): CorralError {
  return new CorralError("INVALID_INPUT", `${field} ${message}.`, { errors: [{ field, message }] });
}

export const REDIS_OUTAGE_CODES = [
  "REDIS_UNAVAILABLE",
  "REDIS_NO_REPLY",
  "REDIS_FULL",
  "REDIS_READ_ONLY",
  "REDIS_DENIED",
] as const satisfies ErrorCode[];

/** Whether Redis could not serve a call that was itself sound. */
export function isRedisOutage(error: unknown): error is CorralError {
  return hasCode(error, ...REDIS_OUTAGE_CODES);
}

/** Receives the errors of background work, which has no caller to reject. */
export type ErrorListener = (error: unknown) => void;
