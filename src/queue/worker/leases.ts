import { randomUUID } from "node:crypto";
import { MAX_BATCH_COST } from "../../redis/batch.js";
import { CorralError, hasCode } from "../../support/errors.js";
import type { QueueContext } from "../context.js";
import { jobCancelled, leaseLost, noSuchJob } from "../errors.js";
import { MAX_STEPS, RETRY_MS } from "../limits.js";
import type { StoredJob } from "../store/describe.js";
import type { QueueKeys } from "../store/keys.js";
import { decodeOptions } from "../store/record.js";
import { encodeReports, REFUSED, type Report } from "../store/report.js";
import { findLeased, reportAndReserve, reportOne } from "../store/reserve.js";
import type { StartedJobs } from "../store/select.js";
import type { JobParts } from "./active-job.js";

export interface JobRequest {
  count: number;
  leaseMs: number;
  /** How many of the jobs may be on a last attempt after a lapsed lease. */
  lastChances: number;
  /** Whether the consumer will sleep if the line runs out. */
  willSleep: boolean;
}

export type Leased = Awaited<ReturnType<Leases["reportAndReserve"]>>;

const NO_JOBS: JobRequest = { count: 0, leaseMs: 0, lastChances: 0, willSleep: false };

/** The secrets of one queue's calls whose reply was lost. Jobs may be leased under them to nobody. */
interface LostReplies {
  keys: QueueKeys;
  secrets: Set<string>;
  recalling?: Promise<void>;
}

/** Hands out leases and takes reports. The jobs of one call share a secret, which is made here. */
export class Leases {
  private readonly lostReplies = new Map<string, LostReplies>();
  private recallTimer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly context: QueueContext) {}

  async reportAndReserve(
    keys: QueueKeys,
    reports: Report[],
    { count, leaseMs, lastChances, willSleep }: JobRequest,
  ) {
    // First, or this call's sweep could count an attempt for a job that nobody received.
    const lost = count > 0 && this.lostReplies.get(keys.name);
    if (lost) await this.recall(lost);

    const secret = randomUUID().slice(-17);
    try {
      const [dues, statuses, sleepMs = null, holder = "", lastChanceId, ...started] =
        await this.context.redis.run(reportAndReserve, keys.working, [
          keys.channelRoot,
          encodeReports(reports),
          count,
          secret,
          leaseMs,
          lastChances,
          willSleep ? 1 : 0,
        ]);
      this.context.noteDues(keys, dues);
      return { dues, statuses, sleepMs, secret, holder, lastChanceId, jobs: toParts(started) };
    } catch (error) {
      if (count > 0 && hasCode(error, "REDIS_NO_REPLY")) this.noteLostReply(keys, secret);
      throw error;
    }
  }

  /** Sends one report, and rejects if it is refused. Gives the job as that left it, if `wantsJob`. */
  async report(keys: QueueKeys, report: Report, wantsJob: boolean): Promise<StoredJob | null> {
    const { id, holder, kind, value, details = false } = report;
    const [dues, status, job] = await this.context.redis.runBatched(
      reportOne,
      keys.working,
      [keys.channelRoot, id, holder, kind, value, JSON.stringify(details), wantsJob ? 1 : 0],
      { cost: MAX_BATCH_COST / 16 },
    );
    this.context.noteDues(keys, dues);
    const refusal = refusalOf(status);
    if (refusal) throw refusal;
    return job;
  }

  /** Returns jobs that nobody will run, at no cost of an attempt. If Redis is away, it does so later. */
  async giveBack(keys: QueueKeys, { jobs, holder, secret }: Leased): Promise<void> {
    if (jobs.length === 0) return;
    const reports = jobs.map(({ id }) => release(id, holder));
    await this.reportAndReserve(keys, reports, NO_JOBS).catch(() => this.noteLostReply(keys, secret));
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.recallTimer);
    await this.recallAll();
  }

  private noteLostReply(keys: QueueKeys, secret: string): void {
    const lost = this.lostReplies.get(keys.name) ?? { keys, secrets: new Set() };
    this.lostReplies.set(keys.name, lost);
    lost.secrets.add(secret);
    this.recallSoon();
  }

  private recallSoon(): void {
    if (this.closed || this.lostReplies.size === 0) return;
    this.recallTimer ??= setTimeout(async () => {
      await this.recallAll();
      this.recallTimer = undefined;
      this.recallSoon();
    }, RETRY_MS);
  }

  private async recallAll(): Promise<void> {
    await Promise.allSettled([...this.lostReplies.values()].map((lost) => this.recall(lost)));
  }

  private recall(lost: LostReplies): Promise<void> {
    lost.recalling ??= this.findAndRelease(lost).finally(() => {
      lost.recalling = undefined;
    });
    return lost.recalling;
  }

  private async findAndRelease({ keys, secrets }: LostReplies): Promise<void> {
    const sought = [...secrets];
    const reports = new Map<string, Report>();
    let cursor = "0";
    do {
      const [next, leases] = await this.context.redis.run(findLeased, keys.working, [cursor, ...sought]);
      for (const [id, holder] of leases) reports.set(id, release(id, holder));
      cursor = next;
    } while (cursor !== "0");
    // Each goes to the front of the line, so the newest go first.
    const newestFirst = [...reports.values()].sort((a, b) => Number(b.id) - Number(a.id));
    while (newestFirst.length > 0) await this.reportAndReserve(keys, newestFirst.splice(0, 500), NO_JOBS);
    for (const secret of sought) secrets.delete(secret);
    if (secrets.size === 0) this.lostReplies.delete(keys.name);
  }
}

function toParts(started: StartedJobs[]): JobParts[] {
  const jobs: JobParts[] = [];
  for (const [idText, records, earlierRuns] of started) {
    const ids = idText.split(" ");
    records.forEach((record, index) => {
      const id = ids[index] as string;
      jobs.push({ id, record, options: decodeOptions(record), earlierRun: earlierRuns?.[index] });
    });
  }
  return jobs;
}

function release(id: string, holder: string): Report {
  return { id, holder, kind: "release", value: "" };
}

/** The error that a report's answer stands for, if it is one. */
export function refusalOf(status: string | undefined): CorralError | undefined {
  switch (status) {
    case REFUSED.gone:
      return noSuchJob();
    case REFUSED.lost:
      return leaseLost();
    case REFUSED.cancelled:
      return jobCancelled();
    case REFUSED.timedOut:
      return new CorralError(
        "LEASE_LOST",
        "the attempt ran past the job's timeoutMs. Stop working on the job.",
      );
    case REFUSED.tooManySteps:
      return new CorralError(
        "TOO_LARGE",
        `a job may have ${MAX_STEPS} steps, with 1 MB of results between them.`,
      );
    default:
      return undefined;
  }
}
