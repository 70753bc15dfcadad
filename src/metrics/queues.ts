import type { QueueStatus } from "../queue/index.js";
import { MAX_ITEMS } from "../support/checks.js";
import type { Page, PageOptions } from "../support/page.js";
import type { Scrape } from "./scrape.js";

/** Keeps a scrape short, however many queues there are. */
export const MAX_QUEUES_READ = 5_000;
const THE_REST = "(other)";

export type ListQueues = (page: PageOptions) => Promise<Page<QueueStatus>>;

/** The first `maxLabelled` queues by name have a label each, and the rest share one. */
export async function addQueues(scrape: Scrape, list: ListQueues, maxLabelled: number): Promise<void> {
  const queues: QueueStatus[] = [];
  let cursor: string | undefined;
  do {
    const { items, next } = await list({ limit: MAX_ITEMS, cursor });
    queues.push(...items);
    cursor = next ?? undefined;
  } while (cursor !== undefined && queues.length < MAX_QUEUES_READ);

  const longestWaits = new Map<string, number>();
  queues.forEach((status, index) => {
    const queue = index < maxLabelled ? status.name : THE_REST;
    addCounts(scrape, queue, status);
    // An alert can leave out a paused queue by its label, but not one among the rest.
    const waitMs = queue === THE_REST && status.paused ? 0 : (status.oldestWaitingMs ?? 0);
    longestWaits.set(queue, Math.max(longestWaits.get(queue) ?? 0, waitMs));
  });
  for (const [queue, waitMs] of longestWaits)
    scrape.add("corral_queue_oldest_waiting_seconds", "The oldest waiting job's wait", waitMs / 1_000, {
      queue,
    });
}

function addCounts(scrape: Scrape, queue: string, { counts, cancelled, totals, paused }: QueueStatus): void {
  for (const [state, count] of Object.entries(counts)) {
    scrape.add("corral_jobs", "Jobs by state, over all queues", count, { state });
    scrape.add("corral_queue_jobs", "Jobs by queue and state", count, { queue, state });
  }
  scrape.add("corral_queue_cancelled_jobs", "Those of the dead jobs that were cancelled", cancelled, {
    queue,
  });
  scrape.add("corral_queue_completed_total", "Completed jobs", totals.completed, { queue });
  scrape.add("corral_queue_failed_total", "Failed attempts", totals.failed, { queue });
  scrape.add("corral_queue_paused", "1 if the queue is paused", Number(paused), { queue });
}
