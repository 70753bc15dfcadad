import { SECOND_MS } from "../support/checks.js";

/** `session.cookie`: express-session's `Cookie`, or the plain object that it is stored as. */
export interface SessionCookie {
  originalMaxAge?: number | null;
  expires?: Date | string | null;
  path?: unknown;
  domain?: unknown;
  httpOnly?: unknown;
  secure?: unknown;
  sameSite?: unknown;
  partitioned?: unknown;
  priority?: unknown;
}

/** A copy to compare with later. */
export function copyOfCookie(cookie: SessionCookie | undefined): SessionCookie {
  const { originalMaxAge, expires, path, domain, httpOnly, secure, sameSite, partitioned, priority } =
    cookie ?? {};
  return { originalMaxAge, expires, path, domain, httpOnly, secure, sameSite, partitioned, priority };
}

/** Whether the app has left the cookie's settings alone. express-session itself moves `expires` on every request. */
export function isCookieUnchanged(cookie: SessionCookie | undefined, loaded: SessionCookie): boolean {
  return (
    typeof cookie === "object" &&
    cookie !== null &&
    isLifeUnchanged(cookie, loaded) &&
    cookie.path === loaded.path &&
    cookie.domain === loaded.domain &&
    cookie.httpOnly === loaded.httpOnly &&
    cookie.secure === loaded.secure &&
    cookie.sameSite === loaded.sameSite &&
    cookie.partitioned === loaded.partitioned &&
    cookie.priority === loaded.priority
  );
}

export function isLifeUnchanged(cookie: SessionCookie, loaded: SessionCookie): boolean {
  const { originalMaxAge, expires } = cookie;
  // In a `Cookie`, setting the date sets `originalMaxAge` too.
  if ("toJSON" in cookie && originalMaxAge && loaded.originalMaxAge)
    return isJustUnder(originalMaxAge, loaded.originalMaxAge);
  const isSameDate = expires === loaded.expires || +new Date(expires ?? 0) === +new Date(loaded.expires ?? 0);
  return isSameDate && (originalMaxAge || null) === (loaded.originalMaxAge || null);
}

/** The life of a cookie that has just been given its date. */
export function lifeOfNewCookie({ expires, originalMaxAge }: SessionCookie): number {
  const leftMs = +new Date(expires as Date) - Date.now();
  return originalMaxAge && leftMs > 0 && isJustUnder(leftMs, originalMaxAge) ? originalMaxAge : leftMs;
}

/** A touch does not rewrite the stored cookie, whose date may be long past in a session still in use. */
export function renewPastDate(cookie: SessionCookie): void {
  const { expires, originalMaxAge } = cookie;
  if (typeof expires !== "string" || !originalMaxAge) return;
  const now = Date.now();
  if (Date.parse(expires) <= now) cookie.expires = new Date(now + originalMaxAge).toISOString();
}

/** express-session turns a life into a date and back, and loses the time between its two looks at the clock. */
function isJustUnder(ms: number, wholeMs: number): boolean {
  return ms <= wholeMs && wholeMs - ms <= Math.min(20 + wholeMs / 100, SECOND_MS);
}
