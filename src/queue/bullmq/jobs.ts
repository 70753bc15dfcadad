import { MAX_JSON_BYTES } from "../../support/json.js";
import type { QueueStatus } from "../settings.js";
import { type ArrivalOutcome, importJobs } from "../store/import.js";
import { QueueKeys } from "../store/keys.js";
import type { Move } from "./import.js";
import { nextJobId } from "./schedulers.js";
import type { Place, SourceJob } from "./source.js";
import { type TranslatedJob, translateJob } from "./translate.js";

const JOBS_PER_STEP = 250;
const BYTES_PER_STEP = 4 * 1024 * 1024;

const REASONS = {
  tooLarge: "The data is over 1 MB.",
  keyTaken: "An unfinished job already has its key, and stands for it.",
  unfinished: "The queue is at its maxLength. Raise that, and import again.",
  dead: "A failed job that keepDead or keepDeadMs would drop. Raise them, and import again.",
};

/** Moves the jobs in order, in bounded steps. */
export class JobMover {
  private readonly keys: QueueKeys;
  /** Counted here too, for a dry run, and so that no job overtakes one that did not fit. */
  private readonly room: { unfinished: number; dead: number };
  private readonly keepsDeadSince: number;

  constructor(
    private readonly move: Move,
    { counts, maxLength, keepDead, keepDeadMs }: QueueStatus,
  ) {
    this.keys = new QueueKeys(move.context, move.queue.name);
    this.room = {
      unfinished: (maxLength ?? Number.MAX_SAFE_INTEGER) - counts.waiting - counts.delayed,
      dead: keepDead - counts.dead,
    };
    this.keepsDeadSince = Date.now() - (keepDeadMs ?? Infinity);
  }

  async moveAll(schedulers: [id: string, nextRunAt: number][]): Promise<void> {
    const { source, checkPaused } = this.move;
    const nextRuns = new Set(schedulers.map(([id, nextRunAt]) => nextJobId(id, nextRunAt)));
    // Its schedule will add that job anew.
    const isNextRun = ({ id, fields }: SourceJob) => nextRuns.has(id) && !fields.processedOn;
    const places = await source.places();
    for (let start = 0; start < places.length; start += JOBS_PER_STEP) {
      for (const part of await this.splitByData(places.slice(start, start + JOBS_PER_STEP))) {
        const [found] = await Promise.all([
          Promise.all(part.map((place) => source.job(place))),
          checkPaused(),
        ]);
        const jobs = found.filter((job) => job.fields.timestamp && !isNextRun(job)).flatMap(this.translate);
        const bytesOf = ({ record, arrival }: TranslatedJob) =>
          record.length + JSON.stringify(arrival).length;
        for (const step of splitByBytes(jobs, bytesOf)) await this.add(step);
      }
    }
  }

  private async splitByData(places: Place[]): Promise<Place[][]> {
    const { source, report } = this.move;
    const sized = await Promise.all(
      places.map(async (place) => ({ ...place, bytes: await source.dataBytes(place.id) })),
    );
    for (const { id, bytes } of sized) if (bytes > MAX_JSON_BYTES) report.leave(id, REASONS.tooLarge);
    const fitting = sized.filter(({ bytes }) => bytes <= MAX_JSON_BYTES);
    return splitByBytes(fitting, ({ bytes }) => bytes);
  }

  private readonly translate = (found: SourceJob): TranslatedJob[] => {
    const job = this.move.report.unlessRefused(found.id, () => {
      const job = translateJob(found, this.move.source.root);
      if ((job.arrival.diedAt ?? Infinity) < this.keepsDeadSince) throw new Error(REASONS.dead);
      return job;
    });
    return job ? [job] : [];
  };

  private async add(jobs: TranslatedJob[]): Promise<void> {
    const { keys, room } = this;
    const { context, isDryRun } = this.move;
    const store = () =>
      context.redis.run(importJobs, keys.all, [
        keys.channelRoot,
        JSON.stringify({ items: jobs.map(({ arrival }) => arrival), room, isDryRun }),
        ...jobs.map(({ record }) => record),
      ]);
    const [dues, outcomes] = await (isDryRun ? store() : context.names.addAround(keys.name, store));
    context.noteDues(keys, dues);
    for (const [index, job] of jobs.entries()) this.count(job, outcomes[index] as ArrivalOutcome);
  }

  private count({ id, state, changes }: TranslatedJob, outcome: ArrivalOutcome): void {
    const { report } = this.move;
    const kind = state === "dead" ? "dead" : "unfinished";
    if (outcome === "moved") {
      this.room[kind]--;
      report.move(state, changes);
    } else if (outcome === "full") {
      this.room[kind] = 0;
      report.leave(id, REASONS[kind]);
    } else if (outcome === "keyTaken") report.leave(id, REASONS.keyTaken);
    else report.movedBefore++;
  }
}

function splitByBytes<Item>(items: Item[], bytesOf: (item: Item) => number): Item[][] {
  const parts: Item[][] = [];
  let bytes = Infinity;
  for (const item of items) {
    if (bytes > BYTES_PER_STEP) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1)?.push(item);
    bytes += bytesOf(item);
  }
  return parts;
}
