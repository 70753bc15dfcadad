import { checkFlag, checkName, checkOptionNames } from "../../support/checks.js";
import { CorralError } from "../../support/errors.js";
import { keepDigits } from "../../support/exact-numbers.js";
import { decodeCursor, encodeCursor, type Page, type PageOptions, pageSize } from "../../support/page.js";
import type { QueueContext } from "../context.js";
import type { DueTimers } from "../due-timers.js";
import type { Job, JobOptions } from "../job.js";
import { MAX_SCHEDULES } from "../limits.js";
import { checkOptions, dataToJson, JOB_OPTIONS } from "../options.js";
import { readClock } from "../store/admin.js";
import { iso } from "../store/describe.js";
import type { QueueKeys } from "../store/keys.js";
import { dataJsonOf, decodeOptions, encodeRecord, type StoredOptions } from "../store/record.js";
import * as scripts from "../store/schedules.js";
import type { Scheduler } from "./scheduler.js";
import { checkScheduleTiming, firstRun, type ScheduleTiming } from "./timing.js";

interface ScheduledJob<Data> extends JobOptions {
  /** The data of each job. */
  data?: Data;
  /** False skips a run while the job of the last one is unfinished. */
  overlap?: boolean;
}

export interface ScheduleDefinition<Data = unknown> extends ScheduledJob<Data> {
  /** Five fields, or six with seconds first, or a name such as `@daily`. */
  cron: string;
  /** An IANA name. Default `UTC`. */
  timeZone?: string;
}

export interface IntervalDefinition<Data = unknown> extends ScheduledJob<Data> {
  /** The time between runs. The first is this long after the schedule is set. */
  everyMs: number;
}

type ShownOption =
  "name" | "group" | "priority" | "maxAttempts" | "backoff" | "backoffMs" | "maxBackoffMs" | "timeoutMs";

export interface JobSchedule<Data = unknown> extends Pick<Job, ShownOption> {
  id: string;
  /** Empty for an interval. */
  cron: string;
  /** The zone in which `cron` is read. */
  timeZone: string;
  /** Null for a schedule with `cron`. */
  everyMs: number | null;
  /** False skips a run while the last one is unfinished. */
  overlap: boolean;
  /** What each of its jobs gets. */
  data: Data;
  nextRunAt: string;
}

/** `id` and `nextRunAt` are ignored, so that a schedule which was read can be set again. */
const FIELDS = ["cron", "timeZone", "everyMs", "overlap", "data", ...JOB_OPTIONS, "id", "nextRunAt"];

/** One queue's schedules. */
export class JobSchedules<Data = unknown> {
  /** @internal */
  constructor(
    private readonly parts: { context: QueueContext; scheduler: Scheduler; scheduleTimers: DueTimers },
    private readonly keys: QueueKeys,
    private readonly defaults: StoredOptions,
  ) {}

  /** Creates or replaces a schedule. Setting the same timing again keeps its next run. */
  set(
    id: string,
    definition: ScheduleDefinition<Data> | IntervalDefinition<Data> | JobSchedule<Data>,
  ): Promise<{ created: boolean; schedule: JobSchedule<Data> }> {
    return this.setFrom(undefined, id, definition);
  }

  /** @internal `set`, for a schedule whose first run was decided elsewhere. */
  async setFrom(
    firstRunAt: number | undefined,
    id: string,
    definition: ScheduleDefinition<Data> | IntervalDefinition<Data> | JobSchedule<Data>,
  ): Promise<{ created: boolean; schedule: JobSchedule<Data> }> {
    const { context, scheduler, scheduleTimers } = this.parts;
    const { keys } = this;
    checkOptionNames(definition, FIELDS);
    checkName("id", id);
    const timing = checkScheduleTiming(definition);
    const options = checkOptions(definition as JobOptions, this.defaults);
    const mayOverlap = checkFlag("overlap", definition.overlap ?? true);
    const record = encodeRecord(
      mayOverlap ? options : { ...options, overlap: false },
      dataToJson(definition.data),
    );

    const [now] = await Promise.all([
      context.redis.run(readClock, keys.adding, []),
      context.names.add(keys.name),
    ]);
    const text = JSON.stringify(timing);
    const outcome = await scheduler.names.addAround(keys.name, () =>
      context.redis.run(scripts.putSchedule, keys.all, [
        id,
        text,
        record,
        firstRunAt ?? firstRun(timing, now),
      ]),
    );
    if (outcome === "full") {
      throw new CorralError("OUT_OF_RANGE", `a queue may have ${MAX_SCHEDULES} schedules. Remove one first.`);
    }
    const [created, nextRunAt] = outcome;
    await scheduleTimers.runAfresh(keys);
    return { created: created === 1, schedule: decode([id, `${text}\n${record}`, nextRunAt]) };
  }

  /** Null if there is none. */
  async get(id: string): Promise<JobSchedule<Data> | null> {
    const [[found]] = await this.read([checkName("id", id)]);
    return found ? decode(found) : null;
  }

  /** By id. */
  async list(options: PageOptions = {}): Promise<Page<JobSchedule<Data>>> {
    const limit = pageSize(options);
    const after = options.cursor === undefined ? "" : decodeCursor(options.cursor);
    const all = await this.parts.context.redis.command<string[]>("HKEYS", this.keys.key("schedules"));
    const ids = all.filter((id) => id > after).sort();
    const [found, covered] = await this.read(ids.slice(0, limit));
    const next = covered < ids.length ? encodeCursor(ids[covered - 1] as string) : null;
    return { items: found.map(decode<Data>), next };
  }

  /** Whether there was one. The jobs it has added stay. */
  async remove(id: string): Promise<boolean> {
    const { context, scheduler } = this.parts;
    const [existed, left] = await context.redis.run(scripts.removeSchedule, this.keys.all, [
      checkName("id", id),
    ]);
    if (existed && left === 0) await scheduler.unlist(this.keys).catch(context.onError);
    return existed === 1;
  }

  private read(ids: string[]) {
    return this.parts.context.redis.run(scripts.readSchedules, this.keys.all, ids);
  }
}

function decode<Data>([id, definition, nextRunAt]: scripts.StoredSchedule): JobSchedule<Data> {
  const timingEnd = definition.indexOf("\n");
  const [cron, timeZone, everyMs]: ScheduleTiming = JSON.parse(definition.slice(0, timingEnd));
  const record = definition.slice(timingEnd + 1);
  const { name, group, priority, maxAttempts, backoff, backoffMs, maxBackoffMs, timeoutMs, overlap } =
    decodeOptions(record);
  const schedule = {
    id,
    cron: everyMs ? "" : cron,
    timeZone,
    everyMs: everyMs ?? null,
    overlap: overlap ?? true,
    data: JSON.parse(dataJsonOf(record)),
    name: name ?? null,
    group: group ?? null,
    priority,
    maxAttempts,
    backoff: backoff ?? ("exponential" as const),
    backoffMs,
    maxBackoffMs: maxBackoffMs ?? null,
    timeoutMs,
    nextRunAt: iso(nextRunAt),
  };
  return keepDigits(schedule, "data", dataJsonOf(record));
}
