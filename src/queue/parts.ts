import type { ModuleContext } from "../redis/context.js";
import { NameIndex } from "../redis/name-index.js";
import { Streams } from "../redis/stream/index.js";
import { CorralError } from "../support/errors.js";
import type { QueueContext } from "./context.js";
import { DueTimers } from "./due-timers.js";
import { Handovers } from "./flows/handovers.js";
import { KEEP_EVENTS_MS, MAX_FLOW_LEVELS } from "./limits.js";
import { Operator } from "./operator.js";
import { Producer } from "./producer.js";
import { Reader } from "./reader.js";
import { Results } from "./results.js";
import { Scheduler } from "./schedules/scheduler.js";
import { namesKey, type QueueKeys } from "./store/keys.js";
import { Leases } from "./worker/leases.js";
import { Reservations } from "./worker/reservations.js";
import { QueueWorker, type WorkOptions } from "./worker/worker.js";

/** What the queues of one toolkit share. A `Queue` holds nothing itself, so it is cheap to make and drop. */
export class QueueParts {
  readonly context: QueueContext;
  readonly scheduler: Scheduler;
  readonly scheduleTimers: DueTimers;
  readonly handovers: Handovers;
  readonly handoverTimers: DueTimers;
  readonly producer: Producer;
  readonly leases: Leases;
  readonly reservations: Reservations;
  readonly results: Results;
  readonly reader: Reader;
  readonly operator: Operator;
  private readonly workers = new Set<{ close(): Promise<void> }>();
  private eventStreams: Streams | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    moduleContext: ModuleContext,
    private readonly onWorkerStart: () => void,
  ) {
    const context: QueueContext = {
      ...moduleContext,
      names: new NameIndex(moduleContext.redis, namesKey(moduleContext)),
      noteDues: (keys, dues) => {
        if (!dues) return;
        this.scheduleTimers.expect(keys, dues[0]);
        this.handoverTimers.expect(keys, dues[1]);
      },
    };
    this.context = context;
    this.scheduler = new Scheduler(context);
    this.scheduleTimers = new DueTimers(context, this.scheduler);
    this.handovers = new Handovers(context);
    this.handoverTimers = new DueTimers(context, this.handovers);
    this.producer = new Producer(context);
    this.leases = new Leases(context);
    this.reservations = new Reservations(context, this.leases, this.scheduleTimers);
    this.results = new Results(context);
    this.reader = new Reader(context, this.scheduleTimers, this.results);
    this.operator = new Operator(context, this.reader);
  }

  startWorker<Data, Result>(
    keys: QueueKeys,
    handler: unknown,
    options: WorkOptions,
  ): QueueWorker<Data, Result> {
    if (this.closing) throw new CorralError("CLOSED", "the toolkit was closed, so no worker can start.");
    const forget = (): void => void this.workers.delete(worker);
    const worker = new QueueWorker<Data, Result>(this.context, this.leases, keys, handler, options, forget);
    this.workers.add(worker);
    this.onWorkerStart();
    return worker;
  }

  streams(): Streams {
    if (this.closing) throw new CorralError("CLOSED", "the toolkit was closed.");
    this.eventStreams ??= new Streams(this.context, { keepMs: KEEP_EVENTS_MS });
    return this.eventStreams;
  }

  close(): Promise<void> {
    this.closing ??= (async () => {
      this.scheduleTimers.close();
      await Promise.all([this.reservations.close(), ...[...this.workers].map((worker) => worker.close())]);
      // This may be the last process that knows of them. One can lead to the next, a level at a time.
      await this.handoverTimers.catchUp(2 * MAX_FLOW_LEVELS);
      this.handoverTimers.close();
      this.results.close();
      this.eventStreams?.close();
      await this.leases.close();
    })();
    return this.closing;
  }
}
