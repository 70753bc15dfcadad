import type { RedisTarget } from "../../redis/client.js";
import { Connection } from "../../redis/connection.js";
import { checkFlag, checkName, checkOptionNames, checkTimeZone } from "../../support/checks.js";
import { CorralError } from "../../support/errors.js";
import type { QueueContext } from "../context.js";
import type { Queue } from "../queue.js";
import { JobMover } from "./jobs.js";
import { type BullMQImportResult, Report } from "./report.js";
import { moveSchedulers } from "./schedulers.js";
import { BullMQSource } from "./source.js";

export interface BullMQImportOptions {
  /** Where BullMQ keeps the queue, in any form that `createToolkit` takes. By default the toolkit's state server. */
  from?: RedisTarget;
  /** BullMQ's `prefix`. Default `bull`. */
  prefix?: string;
  /** The queue that takes the jobs. By default it has the same name. */
  to?: string;
  /** For schedulers without `tz`: the zone of BullMQ's workers. Default `UTC`. */
  timeZone?: string;
  /** Reports what would happen, and writes nothing. The queue need not be paused for it. */
  dryRun?: boolean;
}

/** What the parts of one import share. */
export interface Move {
  context: QueueContext;
  source: BullMQSource;
  queue: Queue;
  isDryRun: boolean;
  report: Report;
  /** Rejects if BullMQ's workers could now take the jobs too. */
  checkPaused(): Promise<void>;
}

export async function importFromBullMQ(
  context: QueueContext,
  openQueue: (name: string) => Queue,
  name: string,
  options: BullMQImportOptions,
): Promise<BullMQImportResult> {
  checkOptionNames(options, ["from", "prefix", "to", "timeZone", "dryRun"]);
  const { from, prefix = "bull", to = name, timeZone, dryRun = false } = options;
  checkName("name", name);
  checkName("prefix", prefix);
  checkFlag("dryRun", dryRun);
  if (timeZone !== undefined) checkTimeZone("timeZone", checkName("timeZone", timeZone));
  const queue = openQueue(checkName("to", to));
  const ownConnection =
    from === undefined ? undefined : new Connection(from, "state", context.redis.timeoutMs);
  try {
    const source = new BullMQSource(ownConnection ?? context.redis, prefix, name);
    const checkPaused = async () => {
      if (!dryRun && !(await source.fields("meta")).paused) throw notPaused(name);
    };
    const report = new Report();
    const move = { context, source, queue, isDryRun: dryRun, report, checkPaused };
    report.notes.push(...(await notesOn(source)));
    await checkPaused();
    const schedulers = await source.schedulers();
    await new JobMover(move, await queue.status()).moveAll(schedulers);
    await moveSchedulers(move, schedulers, timeZone);
    return report.result();
  } finally {
    await ownConnection?.close();
  }
}

async function notesOn(source: BullMQSource): Promise<string[]> {
  const meta = await source.fields("meta");
  if (Object.keys(meta).length === 0) {
    throw new CorralError(
      "NOT_FOUND",
      `there is no BullMQ queue at ${source.root}meta. Check its name, its prefix, the server and the database number.`,
    );
  }
  const { paused, concurrency, max, duration } = meta;
  return [
    !paused && "BullMQ's queue is not paused. Pause it before the import.",
    concurrency && `BullMQ's global concurrency is not moved. Configure { concurrency: ${concurrency} }.`,
    max &&
      `BullMQ's global rate limit is not moved. Configure { rateLimit: { limit: ${max}, windowMs: ${duration} } }.`,
  ].filter((note): note is string => Boolean(note));
}

function notPaused(name: string): CorralError {
  return new CorralError(
    "QUEUE_NOT_PAUSED",
    `BullMQ's queue "${name}" is not paused, so its jobs could run twice. Call its pause(), and import again. What has come so far stays.`,
  );
}
