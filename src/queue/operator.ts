import type { Script } from "../redis/script.js";
import { checkChoice, checkName, checkOptionNames } from "../support/checks.js";
import { CorralError } from "../support/errors.js";
import type { QueueContext } from "./context.js";
import { noSuchJob } from "./errors.js";
import { JOB_STATES, type Job, type JobState } from "./job.js";
import { dataToJson, option } from "./options.js";
import { checkFilter, type JobFilter, type Reader } from "./reader.js";
import { readClock } from "./store/admin.js";
import { decodeJob } from "./store/describe.js";
import type { QueueKeys } from "./store/keys.js";
import { type BulkArguments, type BulkReply, type JobQuery, removeJobs, retryJobs } from "./store/list.js";
import { type Answer, cancelJob, type Refusal, removeJob, retryJob, updateJob } from "./store/operate.js";

/** What is left out stays as it is. */
export interface JobChanges<Data = unknown> {
  /** Replaces the data whole. */
  data?: Data;
  /** A higher one goes first. */
  priority?: number;
  /** The job is due this long from now. 0 starts a delayed one now. */
  delayMs?: number;
}

export interface RemoveJobsOptions extends JobFilter {
  /** Only jobs in this state. */
  state: JobState;
  /** Only jobs that finished at least this long ago or, if they are unfinished, were added then. */
  olderThanMs?: number;
}

const REASONS: Record<Exclude<Refusal, "wrongState">, string> = {
  keyTaken: "an unfinished job has its key. Wait for that one, or cancel it.",
  childFailed: "one of its children is dead. Retry that child.",
  waitsForOthers: "it waits for other jobs, and has no due time to change.",
};

/** Changes jobs from outside a lease. */
export class Operator {
  constructor(
    private readonly context: QueueContext,
    private readonly reader: Reader,
  ) {}

  async retryJob(keys: QueueKeys, id: string): Promise<Job> {
    const answer = await this.context.redis.run(retryJob, keys.working, [
      keys.channelRoot,
      checkName("id", id),
    ]);
    return this.toJob(keys, answer, "only a dead one can be retried.");
  }

  async cancelJob(keys: QueueKeys, id: string): Promise<Job> {
    const answer = await this.context.redis.run(cancelJob, keys.working, [
      keys.channelRoot,
      checkName("id", id),
    ]);
    return this.toJob(keys, answer, "only an unfinished one can be cancelled.");
  }

  async updateJob(keys: QueueKeys, id: string, changes: JobChanges): Promise<Job> {
    checkOptionNames(changes, ["data", "priority", "delayMs"]);
    const priority = option("priority", changes.priority, undefined);
    const delayMs = option("delayMs", changes.delayMs, undefined);
    const answer = await this.context.redis.run(updateJob, keys.working, [
      keys.channelRoot,
      checkName("id", id),
      JSON.stringify({ priority, delayMs }),
      changes.data === undefined ? "" : dataToJson(changes.data),
    ]);
    return this.toJob(
      keys,
      answer,
      "only a waiting or delayed one can be changed, or a dead one's data and priority.",
    );
  }

  async removeJob(keys: QueueKeys, id: string): Promise<boolean> {
    const [dues, existed] = await this.context.redis.run(removeJob, keys.working, [
      keys.channelRoot,
      checkName("id", id),
    ]);
    this.context.noteDues(keys, dues);
    return existed === 1;
  }

  async retryJobs(keys: QueueKeys, filter: JobFilter): Promise<{ count: number }> {
    checkOptionNames(filter, ["name", "group"]);
    return this.inSteps(retryJobs, keys, { ...checkFilter(filter), state: "dead" }, 0);
  }

  async removeJobs(keys: QueueKeys, options: RemoveJobsOptions): Promise<{ count: number }> {
    checkOptionNames(options, ["state", "name", "group", "olderThanMs"]);
    const query = { ...checkFilter(options), state: checkChoice("state", options.state, JOB_STATES) };
    return this.inSteps(removeJobs, keys, query, option("olderThanMs", options.olderThanMs, 0));
  }

  /** Leaves out the jobs that come after it has begun, so it ends however busy the queue is. */
  private async inSteps(
    script: Script<BulkArguments, BulkReply>,
    keys: QueueKeys,
    query: JobQuery,
    olderThanMs: number,
  ) {
    const { redis } = this.context;
    await this.reader.tidy(keys);
    const until = (await redis.run(readClock, keys.adding, [])) - olderThanMs;
    let place: string | undefined;
    let total = 0;
    do {
      const step = JSON.stringify({ ...query, until, place });
      const [dues, count, nextPlace] = await redis.run(script, keys.working, [keys.channelRoot, step]);
      this.context.noteDues(keys, dues);
      total += count;
      place = nextPlace ?? undefined;
    } while (place !== undefined);
    return { count: total };
  }

  private toJob(keys: QueueKeys, [dues, refusal, stored]: Answer, rule: string): Job {
    this.context.noteDues(keys, dues);
    if (!stored) throw noSuchJob();
    const job = decodeJob(stored);
    if (!refusal) return job;
    const reason = refusal === "wrongState" ? rule : REASONS[refusal];
    throw new CorralError("WRONG_JOB_STATE", `the job is ${job.state}, and ${reason}`);
  }
}
