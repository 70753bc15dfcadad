import { AsyncResource } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers";
import { isSpanContextValid } from "@opentelemetry/api";
import { Wakeup } from "../../redis/wakeup.js";
import { checkInteger, checkOptionNames, HOUR_MS, SECOND_MS } from "../../support/checks.js";
import { withDeadline } from "../../support/deadline.js";
import { CorralError } from "../../support/errors.js";
import { inSpanContinuing, markFailed } from "../../support/tracing.js";
import type { QueueContext } from "../context.js";
import { jobCancelled, leaseLost } from "../errors.js";
import { DEFAULTS, MAX_CALL_BYTES, MAX_LOG_LINE_LENGTH, RETRY_MS } from "../limits.js";
import type { QueueKeys } from "../store/keys.js";
import { REFUSED, type Report } from "../store/report.js";
import { RUN_STATUS } from "../store/run.js";
import type { ActiveJob } from "./active-job.js";
import { Delivery, type DeliveryOwner } from "./delivery.js";
import { type Ending, failure } from "./ending.js";
import { type Leased, type Leases, refusalOf } from "./leases.js";
import { inProcess, type Runner } from "./runners.js";
import { Threads } from "./threads.js";

export interface WorkOptions {
  /** Jobs handled at once: 1 by default, 10,000 at most, or 256 in threads. */
  concurrency?: number;
  /** How long a job stays this worker's after its last sign of life. At least 100, and 30,000 by default. */
  leaseMs?: number;
  /** How long `close` waits for running jobs, before it aborts them and gives them back. Default 10,000. */
  drainMs?: number;
}

/** Each is emitted after Redis has answered. */
export interface WorkerEvents<Data, Result> {
  /** The result is stored. */
  completed: [job: ActiveJob<Data>, result: Result];
  /** An attempt failed. */
  failed: [job: ActiveJob<Data>, error: unknown];
  /** Follows `failed` when no attempt will follow. */
  dead: [job: ActiveJob<Data>, error: unknown];
  /** The job was removed or has gone to another worker, so this one's outcome is not recorded. */
  lost: [job: ActiveJob<Data>];
  /** The job was cancelled while it ran here. */
  cancelled: [job: ActiveJob<Data>];
  /** The job will run again at no cost: it sleeps, asked to run later, or outlasted `drainMs`. */
  released: [job: ActiveJob<Data>];
}

const MAX_CALLS_IN_FLIGHT = 4;
const MAX_JOBS_PER_CALL = 128;

/** Runs a handler on a queue's jobs. Each call to Redis reports the finished ones and refills their slots. */
export class QueueWorker<Data = unknown, Result = unknown> extends EventEmitter<WorkerEvents<Data, Result>> {
  private readonly concurrency: number;
  private readonly drainMs: number;
  private readonly runner: Runner;
  private readonly owner: DeliveryOwner;
  private readonly running = new Set<Delivery>();
  private readonly toReport: Delivery[] = [];
  private readonly hints: Wakeup;
  private readonly cancels: Wakeup;
  private readonly renewer: NodeJS.Timeout;
  /** Handlers run in the AsyncLocalStorage context that started the worker, whoever wakes it. */
  private readonly scope = new AsyncResource("CorralWorker");
  /**
   * A job that kills its process takes its neighbours' attempts with it. So of the jobs that a lapse has
   * left with one attempt, a worker runs one at a time: this is that job, or the call that may bring it.
   */
  private lastChance: Delivery | "asked" | undefined;
  private line: "long" | "unknown" | "empty" = "unknown";
  private callsInFlight = 0;
  private slotsAskedFor = 0;
  private isPumpDue = false;
  private retryTimer: NodeJS.Timeout | undefined;
  private isFailing = false;
  private onQuiet: (() => void) | undefined;
  private closing: Promise<void> | undefined;
  private isClosed = false;

  /** @internal */
  constructor(
    private readonly context: QueueContext,
    leases: Leases,
    keys: QueueKeys,
    handler: unknown,
    options: WorkOptions,
    private readonly onClosed: () => void,
  ) {
    super({ captureRejections: true });
    checkOptionNames(options, ["concurrency", "leaseMs", "drainMs"]);
    const { concurrency = 1, leaseMs = DEFAULTS.leaseMs, drainMs = 10 * SECOND_MS } = options;
    this.concurrency = checkInteger("concurrency", concurrency, 1, 10_000);
    this.drainMs = checkInteger("drainMs", drainMs, 0, HOUR_MS);
    checkInteger("leaseMs", leaseMs, 100, HOUR_MS);
    const isFile = typeof handler === "string" || handler instanceof URL;
    this.runner = isFile ? new Threads(handler, concurrency, context.onError) : inProcess(handler);
    this.owner = { context, leases, keys, leaseMs, report: this.report, onEnded: this.onEnded };
    this.hints = new Wakeup(context, keys.channel("wake"), () => this.lookAgain());
    // A renewal's answer tells whether the cancel still stands. Without an id, some may have gone unheard.
    this.cancels = new Wakeup(context, keys.channel("cancel"), (id) => {
      for (const delivery of this.running) if (!id || delivery.job.id === id) this.report(delivery);
    });
    this.renewer = setInterval(() => this.running.forEach(this.report), leaseMs / 3);
    this.pumpSoon();
  }

  /** Takes no more jobs, and resolves once the running ones are finished or, after `drainMs`, given back. */
  close(): Promise<void> {
    this.closing ??= this.drain();
    return this.closing;
  }

  override [EventEmitter.captureRejectionSymbol](error: Error, ..._event: unknown[]): void {
    this.context.onError(error);
  }

  private async drain(): Promise<void> {
    this.hints.stop();
    const quiet = new Promise<void>((resolve) => {
      this.onQuiet = resolve;
    });
    this.pumpSoon();
    await withDeadline(quiet, this.drainMs, Error).catch(() => undefined);
    const reason = new CorralError("CLOSED", "the worker closed before the job had finished.");
    for (const delivery of this.running) {
      // A job with one attempt must never start twice.
      delivery.end(delivery.job.maxAttempts === 1 ? failure("fail", reason) : { kind: "release", value: "" });
      delivery.abort(reason);
    }
    await withDeadline(quiet, 2 * this.context.redis.timeoutMs, Error).catch(() => undefined);
    this.isClosed = true;
    this.cancels.stop();
    clearInterval(this.renewer);
    clearTimeout(this.retryTimer);
    await this.runner.close?.().catch(this.context.onError);
    this.onClosed();
  }

  private readonly report = (delivery: Delivery): void => {
    if (!delivery.isQueuedToReport && !delivery.isSettled) {
      delivery.isQueuedToReport = true;
      this.toReport.push(delivery);
    }
    this.pumpSoon();
  };

  private readonly onEnded = (delivery: Delivery): void => {
    this.running.delete(delivery);
    if (this.lastChance === delivery) {
      this.lastChance = undefined;
      this.lookAgain();
    }
    this.report(delivery);
  };

  private lookAgain(): void {
    if (this.line === "empty") this.line = "unknown";
    this.pumpSoon();
  }

  private pumpSoon(): void {
    if (this.isPumpDue) return;
    this.isPumpDue = true;
    setImmediate(() => {
      this.isPumpDue = false;
      this.scope.runInAsyncScope(this.pump, this);
    });
  }

  private pump(): void {
    // Half the slots a call, so that Node runs one half while Redis serves the other.
    const perCall = Math.min(Math.ceil(this.concurrency / 2), MAX_JOBS_PER_CALL);
    while (!this.isClosed && !this.retryTimer && this.callsInFlight < MAX_CALLS_IN_FLIGHT) {
      const reports = this.nextReports(perCall);
      const reporting = this.toReport.splice(0, reports.length);
      const room = this.concurrency - this.running.size - this.slotsAskedFor - this.toReport.length;
      const isWorthAsking =
        reports.length > 0 || this.line === "long" || (this.line === "unknown" && this.slotsAskedFor === 0);
      const count = isWorthAsking && !this.closing ? Math.max(Math.min(room, perCall), 0) : 0;
      if (reports.length === 0 && count === 0) break;
      void this.reportAndRefill(reporting, reports, count);
    }
    if (this.running.size + this.toReport.length + this.callsInFlight === 0) this.onQuiet?.();
  }

  private nextReports(most: number): Report[] {
    const reports: Report[] = [];
    let bytes = 0;
    for (const delivery of this.toReport) {
      const report = delivery.toReport();
      delivery.isQueuedToReport = false;
      // Redis may read the record, for its options.
      bytes += delivery.parts.record.length;
      bytes += report.value.length + (report.details?.logs?.length ?? 0) * MAX_LOG_LINE_LENGTH;
      if (reports.push(report) === most || bytes > MAX_CALL_BYTES / 4) break;
    }
    return reports;
  }

  private async reportAndRefill(reporting: Delivery[], reports: Report[], count: number): Promise<void> {
    const { keys, leases, leaseMs } = this.owner;
    const hintsBefore = this.hints.count;
    const cancelsBefore = this.cancels.count;
    const lastChances = count > 0 && !this.lastChance ? 1 : 0;
    const mayMissLastChance = this.lastChance === "asked";
    if (lastChances) this.lastChance = "asked";
    this.callsInFlight++;
    this.slotsAskedFor += count;
    try {
      const reply = await leases.reportAndReserve(keys, reports, {
        count,
        leaseMs,
        lastChances,
        willSleep: true,
      });
      this.isFailing = false;
      reporting.forEach((delivery, index) => {
        this.settle(delivery, reports[index] as Report, reply.statuses[index]);
      });
      if (this.closing) await leases.giveBack(keys, reply);
      else this.startAll(reply, cancelsBefore !== this.cancels.count);
      if (reply.sleepMs !== null) {
        // The line was empty; a job arrived; its hint overtook this reply.
        this.line = hintsBefore === this.hints.count && !mayMissLastChance ? "empty" : "unknown";
        this.hints.wakeIn(reply.sleepMs);
      } else if (count > 0) this.line = "long";
    } catch (error) {
      this.repeatLater(reporting, error);
    }
    if (lastChances && this.lastChance === "asked") this.lastChance = undefined;
    this.callsInFlight--;
    this.slotsAskedFor -= count;
    this.pumpSoon();
  }

  /** Every report can be repeated safely, whether or not the first one landed. */
  private repeatLater(reporting: Delivery[], error: unknown): void {
    reporting.forEach(this.report);
    this.line = "unknown";
    if (this.isClosed) return;
    this.retryTimer ??= setTimeout(() => {
      this.retryTimer = undefined;
      this.pump();
    }, RETRY_MS);
    if (!this.isFailing) this.context.onError(error);
    this.isFailing = true;
  }

  /** `mayBeCancelled` if word of a cancel has overtaken the reply. */
  private startAll({ jobs, holder, lastChanceId }: Leased, mayBeCancelled: boolean): void {
    // An SDK may be registered at any time, so the first job of each call looks for one.
    let isTraced = true;
    for (const parts of jobs) {
      const delivery = new Delivery(parts, holder, this.owner);
      if (parts.id === lastChanceId) this.lastChance = delivery;
      this.running.add(delivery);
      if (mayBeCancelled) this.report(delivery);
      if (isTraced || parts.options.traceparent) isTraced = this.runInSpan(delivery);
      else void this.runner.run(delivery).then((ending) => delivery.end(ending));
    }
  }

  /** Gives whether there was a span, and not only the stand-in of a process without an SDK. */
  private runInSpan(delivery: Delivery): boolean {
    const queue = this.owner.keys.name;
    const { id, name, attempts } = delivery.job;
    let hasSpan = false;
    void inSpanContinuing(
      delivery.parts.options.traceparent,
      `process ${queue}`,
      { kind: "consumer" },
      async (span) => {
        hasSpan = isSpanContextValid(span.spanContext());
        delivery.span = span.setAttributes({
          "messaging.system": "corral",
          "messaging.operation.type": "process",
          "messaging.destination.name": queue,
          "messaging.message.id": id,
          "corral.job.name": name ?? undefined,
          "corral.job.attempt": attempts,
        });
        delivery.end(await this.runner.run(delivery));
        const { kind, outcome } = delivery.ending as Ending;
        if (kind === "fail" || kind === "bury") markFailed(span, outcome);
      },
    );
    return hasSpan;
  }

  private settle(delivery: Delivery, sent: Report, status: string | undefined): void {
    const { ending } = delivery;
    delivery.noteHeard(sent);
    // A renewal that was overtaken by the ending says nothing about it.
    if (delivery.isSettled || (sent.kind === "renew" && (ending || status === RUN_STATUS.active))) return;
    if (status === REFUSED.cancelled && !ending) delivery.interrupt(jobCancelled());
    else if (status === REFUSED.tooManySteps) {
      delivery.ending = failure("bury", refusalOf(status));
      this.report(delivery);
    } else this.finish(delivery, status);
  }

  private finish(delivery: Delivery, status: string | undefined): void {
    const { job, ending } = delivery;
    delivery.isSettled = true;
    if (status === RUN_STATUS.completed) this.tell("completed", job, ending?.outcome);
    else if (status === RUN_STATUS.failed || status === RUN_STATUS.failedForGood) {
      this.tell("failed", job, ending?.outcome);
      if (status === RUN_STATUS.failedForGood) this.tell("dead", job, ending?.outcome);
    } else if (status === RUN_STATUS.released) this.tell("released", job);
    else if (status === REFUSED.cancelled) this.tell("cancelled", job);
    else {
      if (!ending) delivery.abort(leaseLost());
      this.tell("lost", job);
    }
  }

  /** A listener that throws must not keep the next event from being told. */
  private tell(event: keyof WorkerEvents<Data, Result>, ...args: unknown[]): void {
    try {
      (this as EventEmitter).emit(event, ...args);
    } catch (error) {
      this.context.onError(error);
    }
  }
}
