import { type ServerResponse, STATUS_CODES } from "node:http";
import { CorralError, invalidInput } from "../support/errors.js";

export const PROBLEM_TYPE = "application/problem+json";

/** Any error as one that is safe to show: an unexpected one keeps its text for the log alone. */
export function toCorralError(error: unknown): CorralError {
  if (error instanceof CorralError) return error;
  if (error instanceof URIError) return invalidInput("path", "must be percent-encoded UTF-8");
  return new CorralError(
    "INTERNAL",
    "something went wrong. The log has the cause, under this requestId.",
    {},
    error,
  );
}

/** Answers with an RFC 9457 problem. */
export function sendProblem(
  res: ServerResponse,
  { status, code, detail, facts }: CorralError,
  requestId?: string,
): void {
  if (status === 401) res.setHeader("WWW-Authenticate", "Bearer");
  if (status === 503 && !res.hasHeader("Retry-After")) res.setHeader("Retry-After", "1");
  res.setHeader("Cache-Control", "no-store");
  res.setHeader("Content-Type", PROBLEM_TYPE);
  res.statusCode = status;
  res.end(JSON.stringify({ title: STATUS_CODES[status], status, code, detail, ...facts, requestId }));
}

export function notFound(what: string): CorralError {
  return new CorralError("NOT_FOUND", `there is no ${what}.`);
}

/** `value`, or a 404 that names `what` was looked for. */
export function found<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw notFound(what);
  return value;
}
