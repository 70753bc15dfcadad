import { setTimeout as delay } from "node:timers/promises";
import type { Span } from "@opentelemetry/api";
import { CorralError, hasCode, isRedisOutage } from "../../support/errors.js";
import type { QueueContext } from "../context.js";
import { leaseLost } from "../errors.js";
import { type ChildOutcome, readChildren } from "../flows/children.js";
import { MAX_LOG_LINES, RETRY_MS } from "../limits.js";
import type { QueueKeys } from "../store/keys.js";
import type { Report } from "../store/report.js";
import { type ActiveJob, HandledJob, type JobHost, type JobParts, never } from "./active-job.js";
import { type Ending, failure } from "./ending.js";
import type { Leases } from "./leases.js";

/** What a delivery needs from its worker. */
export interface DeliveryOwner {
  context: QueueContext;
  leases: Leases;
  keys: QueueKeys;
  leaseMs: number;
  /** Has the delivery's report sent soon. */
  report(delivery: Delivery): void;
  /** Frees its slot. */
  onEnded(delivery: Delivery): void;
}

/** One delivery of a job to a worker: what the handler sees, and what Redis has yet to hear. */
export class Delivery implements JobHost {
  readonly job: ActiveJob;
  /** Set when the handler's part is over. */
  ending: Ending | undefined;
  isQueuedToReport = false;
  /** Redis has recorded the ending, or has refused the lease. */
  isSettled = false;
  /** Kept so that a sleep, whose handler never returns, can end it. */
  span: Span | undefined;
  /** How it ends, once a handler that was told to stop has done so. */
  private interruption: Ending | undefined;
  private progress: string | undefined;
  private logs: { lines: string[]; from: number } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private controller: AbortController | undefined;

  constructor(
    readonly parts: JobParts,
    private readonly holder: string,
    private readonly owner: DeliveryOwner,
  ) {
    this.job = new HandledJob(parts, this);
    const { timeoutMs } = parts.options;
    if (timeoutMs) {
      const late = () =>
        new CorralError("JOB_TIMEOUT", `the handler ran past its timeoutMs of ${timeoutMs}.`);
      this.timer = setTimeout(() => this.interrupt(late()), timeoutMs);
    }
  }

  /** Made on first use: a controller costs more than all the rest of a delivery. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    return this.controller.signal;
  }

  abort(reason: CorralError): void {
    this.controller ??= new AbortController();
    this.controller.abort(reason);
  }

  /** The first ending counts. */
  end(ending: Ending): void {
    if (this.ending) return;
    clearTimeout(this.timer);
    this.ending = this.interruption ?? ending;
    this.owner.onEnded(this);
  }

  /** Fails the attempt. The next job of its group must not start beside the handler, so it waits a lease for it. */
  interrupt(reason: CorralError): void {
    if (this.ending || this.interruption) return;
    const ending = failure("fail", reason);
    if (this.job.group === null) this.end(ending);
    else {
      this.interruption = ending;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.end(ending), this.owner.leaseMs);
    }
    this.abort(reason);
  }

  /** The ending, or else a renewal. */
  toReport(): Report {
    const { ending, progress, logs } = this;
    return {
      id: this.job.id,
      holder: this.holder,
      kind: ending?.kind ?? "renew",
      value: ending?.value ?? String(this.owner.leaseMs),
      details:
        progress || logs
          ? { ...ending?.details, progress, logs: logs?.lines.slice(), logsFrom: logs?.from }
          : ending?.details,
      group: this.parts.options.group,
    };
  }

  /** Forgets the log lines that Redis now has. */
  noteHeard({ details }: Report): void {
    if (!this.logs || !details?.logs) return;
    const heard = (details.logsFrom ?? 0) + details.logs.length - this.logs.from;
    this.logs.from += this.logs.lines.splice(0, heard).length;
  }

  setProgress(json: string): void {
    if (this.ending) return;
    this.progress = json;
    this.owner.report(this);
  }

  log(json: string): void {
    if (this.ending) return;
    this.logs ??= { lines: [], from: 0 };
    if (this.logs.lines.push(json) > MAX_LOG_LINES) {
      this.logs.lines.shift();
      this.logs.from++;
    }
    this.owner.report(this);
  }

  async saveStep(step?: Ending): Promise<void> {
    const { leases, keys } = this.owner;
    await this.whileHeld(async () => {
      if (!step) return;
      const details = { ...step.details, endingFollows: true } as const;
      await leases.report(keys, { ...step, details, id: this.job.id, holder: this.holder }, false);
    });
  }

  sleep(sleep: Ending): void {
    this.end(sleep);
    this.span?.end();
    this.abort(new CorralError("LEASE_LOST", "the job is asleep, and goes on in a later run."));
  }

  readChildren(): Promise<ChildOutcome[]> {
    const { context, keys } = this.owner;
    return this.whileHeld(() => readChildren(context, keys, this.job.id));
  }

  /** Tries a call through outages, until the job is no longer this worker's. It never settles after a sleep. */
  private async whileHeld<Result>(call: () => Promise<Result>): Promise<Result> {
    for (;;) {
      if (this.isAsleep) return never();
      this.signal.throwIfAborted();
      if (this.ending) throw leaseLost();
      try {
        const result = await call();
        return this.isAsleep ? never() : result;
      } catch (error) {
        if (this.isAsleep) return never();
        if (hasCode(error, "JOB_CANCELLED")) this.interrupt(error);
        else if (hasCode(error, "LEASE_LOST", "NOT_FOUND")) this.abort(leaseLost());
        else if (isRedisOutage(error) && error.code !== "REDIS_DENIED") await delay(RETRY_MS);
        else throw error;
      }
    }
  }

  private get isAsleep(): boolean {
    return this.ending?.kind === "sleep";
  }
}
