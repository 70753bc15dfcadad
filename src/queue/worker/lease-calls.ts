// What a consumer that runs its own loop can say of a job, with the token that `reserve` gave it.
import { checkList, checkName, checkOptionNames, warnOfUnknownOptions } from "../../support/checks.js";
import { invalidInput } from "../../support/errors.js";
import { toJson } from "../../support/json.js";
import { RetryLaterError, type RetryLaterOptions } from "../errors.js";
import { MAX_LOG_LINE_LENGTH, MAX_LOG_LINES, MAX_PROGRESS_BYTES } from "../limits.js";
import { checkRange, option } from "../options.js";
import { type Ending, endingOfError, failure, shortJson } from "./ending.js";

export interface FailOptions {
  /** False makes the job dead at once. */
  retry?: boolean;
  /** A stack trace for the job's `failures`, where `error` is not an `Error` that has one. */
  stack?: string;
}

export interface ExtendOptions {
  /** The lease ends this long from now. By default, the `leaseMs` that the job was reserved with. */
  leaseMs?: number;
  /** Any JSON value, up to 16 kB. */
  progress?: unknown;
}

/** Holds the id, so that one job's token is no good for another of the same call. */
export function tokenOf(holder: string, id: string): string {
  return `${holder}.${id}`;
}

/** Empty, which holds no lease, for another job's token. */
export function holderOf(token: string, id: string): string {
  if (typeof token !== "string") throw invalidInput("token", "must be the token of a reserved job");
  const holder = token.slice(0, token.lastIndexOf("."));
  return token === tokenOf(holder, id) ? holder : "";
}

export function failReport(error: unknown, options: FailOptions): Ending {
  warnOfUnknownOptions("queue.fail", options, ["retry", "stack"]);
  const { retry = true, stack } = options;
  return failure(retry ? "fail" : "bury", error, typeof stack === "string" ? stack : undefined);
}

export function extendReport(options: ExtendOptions): Ending {
  checkOptionNames(options, ["leaseMs", "progress"]);
  const { leaseMs, progress } = options;
  return {
    kind: "extend",
    value: String(option("leaseMs", leaseMs, "")),
    details: progress === undefined ? undefined : { progress: progressJson(progress) },
  };
}

export function retryLaterReport(delayMs: number, options: RetryLaterOptions): Ending {
  const error = new RetryLaterError(checkRange("delayMs", delayMs), options);
  // Where this call was made says nothing of the job.
  error.stack = undefined;
  return endingOfError(error);
}

export function logReport(lines: string | readonly string[]): Ending {
  const logs = checkList("lines", typeof lines === "string" ? [lines] : lines, MAX_LOG_LINES).map(
    logLineJson,
  );
  return { kind: "note", value: "", details: { logs } };
}

export function stepReport(name: string, result: unknown): Ending {
  return { kind: "step", value: toJson("result", result), details: { stepName: stepNameJson(name) } };
}

export function sleepReport(name: string, ms: number): Ending {
  return {
    kind: "sleep",
    value: "",
    details: { stepName: stepNameJson(name), delayMs: checkRange("ms", ms) },
  };
}

export function progressJson(progress: unknown): string {
  return toJson("progress", progress, MAX_PROGRESS_BYTES);
}

export function logLineJson(line: string): string {
  if (typeof line !== "string") throw invalidInput("line", "must be text");
  return shortJson(line, MAX_LOG_LINE_LENGTH);
}

function stepNameJson(name: string): string {
  return JSON.stringify(checkName("name", name));
}
