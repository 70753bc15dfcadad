import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers";
import type { ModuleContext } from "../redis/context.js";
import { Wakeup } from "../redis/wakeup.js";
import { checkInteger, HOUR_MS, SECOND_MS } from "../support/checks.js";
import { withDeadline } from "../support/deadline.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { toJson } from "../support/json.js";
import { type ActiveJob, Delivery } from "./delivery.js";
import { PermanentJobError } from "./job.js";
import type { QueueKeys } from "./keys.js";
import { type Exchanged, encodeError, type Leases, leaseLost, type Report } from "./leases.js";
import { DEFAULTS, MAX_CALL_BYTES, RETRY_MS } from "./limits.js";
import { MARK, REFUSED } from "./records.js";

export type JobHandler<Data, Result> = (job: ActiveJob<Data>) => Result | Promise<Result>;

export interface WorkOptions {
  /** Jobs handled at once: 1 by default, 10,000 at most. */
  concurrency?: number;
  /** How long a job stays this worker's after its last sign of life. At least 100, and 30,000 by default. */
  leaseMs?: number;
  /** How long `close` waits for running jobs, before it aborts them and gives them back. Default 10,000. */
  drainMs?: number;
}

/** Each is emitted after Redis has answered. */
export interface WorkerEvents<Data, Result> {
  completed: [job: ActiveJob<Data>, result: Result];
  /** An attempt failed. */
  failed: [job: ActiveJob<Data>, error: unknown];
  /** Follows `failed` when no attempt will follow. */
  dead: [job: ActiveJob<Data>, error: unknown];
  /** The job was removed or has gone to another worker, so this one's outcome is not recorded. */
  lost: [job: ActiveJob<Data>];
}

const MAX_CALLS_IN_FLIGHT = 4;
const MAX_JOBS_PER_CALL = 128;

/** Runs a handler on a queue's jobs. Each call to Redis reports the finished ones and refills their slots. */
export class QueueWorker<Data = unknown, Result = unknown> extends EventEmitter<WorkerEvents<Data, Result>> {
  private readonly concurrency: number;
  private readonly leaseMs: number;
  private readonly drainMs: number;
  private readonly running = new Set<Delivery<Data>>();
  private readonly outbox: Delivery<Data>[] = [];
  private readonly wakeup: Wakeup;
  private readonly renewer: NodeJS.Timeout;
  /**
   * A job that kills its process takes its neighbours' attempts with it. So of the jobs that a lapse has
   * left with one attempt, a worker runs one at a time: this is that job, or the call that may bring it.
   */
  private suspect: Delivery<Data> | "asked" | undefined;
  private line: "long" | "unknown" | "empty" = "unknown";
  private callsInFlight = 0;
  private slotsAskedFor = 0;
  private isPumpDue = false;
  private retryTimer: NodeJS.Timeout | undefined;
  private isFailing = false;
  private onQuiet: (() => void) | undefined;
  private closing: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    private readonly context: ModuleContext,
    private readonly leases: Leases,
    private readonly keys: QueueKeys,
    private readonly handler: JobHandler<Data, Result>,
    { concurrency = 1, leaseMs = DEFAULTS.leaseMs, drainMs = 10 * SECOND_MS }: WorkOptions,
    private readonly onClosed: () => void,
  ) {
    super({ captureRejections: true });
    if (typeof handler !== "function") throw invalidInput("handler", "must be a function");
    this.concurrency = checkInteger("concurrency", concurrency, 1, 10_000);
    this.leaseMs = checkInteger("leaseMs", leaseMs, 100, HOUR_MS);
    this.drainMs = checkInteger("drainMs", drainMs, 0, HOUR_MS);
    this.wakeup = new Wakeup(context, keys.wakeChannel, () => {
      if (this.line === "empty") this.line = "unknown";
      this.pumpSoon();
    });
    this.renewer = setInterval(() => this.running.forEach(this.post), leaseMs / 3);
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
    this.wakeup.stop();
    const quiet = new Promise<void>((resolve) => {
      this.onQuiet = resolve;
    });
    this.pumpSoon();
    await withDeadline(quiet, this.drainMs, Error).catch(() => undefined);
    const reason = new CorralError("CLOSED", "the worker closed, and the job goes back to its queue.");
    for (const delivery of this.running) {
      this.end(delivery, "release", "", reason);
      delivery.aborter.abort(reason);
    }
    await withDeadline(quiet, 2 * this.context.redis.timeoutMs, Error).catch(() => undefined);
    this.isClosed = true;
    clearInterval(this.renewer);
    clearTimeout(this.retryTimer);
    this.onClosed();
  }

  private readonly post = (delivery: Delivery<Data>): void => {
    if (!delivery.isInOutbox && !delivery.isSettled) {
      delivery.isInOutbox = true;
      this.outbox.push(delivery);
    }
    this.pumpSoon();
  };

  private pumpSoon(): void {
    if (this.isPumpDue) return;
    this.isPumpDue = true;
    setImmediate(() => {
      this.isPumpDue = false;
      this.pump();
    });
  }

  private pump(): void {
    // Half the slots a call, so that Node runs one half while Redis serves the other.
    const perCall = Math.min(Math.ceil(this.concurrency / 2), MAX_JOBS_PER_CALL);
    while (!this.isClosed && !this.retryTimer && this.callsInFlight < MAX_CALLS_IN_FLIGHT) {
      const reporting = this.takeFromOutbox(perCall);
      const room = this.concurrency - this.running.size - this.slotsAskedFor - this.outbox.length;
      const isWorthAsking =
        reporting.length > 0 || this.line === "long" || (this.line === "unknown" && this.slotsAskedFor === 0);
      const count = isWorthAsking && !this.closing ? Math.max(Math.min(room, perCall), 0) : 0;
      if (reporting.length === 0 && count === 0) break;
      void this.exchange(reporting, count);
    }
    if (this.running.size + this.outbox.length + this.callsInFlight === 0) this.onQuiet?.();
  }

  private takeFromOutbox(most: number): Delivery<Data>[] {
    let count = 0;
    let bytes = 0;
    for (const delivery of this.outbox) {
      delivery.isInOutbox = false;
      bytes += delivery.ending?.value.length ?? 0;
      if (++count === most || bytes > MAX_CALL_BYTES / 4) break;
    }
    return this.outbox.splice(0, count);
  }

  private async exchange(reporting: Delivery<Data>[], count: number): Promise<void> {
    const { keys, leaseMs, wakeup } = this;
    const reports = reporting.map((delivery) => delivery.toReport(leaseMs));
    const rings = wakeup.count;
    const suspects = count > 0 && !this.suspect ? 1 : 0;
    const mayMissSuspect = this.suspect === "asked";
    if (suspects) this.suspect = "asked";
    this.callsInFlight++;
    this.slotsAskedFor += count;
    try {
      const reply = await this.leases.exchange(keys, reports, { count, leaseMs, suspects, wantsHint: true });
      this.isFailing = false;
      reporting.forEach((delivery, index) => {
        this.settle(delivery, (reports[index] as Report).kind, reply.marks[index]);
      });
      if (this.closing) await this.leases.giveBack(keys, reply);
      else this.startAll(reply);
      if (reply.sleepMs !== null) {
        // The line was empty; a job arrived; its hint overtook this reply.
        this.line = rings === wakeup.count && !mayMissSuspect ? "empty" : "unknown";
        wakeup.wakeIn(reply.sleepMs);
      } else if (count > 0) this.line = "long";
    } catch (error) {
      this.retryLater(reporting, error);
    }
    if (suspects && this.suspect === "asked") this.suspect = undefined;
    this.callsInFlight--;
    this.slotsAskedFor -= count;
    this.pumpSoon();
  }

  /** Every report can be repeated safely, whether or not the first one landed. */
  private retryLater(reporting: Delivery<Data>[], error: unknown): void {
    reporting.forEach(this.post);
    this.line = "unknown";
    if (this.isClosed) return;
    this.retryTimer ??= setTimeout(() => {
      this.retryTimer = undefined;
      this.pump();
    }, RETRY_MS);
    if (!this.isFailing) this.context.onError(error);
    this.isFailing = true;
  }

  private startAll({ ids, records, runs, secret, suspectsTaken }: Exchanged): void {
    ids.forEach((id, index) => {
      const delivery = new Delivery(id, records[index] as string, runs[index], secret, this.post);
      if (index < suspectsTaken) this.suspect = delivery;
      this.running.add(delivery);
      void this.run(delivery);
    });
  }

  private async run(delivery: Delivery<Data>): Promise<void> {
    const { timeoutMs } = delivery;
    if (timeoutMs) {
      delivery.timer = setTimeout(() => {
        const error = new CorralError("JOB_TIMEOUT", `the handler ran past its timeoutMs of ${timeoutMs}.`);
        this.end(delivery, "fail", encodeError(error), error);
        delivery.aborter.abort(error);
      }, timeoutMs);
    }
    let hasReturned = false;
    try {
      const result = await this.handler(delivery.job);
      hasReturned = true;
      this.end(delivery, "complete", result === undefined ? "" : toJson("result", result), result);
    } catch (error) {
      // If only the result cannot be stored, another attempt would repeat work that was done.
      const isFinal = hasReturned || error instanceof PermanentJobError;
      this.end(delivery, isFinal ? "bury" : "fail", encodeError(error), error);
    }
  }

  private end(delivery: Delivery<Data>, kind: Report["kind"], value: string, outcome: unknown): void {
    if (!this.running.delete(delivery)) return;
    clearTimeout(delivery.timer);
    delivery.ending = { kind, value, outcome };
    if (this.suspect === delivery) {
      this.suspect = undefined;
      if (this.line === "empty") this.line = "unknown";
    }
    this.post(delivery);
  }

  private settle(delivery: Delivery<Data>, sent: Report["kind"], mark: string | undefined): void {
    // A renewal that was overtaken by the ending says nothing about it.
    if (delivery.isSettled || (sent === "extend" && (delivery.ending || mark === MARK.active))) return;
    delivery.isSettled = true;
    const { job, ending } = delivery;
    if (mark === MARK.completed) this.tell("completed", job, ending?.outcome);
    else if (mark === MARK.failed || mark === MARK.failedForGood) this.tell("failed", job, ending?.outcome);
    if (mark === MARK.failedForGood) this.tell("dead", job, ending?.outcome);
    if (mark === REFUSED.lost || mark === REFUSED.gone) {
      if (!ending) delivery.aborter.abort(leaseLost());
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
