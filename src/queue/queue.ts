import { checkName, checkOptionNames } from "../support/checks.js";
import { toJson } from "../support/json.js";
import type { Page } from "../support/page.js";
import { warnOnce } from "../support/warnings.js";
import { toDraft } from "./draft.js";
import { noSuchJob, type RetryLaterOptions } from "./errors.js";
import { QueueEvents } from "./events.js";
import { type FlowChild, readChildren, toFlowChild } from "./flows/children.js";
import { JobGroups } from "./groups.js";
import type { AddedJob, AddJobOptions, Job, JobOptions, NewJob, ReservedJob } from "./job.js";
import type { JobKinds, NamedQueue } from "./named.js";
import type { JobChanges, RemoveJobsOptions } from "./operator.js";
import { ADD_OPTIONS, checkOptions, JOB_OPTIONS } from "./options.js";
import type { QueueParts } from "./parts.js";
import type { GetJobOptions, JobFilter, ListJobsOptions } from "./reader.js";
import type { WaitForResultOptions } from "./results.js";
import { JobSchedules } from "./schedules/schedules.js";
import { encodeSettings, type QueueSettings, type QueueStatus } from "./settings.js";
import { configure, removeQueue } from "./store/admin.js";
import { decodeJob } from "./store/describe.js";
import { QueueKeys } from "./store/keys.js";
import { DEFAULT_OPTIONS, type StoredOptions } from "./store/record.js";
import type { Ending } from "./worker/ending.js";
import * as calls from "./worker/lease-calls.js";
import type { ReserveOptions } from "./worker/reservations.js";
import type { JobHandler, NamedHandlers } from "./worker/runners.js";
import type { QueueWorker, WorkOptions } from "./worker/worker.js";

/** After a change of settings, each step looks at a thousand groups or drops a thousand jobs. */
const MAX_STEPS_AFTER_CONFIGURE = 2_000;

/** One queue. `Data` and `Result` travel as JSON: see `AsJson`. */
export class Queue<Data = unknown, Result = unknown> {
  /** Jobs that are added at set times. */
  readonly schedules: JobSchedules<Data>;
  /** Each tenant's counts and own limits. */
  readonly groups: JobGroups;
  /** What happens to the jobs, in any process. */
  readonly events: QueueEvents;
  private readonly keys: QueueKeys;
  private readonly defaults: StoredOptions;

  /** @internal */
  constructor(
    private readonly parts: QueueParts,
    readonly name: string,
    defaults: JobOptions,
  ) {
    this.keys = new QueueKeys(parts.context, checkName("name", name));
    checkOptionNames(defaults, JOB_OPTIONS);
    this.defaults = checkOptions(defaults, DEFAULT_OPTIONS);
    this.schedules = new JobSchedules(parts, this.keys, this.defaults);
    this.groups = new JobGroups(parts.context, this.keys, () => parts.reader.tidy(this.keys));
    this.events = new QueueEvents(parts, this.keys);
  }

  /** This same queue, typed so that each `name` has its own data and result. */
  named<Kinds extends JobKinds<Kinds>>(): NamedQueue<Kinds> {
    return this as never;
  }

  /** Adds a job, whose data is any JSON value up to 1 MB. */
  add(data: Data, options?: AddJobOptions): Promise<AddedJob<Data, Result>>;
  add(data: Data, options: AddJobOptions = {}, third?: unknown) {
    if (third !== undefined) {
      warnOnce(
        "UNKNOWN_OPTION",
        'queue.add ignores a third argument. Write add(data, { name: "digest", delayMs: 60000 }).',
      );
    }
    return this.parts.producer.add(this.keys, data, options, this.defaults);
  }

  /** Adds up to 1,000 jobs in order, all or none. */
  async addMany(items: readonly NewJob<Data>[], options: Pick<AddJobOptions, "idempotencyKey"> = {}) {
    checkOptionNames(options, ["idempotencyKey"]);
    const jobs = await this.parts.producer.addMany(this.keys, items, options.idempotencyKey, this.defaults);
    return jobs as AddedJob<Data, Result>[];
  }

  /**
   * Throws what `add` would refuse, and adds nothing.
   * @internal
   */
  checkJob(data: Data, options: AddJobOptions): void {
    checkOptionNames(options, ADD_OPTIONS);
    toDraft(data, options, this.defaults);
  }

  /**
   * Starts a worker. What the handler returns is the job's result, and what it throws fails the attempt. Give one
   * function, an object with a function for each `name`, or a file whose default export then runs in threads.
   */
  work(
    handler: JobHandler<Data, Result> | NamedHandlers<Data, Result> | URL | string,
    options: WorkOptions = {},
  ): QueueWorker<Data, Result> {
    return this.parts.startWorker(this.keys, handler, options);
  }

  /** Rejects with JOB_FAILED if the job is dead, WAIT_TIMEOUT if it is late, and NOT_FOUND if it is gone. */
  async waitForResult(id: string, options: WaitForResultOptions = {}): Promise<Result> {
    return this.parts.results.waitForResult(this.keys, checkName("id", id), options);
  }

  /** Leases jobs to a consumer that runs its own loop, and calls `complete`, `fail` and `extend` itself. */
  reserve(options: ReserveOptions = {}): Promise<ReservedJob<Data>[]> {
    return this.parts.reservations.reserve(this.keys, options);
  }

  /** Finishes a reserved job. */
  async complete(id: string, token: string, result?: Result) {
    return this.report(id, token, { kind: "complete", value: toJson("result", result) });
  }

  /** Fails a reserved job's attempt. */
  async fail(id: string, token: string, error: unknown = "The job failed.", options: calls.FailOptions = {}) {
    return this.report(id, token, calls.failReport(error, options));
  }

  /** Renews a reserved job's lease, never past its `timeoutMs`. */
  async extend(id: string, token: string, options: calls.ExtendOptions = {}) {
    return this.report(id, token, calls.extendReport(options));
  }

  /** Gives a reserved job back, to the front of its line and at no cost of an attempt. */
  async release(id: string, token: string) {
    return this.report(id, token, { kind: "release", value: "" });
  }

  /** For a reserved job, what throwing a `RetryLaterError` is for a handler. */
  async retryLater(id: string, token: string, delayMs: number, options: RetryLaterOptions = {}) {
    return this.report(id, token, calls.retryLaterReport(delayMs, options));
  }

  /** Adds up to 100 lines to a reserved job's log. */
  async log(id: string, token: string, lines: string | readonly string[]) {
    return this.report(id, token, calls.logReport(lines));
  }

  /** Stores the result of a reserved job's step. If it has one of that name, the first stays. */
  async saveStep(id: string, token: string, name: string, result?: unknown) {
    return this.report(id, token, calls.stepReport(name, result));
  }

  /** Has a reserved job run again after `ms`. If it has slept under that name, it stays `active`. */
  async sleep(id: string, token: string, name: string, ms: number) {
    return this.report(id, token, calls.sleepReport(name, ms));
  }

  /** Null if there is no such job. */
  getJob(id: string, options: GetJobOptions = {}) {
    return this.parts.reader.getJob(this.keys, id, options) as Promise<Job<Data, Result> | null>;
  }

  /** The newest kept job with this `key`, or null. */
  findJob(key: string) {
    return this.parts.reader.findJob(this.keys, key) as Promise<Job<Data, Result> | null>;
  }

  /**
   * Waiting jobs come in the order of delivery, with each group's after those without one, and the others by their
   * time. A filtered page may be short or empty: go on while `next` is not null.
   */
  listJobs(options: ListJobsOptions = {}) {
    return this.parts.reader.listJobs(this.keys, options) as Promise<Page<Job<Data, Result>>>;
  }

  /** How each child of a job in a flow has ended, in the order given. */
  async listChildren(id: string): Promise<FlowChild[]> {
    return (await readChildren(this.parts.context, this.keys, checkName("id", id))).map(toFlowChild);
  }

  /** Makes a job dead, with `cancelled: true`. A running one is told through its signal, and ends when it stops. */
  cancelJob(id: string) {
    return this.parts.operator.cancelJob(this.keys, id) as Promise<Job<Data, Result>>;
  }

  /** Changes a job that is not running. */
  updateJob(id: string, changes: JobChanges<Data>) {
    return this.parts.operator.updateJob(this.keys, id, changes) as Promise<Job<Data, Result>>;
  }

  /** Starts a dead job afresh, with all its attempts, at the back of the line. Its logs, failures and steps stay. */
  retryJob(id: string) {
    return this.parts.operator.retryJob(this.keys, id) as Promise<Job<Data, Result>>;
  }

  /** Retries the dead jobs that match, but none that was cancelled. */
  retryJobs(filter: JobFilter = {}): Promise<{ count: number }> {
    return this.parts.operator.retryJobs(this.keys, filter);
  }

  /** Whether there was one. A worker that is running it loses its lease. */
  removeJob(id: string): Promise<boolean> {
    return this.parts.operator.removeJob(this.keys, id);
  }

  /** Removes the jobs in one state that match. */
  removeJobs(options: RemoveJobsOptions): Promise<{ count: number }> {
    return this.parts.operator.removeJobs(this.keys, options);
  }

  /** The counts and the settings. */
  status(): Promise<QueueStatus> {
    return this.parts.reader.status(this.keys);
  }

  /** Changes the settings that are given. */
  async configure(settings: Partial<QueueSettings>): Promise<QueueStatus> {
    const { keys, parts } = this;
    await parts.context.redis.run(configure, keys.working, [keys.channelRoot, encodeSettings(settings)]);
    await parts.context.names.add(this.name).catch(parts.context.onError);
    await parts.reader.tidy(keys, MAX_STEPS_AFTER_CONFIGURE);
    return this.status();
  }

  /** Deletes the queue's jobs, schedules and settings. */
  async delete(): Promise<void> {
    const { context, scheduler, handovers, handoverTimers } = this.parts;
    if (await context.redis.command("HEXISTS", this.keys.meta, "hasFlows")) {
      // Parents in other queues must hear that these will never finish. The pause keeps a waiting job from
      // slipping through, by starting after the active ones were removed.
      await this.configure({ paused: true });
      for (const state of ["active", "delayed", "waiting"] as const) await this.removeJobs({ state });
      await handoverTimers.runAfresh(this.keys);
      await handovers.deliverAll(this.keys);
    }
    // Names first: a job that is added meanwhile is then either deleted or listed anew.
    await Promise.all(
      [context.names, scheduler.names, handovers.names].map((names) => names.remove(this.name)),
    );
    await context.redis.run(removeQueue, this.keys.all, []);
  }

  private async report(id: string, token: string, report: Ending): Promise<Job<Data, Result>> {
    const holder = calls.holderOf(token, checkName("id", id));
    const job = await this.parts.leases.report(this.keys, { ...report, id, holder }, true);
    if (!job) throw noSuchJob();
    return decodeJob(job);
  }
}
