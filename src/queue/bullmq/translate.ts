// From BullMQ's jobs and schedulers to Corral's. What cannot be moved throws, with the reason as its message.
import { hasLongNumber, JsonText } from "../../support/exact-numbers.js";
import { fingerprint } from "../../support/idempotency.js";
import { toDraft } from "../draft.js";
import type { JobOptions } from "../job.js";
import { MAX_ERROR_LENGTH, MAX_LOG_LINE_LENGTH, MAX_STACK_LENGTH, RANGES } from "../limits.js";
import type { IntervalDefinition, ScheduleDefinition } from "../schedules/schedules.js";
import { checkScheduleTiming } from "../schedules/timing.js";
import type { Arrival } from "../store/import.js";
import { DEFAULT_OPTIONS } from "../store/record.js";
import { shortJson } from "../worker/ending.js";
import { toCron } from "./pattern.js";
import { dueTimeOf, type Fields, type SourceJob } from "./source.js";

/** A job's `opts`, as they are stored. */
interface BullOptions {
  jobId?: string;
  priority?: number;
  attempts?: number;
  backoff?: number | { type: string; delay?: number; jitter?: number };
  removeOnComplete?: unknown;
  removeOnFail?: unknown;
  /** `deduplication`. */
  de?: { id: string | number; ttl?: number; keepLastIfActive?: boolean };
  repeat?: { limit?: number; utc?: boolean };
}

export interface TranslatedJob {
  id: string;
  state: "waiting" | "delayed" | "dead";
  record: string;
  arrival: Arrival;
  /** How it differs from the original. */
  changes: string[];
}

export function translateJob(job: SourceJob, root: string): TranslatedJob {
  const { id, fields } = job;
  if (fields.parentKey || job.hasChildren || job.state === "waiting-children") {
    throw new Error("Part of a flow. Let BullMQ finish its flows, or add them again with kit.flows.add.");
  }
  if (job.state === "active") {
    throw new Error("Running. Import again once it has ended, or a BullMQ worker has found it stalled.");
  }
  const given: BullOptions = parse("opts", fields.opts);
  const changes: string[] = [];
  // BullMQ runs its plain list first, also a job that had a priority before it stalled or was retried by hand.
  const priority = job.state === "waiting" ? 0 : Number(fields.priority ?? given.priority ?? 0);
  const options = {
    ...toOptions(fields.name, { ...given, priority }, changes),
    key: keyOf(job, given, changes),
  };
  // `defa` is a failure that BullMQ records when a worker next takes the job, in place of running it.
  const isDead = job.state === "failed" || fields.defa !== undefined;
  const attempts = Number(fields.atm ?? fields.attemptsMade ?? 0);
  const failure = isDead || fields.failedReason !== undefined ? failureOf(fields) : undefined;
  return {
    id,
    state: isDead ? "dead" : job.state === "delayed" ? "delayed" : "waiting",
    record: toDraft(dataOf(fields), options, DEFAULT_OPTIONS).record,
    arrival: {
      // An id that the user chose can come again, once its job is gone.
      origin: fingerprint([root, id, fields.timestamp]),
      runAt: job.state === "delayed" ? dueTimeOf(job) : undefined,
      diedAt: isDead ? failure?.at : undefined,
      attempts: isDead ? attempts : Math.min(attempts, options.maxAttempts - 1),
      failure,
      logs: job.logs.map((line) => shortJson(line, MAX_LOG_LINE_LENGTH)),
    },
    changes,
  };
}

/** `nextJob` is the job that BullMQ has added for the next run. A version 5 repeatable job keeps its data only there. */
export function translateScheduler(scheduler: Fields, nextJob: Fields, defaultTimeZone: string | undefined) {
  const template = scheduler.ic === undefined ? nextJob : scheduler;
  if (template.name === undefined || !(scheduler.pattern || scheduler.every)) {
    throw new Error("A repeatable job whose timing or data is not stored. Set it with schedules.set.");
  }
  const given: BullOptions = parse("opts", template.opts);
  if (scheduler.limit || scheduler.endDate || given.repeat?.limit) {
    throw new Error(
      "A scheduler with a limit or an endDate. Set it with schedules.set, and remove it in time.",
    );
  }
  const changes: string[] = [];
  const isUtc = parse<BullOptions>("opts", nextJob.opts).repeat?.utc;
  const timeZone = scheduler.tz ?? (isUtc ? "UTC" : defaultTimeZone);
  if (scheduler.pattern && !timeZone) {
    changes.push("A pattern without tz now runs in UTC. BullMQ used its workers' own time zone.");
  }
  const timing = scheduler.pattern
    ? { cron: toCron(scheduler.pattern), timeZone }
    : { everyMs: Number(scheduler.every) };
  const options = toOptions(template.name, given, changes);
  const data = dataOf(template);
  checkScheduleTiming(timing);
  toDraft(data, options, DEFAULT_OPTIONS);
  const definition: ScheduleDefinition | IntervalDefinition = { ...timing, ...options, data };
  return { definition, changes };
}

function toOptions(name: string | undefined, given: BullOptions, changes: string[]) {
  const within = (option: "priority" | "maxAttempts" | "backoffMs", value: number) => {
    const [least, most] = RANGES[option];
    const kept = Math.min(Math.max(value, least), most);
    if (kept !== value) changes.push(`${option} was past its limit, and is now ${kept}.`);
    return Math.round(kept);
  };
  const backoff = typeof given.backoff === "number" ? { type: "fixed", delay: given.backoff } : given.backoff;
  const isCustom = backoff && backoff.type !== "fixed" && backoff.type !== "exponential";
  if (isCustom) changes.push("A custom backoff is now exponential. For another, throw a RetryLaterError.");
  if (backoff?.jitter) changes.push("A backoff's jitter was dropped. An exponential one adds up to 20%.");
  if (given.removeOnComplete || given.removeOnFail) {
    changes.push("removeOnComplete and removeOnFail were dropped. Configure keepCompleted and keepDead.");
  }
  return {
    name: name || undefined,
    // In BullMQ no priority goes first, then 1, then 2.
    priority: within("priority", 0 - (given.priority ?? 0)),
    maxAttempts: within("maxAttempts", given.attempts || 1),
    backoff: backoff?.type === "fixed" ? "fixed" : "exponential",
    backoffMs: isCustom && !backoff.delay ? undefined : within("backoffMs", backoff?.delay ?? 0),
  } satisfies JobOptions;
}

function keyOf(job: SourceJob, { jobId, de, repeat }: BullOptions, changes: string[]) {
  const { id, fields, sharesDeduplicationId } = job;
  const isChosen = jobId && !repeat && !fields.rjk;
  // Without a ttl, a deduplication id is what a key is: it holds until the job has finished.
  if (de && (!de.ttl || de.keepLastIfActive) && !isChosen && !sharesDeduplicationId) return String(de.id);
  if (de)
    changes.push(
      "A deduplication id was dropped: it had a ttl, stood beside a jobId, or was not this job's alone.",
    );
  return isChosen ? id : undefined;
}

function failureOf(fields: Fields): Arrival["failure"] {
  const stacks: unknown = parse("stacktrace", fields.stacktrace);
  const stack = Array.isArray(stacks) ? stacks.at(-1) : undefined;
  return {
    at: Number(fields.finishedOn ?? fields.processedOn) || Date.now(),
    message: shortJson(fields.defa || fields.failedReason || "The job failed.", MAX_ERROR_LENGTH),
    stack: typeof stack === "string" ? shortJson(stack, MAX_STACK_LENGTH) : undefined,
  };
}

/** A producer in another language may have written line breaks, and numbers that a double cannot hold. */
function dataOf({ data = "" }: Fields): unknown {
  const value = parse("data", data);
  return hasLongNumber(data) ? new JsonText(data.replaceAll("\n", " ")) : value;
}

function parse<Value>(field: string, text: string | undefined): Value {
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new Error(`The field ${field} is not JSON.`);
  }
}
