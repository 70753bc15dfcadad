import { Wakeup } from "../../redis/wakeup.js";
import { checkOptionNames } from "../../support/checks.js";
import { CorralError, isRedisOutage } from "../../support/errors.js";
import type { QueueContext } from "../context.js";
import type { DueTimers } from "../due-timers.js";
import type { ReservedJob } from "../job.js";
import { DEFAULTS, MAX_LONG_POLLS, RETRY_MS } from "../limits.js";
import { option } from "../options.js";
import { decodeJob } from "../store/describe.js";
import type { QueueKeys } from "../store/keys.js";
import { decodeHolder, firstRun } from "../store/run.js";
import { tokenOf } from "./lease-calls.js";
import type { JobRequest, Leased, Leases } from "./leases.js";

export interface ReserveOptions {
  /** The most jobs to take: 1 by default, 1,000 at most. */
  count?: number;
  /** How long they are yours, unless extended. Default 30,000. */
  leaseMs?: number;
  /** How long to wait for a first job: 0 by default, 60,000 at most. */
  waitMs?: number;
  /** Ends the call with no jobs. Any that were just taken for it go back without costing an attempt. */
  signal?: AbortSignal;
}

interface Poll {
  request: JobRequest;
  end(outcome?: Leased | Error): void;
}

/** One queue's long polls, oldest first. Only the first asks Redis, so a hint costs one call, not one each. */
interface Line {
  polls: Set<Poll>;
  wakeup: Wakeup;
  isServing: boolean;
}

/** `reserve`, for consumers that run their own loop. */
export class Reservations {
  private readonly lines = new Map<string, Line>();
  private readonly underWay = new Set<Promise<unknown>>();
  private pollCount = 0;
  private closed = false;

  constructor(
    private readonly context: QueueContext,
    private readonly leases: Leases,
    private readonly scheduleTimers: DueTimers,
  ) {}

  async reserve<Data>(keys: QueueKeys, options: ReserveOptions): Promise<ReservedJob<Data>[]> {
    checkOptionNames(options, ["count", "leaseMs", "waitMs", "signal"]);
    const count = option("count", options.count, 1);
    const leaseMs = option("leaseMs", options.leaseMs, DEFAULTS.leaseMs);
    const waitMs = option("waitMs", options.waitMs, 0);
    const { signal } = options;
    if (this.closed) throw new CorralError("CLOSED", "the toolkit is closing, and hands out no more jobs.");
    if (signal?.aborted) return [];

    const request = { count, leaseMs, lastChances: count, willSleep: false };
    const isWanted = () => !signal?.aborted && !this.closed;
    let taken: Leased | undefined = await this.take(keys, request, isWanted);
    if (taken.jobs.length === 0 && (taken.dues?.[0] ?? 1) <= 0) {
      await this.scheduleTimers.run(keys);
      taken = await this.take(keys, request, isWanted);
    }
    if (taken.jobs.length === 0 && waitMs > 0 && isWanted()) {
      taken = await this.wait(keys, { ...request, willSleep: true }, waitMs, signal);
    }
    return taken ? toJobs(taken) : [];
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const { polls } of this.lines.values()) for (const poll of polls) poll.end();
    await Promise.allSettled(this.underWay);
  }

  private take(keys: QueueKeys, request: JobRequest, isWanted: () => boolean, deliver?: Poll["end"]) {
    const taking = this.leases.reportAndReserve(keys, [], request).then(async (taken) => {
      if (taken.jobs.length === 0) return taken;
      if (isWanted()) {
        deliver?.(taken);
        return taken;
      }
      await this.leases.giveBack(keys, taken);
      return { ...taken, jobs: [], sleepMs: null };
    });
    this.underWay.add(taking);
    return taking.finally(() => this.underWay.delete(taking));
  }

  private wait(keys: QueueKeys, request: JobRequest, waitMs: number, signal: AbortSignal | undefined) {
    if (this.pollCount >= MAX_LONG_POLLS) {
      throw new CorralError("BUSY", `${MAX_LONG_POLLS} calls already wait for jobs here. Try again shortly.`);
    }
    const line = this.lines.get(keys.name) ?? this.openLine(keys);
    return new Promise<Leased | undefined>((resolve, reject) => {
      const giveUp = () => poll.end();
      const timer = setTimeout(giveUp, waitMs);
      const poll: Poll = {
        request,
        end: (outcome) => {
          if (!line.polls.delete(poll)) return;
          this.pollCount--;
          clearTimeout(timer);
          signal?.removeEventListener("abort", giveUp);
          if (line.polls.size === 0) {
            line.wakeup.stop();
            this.lines.delete(keys.name);
          }
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome);
        },
      };
      signal?.addEventListener("abort", giveUp);
      line.polls.add(poll);
      this.pollCount++;
    });
  }

  private openLine(keys: QueueKeys): Line {
    const wakeup = new Wakeup(this.context, keys.channel("wake"), () => void this.serve(keys, line));
    const line: Line = { polls: new Set(), wakeup, isServing: false };
    this.lines.set(keys.name, line);
    return line;
  }

  private async serve(keys: QueueKeys, line: Line): Promise<void> {
    if (line.isServing) return;
    line.isServing = true;
    const { polls, wakeup } = line;
    while (polls.size > 0) {
      const [poll] = polls as unknown as [Poll];
      const hintsBefore = wakeup.count;
      try {
        const { sleepMs } = await this.take(keys, poll.request, () => polls.has(poll), poll.end);
        if (sleepMs === null || hintsBefore !== wakeup.count) continue;
        wakeup.wakeIn(sleepMs);
        break;
      } catch (error) {
        if (isRedisOutage(error)) {
          wakeup.wakeIn(RETRY_MS);
          break;
        }
        poll.end(error as Error);
      }
    }
    line.isServing = false;
  }
}

function toJobs<Data>({ jobs, holder }: Leased): ReservedJob<Data>[] {
  const { startedAt = 0, leaseMs } = decodeHolder(holder);
  return jobs.map(({ id, record, earlierRun }) => {
    const [run, history] = earlierRun ?? [firstRun(holder), null];
    const job = decodeJob([id, record, run, startedAt + leaseMs, history]);
    return Object.assign(job, { token: tokenOf(holder, id) }) as ReservedJob<Data>;
  });
}
