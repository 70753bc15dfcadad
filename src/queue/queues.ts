import type { ModuleContext } from "../redis/context.js";
import { warnOfUnknownOptions } from "../support/checks.js";
import type { Page, PageOptions } from "../support/page.js";
import type { BullMQImportOptions } from "./bullmq/import.js";
import type { BullMQImportResult } from "./bullmq/report.js";
import { Flows } from "./flows/flows.js";
import type { JobOptions } from "./job.js";
import { QueueParts } from "./parts.js";
import { Queue } from "./queue.js";
import type { QueueStatus } from "./settings.js";

/** Every queue of a toolkit. */
export class Queues {
  /** The same as `kit.flows`. */
  readonly flows: Flows;
  private readonly parts: QueueParts;

  constructor(context: ModuleContext, onWorkerStart: () => void = () => undefined) {
    this.parts = new QueueParts(context, onWorkerStart);
    this.flows = new Flows(this.parts.context, this.parts.handovers);
  }

  /** Any name is a queue, empty until used. `defaults` apply to the jobs added through this object. */
  get<Data = unknown, Result = unknown>(name: string, defaults: JobOptions = {}): Queue<Data, Result> {
    return new Queue(this.parts, name, defaults);
  }

  /** The queues that have had a job, a schedule or a setting, by name. */
  async list(options: PageOptions = {}): Promise<Page<QueueStatus>> {
    warnOfUnknownOptions("queues.list", options, ["limit", "cursor"]);
    const { items, next } = await this.parts.context.names.list(options);
    return { items: await Promise.all(items.map((name) => this.get(name).status())), next };
  }

  /**
   * Copies the waiting, prioritised, delayed and failed jobs and the schedulers of a paused BullMQ 5 or 6 queue.
   * A repeat brings only what is new. BullMQ's keys stay as they are, so do not resume that queue.
   */
  async importFromBullMQ(name: string, options: BullMQImportOptions = {}): Promise<BullMQImportResult> {
    const { importFromBullMQ } = await import("./bullmq/import.js");
    return importFromBullMQ(this.parts.context, (to) => this.get(to), name, options);
  }

  /**
   * Has this process fire the schedules of every queue, and not only of those it works on, reads or sets.
   * It also carries on any flow that a process left half told.
   */
  keepSchedules(): void {
    this.parts.scheduleTimers.keepAll();
    this.parts.handoverTimers.keepAll();
  }

  /** Ends long polls and subscriptions, and drains each worker within its `drainMs`. */
  close(): Promise<void> {
    return this.parts.close();
  }
}
