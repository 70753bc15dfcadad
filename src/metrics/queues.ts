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

  queues.forEach(({ name, counts, paused }, index) => {
    const queue = index < maxLabelled ? name : THE_REST;
    for (const [state, count] of Object.entries(counts)) {
      scrape.add("corral_jobs", "Jobs by state, over all queues", count, { state });
      scrape.add("corral_queue_jobs", "Jobs by queue and state", count, { queue, state });
    }
    scrape.add("corral_queue_paused", "1 if the queue is paused", Number(paused), { queue });
  });
}
