import { found, notFound } from "../../src/express/problems.js";
import type { GroupStatus, Job, JobFilter, Queue, QueueStatus, Toolkit } from "../../src/index.js";
import { JOB_STATES } from "../../src/queue/job.js";
import { MAX_ITEMS } from "../../src/support/checks.js";
import { invalidInput } from "../../src/support/errors.js";
import { withCleanUp } from "../clean-up.js";
import { counted, type Outcome, table } from "../output.js";
import type { Settings } from "../settings.js";
import { Stores } from "../stores.js";

const DEAD_JOBS_SHOWN = 10;
const GROUPS_SHOWN = 10;

function withKit(settings: Settings, work: (kit: Toolkit) => Promise<Outcome>): Promise<Outcome> {
  return withCleanUp(async (cleanUp) => work(await new Stores(settings, cleanUp, () => undefined).openKit()));
}

/** To the library any name is a queue, but here a mistyped one must not report that it was paused. */
function withQueue(
  settings: Settings,
  name: string,
  work: (queue: Queue, status: QueueStatus) => Promise<Outcome>,
): Promise<Outcome> {
  return withKit(settings, async (kit) => {
    const queue = kit.queue(name);
    const status = await queue.status();
    if (!status.exists) throw notFound("such queue. See corral queues list");
    return work(queue, status);
  });
}

export function listQueues(settings: Settings): Promise<Outcome> {
  return withKit(settings, async (kit) => {
    const items: QueueStatus[] = [];
    let cursor: string | undefined;
    do {
      const page = await kit.queues.list({ limit: MAX_ITEMS, cursor });
      items.push(...page.items);
      cursor = page.next ?? undefined;
    } while (cursor !== undefined);
    return { result: { items }, text: items.length > 0 ? statusTable(items) : "No queue has been used." };
  });
}

/** With an id, that job. Without, the queue, its busiest groups and its newest dead jobs. */
export function showQueue(settings: Settings, name: string, id: string | undefined): Promise<Outcome> {
  return withQueue(settings, name, async (queue, status) => {
    if (id !== undefined) {
      const job = found(await queue.getJob(id), "such job");
      return { result: job, text: JSON.stringify(job, null, 2) };
    }
    const { items: dead } = await queue.listJobs({ state: "dead", order: "desc", limit: DEAD_JOBS_SHOWN });
    const { items: groups } = await queue.groups.list({ limit: MAX_ITEMS });
    const busiest = groups.sort((a, b) => b.counts.waiting - a.counts.waiting).slice(0, GROUPS_SHOWN);
    const parts = [statusTable([status])];
    if (busiest.length > 0) parts.push(groupTable(busiest, status));
    if (dead.length > 0) parts.push(["The newest dead jobs:", ...dead.map(deadJobLine)].join("\n"));
    return { result: { ...status, busiestGroups: busiest, newestDead: dead }, text: parts.join("\n\n") };
  });
}

/** With an id, that job. Without, every dead job that matches and was not cancelled. */
export async function retryJobs(
  settings: Settings,
  name: string,
  id: string | undefined,
  filter: JobFilter,
): Promise<Outcome> {
  if (id !== undefined && Object.keys(filter).length > 0)
    throw invalidInput("id", "cannot be given with --name or --group");
  return withQueue(settings, name, async (queue) => {
    const result =
      id === undefined ? await queue.retryJobs(filter) : await queue.retryJob(id).then(() => ({ count: 1 }));
    return { result, text: `Retried ${counted(result.count, "job")}.` };
  });
}

export function setPaused(settings: Settings, name: string, paused: boolean): Promise<Outcome> {
  return withQueue(settings, name, async (queue) => ({
    result: await queue.configure({ paused }),
    text: paused ? `Paused ${name}. Running jobs finish, and no more start.` : `Resumed ${name}.`,
  }));
}

function statusTable(queues: QueueStatus[]): string {
  const rows = queues.map(({ name, paused, counts, oldestWaitingMs }) => [
    paused ? `${name} (paused)` : name,
    ...JOB_STATES.map((state) => counts[state]),
    oldestWaitingMs === null ? "-" : `${Math.round(oldestWaitingMs / 1_000)} s`,
  ]);
  return table([["queue", ...JOB_STATES, "longest wait"], ...rows]);
}

function groupTable(groups: GroupStatus[], { groupConcurrency }: QueueStatus): string {
  const rows = groups.map(({ name, paused, heldUntil, counts, concurrency }) => [
    name + (paused ? " (paused)" : heldUntil ? " (held)" : ""),
    counts.waiting,
    counts.delayed,
    counts.active,
    concurrency ?? groupConcurrency ?? "-",
  ]);
  return table([["group", "waiting", "delayed", "active", "concurrency"], ...rows]);
}

function deadJobLine({ id, name, finishedAt, cancelled, error }: Job): string {
  const reason = cancelled ? "cancelled" : error?.split("\n")[0]?.slice(0, 100);
  return `  ${[id, finishedAt, name, reason].filter(Boolean).join("   ")}`;
}
