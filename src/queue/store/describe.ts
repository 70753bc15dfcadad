// From what is stored to the `Job` that users see.
import { lua } from "../../redis/script.js";
import { keepDigits } from "../../support/exact-numbers.js";
import type { Job, JobFailure, JobState, JobStep } from "../job.js";
import { decodeLines, readHistory, type StoredHistory } from "./notes.js";
import { NEVER } from "./queue-state.js";
import { dataJsonOf, decodeOptions, type StoredOptions } from "./record.js";
import { decodeRun, stateOfRun } from "./run.js";

/** `at` is the job's due time, the end of its lease or its finishing time, and 0 if it is waiting. */
export type StoredJob = [
  id: string,
  record: string,
  run: string | null,
  at: number,
  history: StoredHistory | null,
];

/** A `StoredJob` as Redis has it, so after a `flush`. False if there is none. */
export const describe = lua(
  [stateOfRun, readHistory],
  `
local function describe(queue, id)
  local keys = queue.keys
  local record = redis.call('HGET', keys.jobs, id)
  if not record then return false end
  local run = redis.call('HGET', keys.runs, id)
  local state = stateOfRun(run)
  local at = tonumber(redis.call('ZSCORE', keys[state or 'delayed'], id)) or 0
  queue.bytes, queue.steps = queue.bytes + #record + (run and #run or 0), queue.steps + 1
  return {id, record, run, (state or at > now()) and at or 0, run and readHistory(queue, id)}
end`,
);

export function decodeJob<Data, Result>([id, record, storedRun, at, history]: StoredJob): Job<Data, Result> {
  const dataJson = dataJsonOf(record);
  const job = freshJob<Data, Result>(id, JSON.parse(dataJson), decodeOptions(record));
  job.state = (at ? "delayed" : "waiting") as JobState;
  if (storedRun) addRun(job, storedRun);
  if (history) addHistory(job, history);
  if (job.state === "active") job.leaseExpiresAt = iso(at);
  else if (job.state === "delayed") job.runAt = at === NEVER ? null : iso(at);
  else if (at) job.finishedAt = iso(at);
  return keepDigits(job, "data", dataJson);
}

/** For a job that was dropped as it finished, so that only its last run was heard. */
export function finishedWith(job: Job, storedRun: string): Job {
  const finished = { ...job, runAt: null, leaseExpiresAt: null, finishedAt: iso(Date.now()) };
  addRun(finished, storedRun);
  return { ...finished, pendingChildren: 0 };
}

function addRun(job: Job, storedRun: string): void {
  const { state, attempts, startedAt, progressJson, resultJson, error, extras } = decodeRun(storedRun);
  job.state = state ?? job.state;
  job.attempts = attempts;
  job.startedAt = startedAt ? iso(startedAt) : null;
  job.progress = JSON.parse(progressJson || "null");
  job.result = JSON.parse(resultJson || "null");
  job.error = error;
  job.cancelled = extras.cancelled === true;
  job.pendingChildren -= (extras.completedChildren ?? 0) + (extras.failedChildren ?? 0);
  keepDigits(keepDigits(job, "progress", progressJson), "result", resultJson);
}

function addHistory(job: Job, [logs, failures, steps]: StoredHistory): void {
  job.logs = decodeLines(logs);
  job.failures = decodeLines<Omit<JobFailure, "at"> & { at: number }>(failures).map((failure) => ({
    ...failure,
    at: iso(failure.at),
  }));
  job.steps = decodeSteps(steps);
}

export function decodeSteps(steps: string | null | undefined): JobStep[] {
  const lines = steps ? steps.slice(0, -1).split("\n") : [];
  return lines.map((line) => {
    const { name, at, result = null, wakeAt } = JSON.parse(line);
    const step = { name, at: iso(at), result, wakeAt: wakeAt ? iso(wakeAt) : null };
    const resultJson = wakeAt
      ? ""
      : line.slice(`{"name":${JSON.stringify(name)},"at":${at},"result":`.length, -1);
    return keepDigits(step, "result", resultJson);
  });
}

export function freshJob<Data, Result>(id: string, data: Data, options: StoredOptions): Job<Data, Result> {
  return {
    id,
    name: options.name ?? null,
    state: "waiting",
    data,
    attempts: 0,
    progress: null,
    result: null,
    error: null,
    cancelled: false,
    key: options.key ?? null,
    group: options.group ?? null,
    priority: options.priority,
    maxAttempts: options.maxAttempts,
    backoff: options.backoff ?? "exponential",
    backoffMs: options.backoffMs,
    maxBackoffMs: options.maxBackoffMs ?? null,
    timeoutMs: options.timeoutMs,
    createdAt: createdAt(id),
    runAt: null,
    startedAt: null,
    leaseExpiresAt: null,
    finishedAt: null,
    scheduleId: options.scheduleId ?? null,
    scheduledAt: options.scheduledAt ? iso(options.scheduledAt) : null,
    parent: options.parent ? { queue: options.parent.queue, id: options.parent.id } : null,
    pendingChildren: options.children ?? 0,
    traceparent: options.traceparent ?? null,
    logs: [],
    failures: [],
    steps: [],
  };
}

export function iso(ms: number): string {
  return new Date(ms).toISOString();
}

export function createdMs(id: string): number {
  return Number(id.slice(0, -3));
}

// Neighbouring jobs share their millisecond, and writing a date costs as much as the rest of an add.
let lastCreated = { ms: "", text: "" };

export function createdAt(id: string): string {
  const ms = id.slice(0, -3);
  if (ms !== lastCreated.ms) lastCreated = { ms, text: iso(Number(ms)) };
  return lastCreated.text;
}
