import { MAX_BATCH_COST } from "../redis/batch.js";
import { checkChoice, checkName, checkOptionNames } from "../support/checks.js";
import { CorralError, hasCode } from "../support/errors.js";
import { decodeCursor, encodeCursor, type Page, type PageOptions, pageSize } from "../support/page.js";
import type { QueueContext } from "./context.js";
import type { DueTimers } from "./due-timers.js";
import { JOB_STATES, type Job, type JobState } from "./job.js";
import { MAX_LONG_POLLS } from "./limits.js";
import { option } from "./options.js";
import type { Results } from "./results.js";
import { decodeStatus, type QueueStatus } from "./settings.js";
import { readJobs, readJobWithKey, readStatus, tidy } from "./store/admin.js";
import { decodeJob, finishedWith } from "./store/describe.js";
import type { QueueKeys } from "./store/keys.js";
import { type JobQuery, listJobs, PLACE_FORM } from "./store/list.js";

export interface JobFilter {
  /** Only jobs with this name. */
  name?: string;
  /** Only jobs of this group. */
  group?: string;
}

export interface ListJobsOptions extends PageOptions, JobFilter {
  /** Default `waiting`. */
  state?: JobState;
  /** `desc` lists from the other end: the latest first. */
  order?: "asc" | "desc";
}

export interface GetJobOptions {
  /** How long to wait for the job to finish, 60,000 at most. After that it is given as it stands. */
  waitMs?: number;
  /** Ends that wait early. */
  signal?: AbortSignal;
}

/** Bounds the catching up before one read, at a thousand jobs a step. */
const MAX_TIDY_STEPS = 50;
/** Bounds the search for one page of a filtered list, at a thousand jobs a step. */
const MAX_SEARCH_STEPS = 20;
/** For a script whose work or reply may be large, though its arguments are not. */
const HEAVY = { cost: MAX_BATCH_COST / 8 };

export function checkFilter({ name, group }: JobFilter): JobFilter {
  return {
    name: name === undefined ? undefined : checkName("name", name),
    group: group === undefined ? undefined : checkName("group", group),
  };
}

/** Reads jobs and counts, as they are now. */
export class Reader {
  constructor(
    private readonly context: QueueContext,
    private readonly scheduleTimers: DueTimers,
    private readonly results: Results,
  ) {}

  async getJob(keys: QueueKeys, id: string, options: GetJobOptions): Promise<Job | null> {
    // The release took one argument, so `ids.map(queue.getJob, queue)` passes an index here.
    if (typeof options === "object") checkOptionNames(options, ["waitMs", "signal"]);
    const waitMs = option("waitMs", options.waitMs, 0);
    const job = await this.readJob(keys, checkName("id", id));
    if (!job || job.finishedAt || waitMs === 0) return job;
    if (this.results.waitCount >= MAX_LONG_POLLS) {
      throw new CorralError(
        "BUSY",
        `${MAX_LONG_POLLS} calls already wait for results here. Try again shortly.`,
      );
    }
    let run: string | undefined;
    try {
      run = await this.results.waitForRun(keys, id, waitMs, options.signal);
    } catch (error) {
      if (!options.signal?.aborted && !hasCode(error, "WAIT_TIMEOUT", "NOT_FOUND")) throw error;
    }
    // Retention may have dropped it as it finished.
    return (await this.readJob(keys, id)) ?? (run ? finishedWith(job, run) : null);
  }

  async findJob(keys: QueueKeys, key: string): Promise<Job | null> {
    checkName("key", key);
    await this.tidy(keys);
    const job = await this.context.redis.runBatched(readJobWithKey, keys.working, [key], HEAVY);
    return job && decodeJob(job);
  }

  async listJobs(keys: QueueKeys, options: ListJobsOptions): Promise<Page<Job>> {
    checkOptionNames(options, ["state", "name", "group", "order", "limit", "cursor"]);
    const limit = pageSize(options);
    const query: JobQuery = {
      ...checkFilter(options),
      state: checkChoice("state", options.state ?? "waiting", JOB_STATES),
      isDescending: checkChoice("order", options.order ?? "asc", ["asc", "desc"]) === "desc",
      place: options.cursor === undefined ? undefined : decodeCursor(options.cursor, PLACE_FORM),
    };
    await this.tidy(keys);
    for (let step = 1; ; step++) {
      const [jobs, place] = await this.context.redis.run(listJobs, keys.working, [
        JSON.stringify(query),
        limit,
      ]);
      if (jobs.length > 0 || place === null || step === MAX_SEARCH_STEPS) {
        return { items: jobs.map(decodeJob), next: place && encodeCursor(place) };
      }
      query.place = place;
    }
  }

  async status(keys: QueueKeys): Promise<QueueStatus> {
    await this.tidy(keys);
    return decodeStatus(keys.name, await this.context.redis.runBatched(readStatus, keys.working, []));
  }

  /** Brings the queue up to the present, so that a read is true even where no consumer runs. */
  async tidy(keys: QueueKeys, maxSteps = MAX_TIDY_STEPS): Promise<void> {
    try {
      for (let step = 0; step < maxSteps; step++) {
        const [dues, hasMore] = await this.context.redis.runBatched(
          tidy,
          keys.working,
          [keys.channelRoot],
          HEAVY,
        );
        this.context.noteDues(keys, dues);
        if ((dues?.[0] ?? 1) <= 0) await this.scheduleTimers.run(keys);
        if (!hasMore) return;
      }
    } catch (error) {
      if (!hasCode(error, "REDIS_READ_ONLY")) throw error;
    }
  }

  private async readJob(keys: QueueKeys, id: string): Promise<Job | null> {
    await this.tidy(keys);
    const [job] = await this.context.redis.runBatched(readJobs, keys.working, [id], HEAVY);
    return job ? decodeJob(job) : null;
  }
}
