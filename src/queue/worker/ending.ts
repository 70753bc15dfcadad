// How an attempt ends, as Redis is told of it.
import { inspect } from "node:util";
import { toJson } from "../../support/json.js";
import { PermanentJobError, RetryLaterError } from "../errors.js";
import { MAX_ERROR_LENGTH, MAX_STACK_LENGTH } from "../limits.js";
import type { Report } from "../store/report.js";

export interface Ending extends Pick<Report, "kind" | "value" | "details"> {
  /** The result or the error itself, for the worker's events. */
  outcome?: unknown;
}

const MAX_CAUSES = 8;

export function endingOfResult(result: unknown): Ending {
  try {
    return { kind: "complete", value: result === undefined ? "" : toJson("result", result), outcome: result };
  } catch (error) {
    // Another attempt would repeat work that was done.
    return failure("bury", error);
  }
}

export function endingOfError(error: unknown): Ending {
  if (!(error instanceof RetryLaterError))
    return failure(error instanceof PermanentJobError ? "bury" : "fail", error);
  const ending = failure(error.countAttempt ? "fail" : "retryLater", error);
  return { ...ending, details: { ...ending.details, delayMs: error.delayMs, hold: error.hold } };
}

export function failure(kind: Report["kind"], error: unknown, stack?: string): Ending {
  const chain = withCauses(error);
  const stacks = error instanceof Error ? chain.map(stackOf).join("\nCaused by: ") : undefined;
  const trace = stack ?? stacks;
  return {
    kind,
    value: shortJson(messageOf(chain), MAX_ERROR_LENGTH),
    details: trace === undefined ? undefined : { stack: shortJson(trace, MAX_STACK_LENGTH) },
    outcome: error,
  };
}

/** The error, then its causes and the members of any `AggregateError`. */
function withCauses(error: unknown): unknown[] {
  const chain = new Set([error]);
  for (const each of chain) {
    if (!(each instanceof Error)) continue;
    const members = each instanceof AggregateError && Array.isArray(each.errors) ? each.errors : [];
    for (const cause of [each.cause, ...members]) {
      if (cause !== undefined && cause !== null && chain.size <= MAX_CAUSES) chain.add(cause);
    }
  }
  return [...chain];
}

function messageOf(chain: unknown[]): string {
  // Many errors already quote their cause.
  return chain
    .map(textOf)
    .reduce((message, text) => (message.includes(text) ? message : `${message}: ${text}`));
}

function textOf(error: unknown): string {
  if (error instanceof Error) return String(error.message || error.name);
  return typeof error === "string" ? error : inspect(error);
}

function stackOf(error: unknown): string {
  return error instanceof Error && typeof error.stack === "string" ? error.stack : textOf(error);
}

/** Cuts out the middle: Node names the error in the first line, and Python in the last. */
export function shortJson(text: string, maxLength: number): string {
  const half = Math.floor((maxLength - 1) / 2);
  const short =
    text.length <= maxLength ? text : `${text.slice(0, maxLength - 1 - half)}…${text.slice(-half)}`;
  return JSON.stringify(short.toWellFormed());
}
