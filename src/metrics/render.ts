import { checkInteger, checkOptionNames } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import type { Toolkit } from "../toolkit.js";
import { addQueues, type ListQueues, MAX_QUEUES_READ } from "./queues.js";
import { Scrape } from "./scrape.js";

const DEFAULT_MAX_QUEUES = 100;
const CACHE_EVENTS = ["hits", "misses", "loads", "coalesced", "refreshes"] as const;

interface Backlog {
  status(): Promise<{ pending: number; oldestAgeMs: number | null; failingCount: number }>;
}

/** What `renderMetrics` takes. */
export interface MetricsOptions {
  /** From `createShop`. It adds the database's health and its outbox's backlog. */
  shop?: { health(): Promise<"up" | "down">; outbox: Backlog };
  /** From `createOutbox`. It adds the backlog. */
  outbox?: Backlog;
  /** How many queues get a `queue` label of their own. The rest are summed under `(other)`. Default 100. */
  maxQueues?: number;
}

/** The queues and limiters that the reader of a scrape may see. */
export interface MetricsView {
  listQueues: ListQueues;
  showsLimiter(name: string): boolean;
}

/**
 * A toolkit's metrics, in Prometheus's text format. Serve the text as it is, or after that of your own
 * registry. It does not reject when a store is away: what that store would have told is left out.
 */
export async function renderMetrics(kit: Toolkit, options: MetricsOptions = {}): Promise<string> {
  if (typeof kit?.healthDetails !== "function") throw invalidInput("kit", "must come from createToolkit");
  checkOptionNames(options, ["shop", "outbox", "maxQueues"]);
  checkMaxQueues("maxQueues", options.maxQueues);
  return renderView(kit, options, { listQueues: (page) => kit.queues.list(page), showsLimiter: () => true });
}

export function checkMaxQueues(field: string, maxQueues = DEFAULT_MAX_QUEUES): void {
  checkInteger(field, maxQueues, 0, MAX_QUEUES_READ);
}

export async function renderView(kit: Toolkit, options: MetricsOptions, view: MetricsView): Promise<string> {
  const { shop, outbox = shop?.outbox, maxQueues = DEFAULT_MAX_QUEUES } = options;
  const scrape = new Scrape();
  addCache(scrape, kit);
  addLimiters(scrape, kit, view);
  await Promise.allSettled([
    addHealth(scrape, kit, shop),
    addMemory(scrape, kit),
    addQueues(scrape, view.listQueues, maxQueues),
    outbox && addOutbox(scrape, outbox),
  ]);
  return scrape.text();
}

function addCache(scrape: Scrape, kit: Toolkit): void {
  const stats = kit.cache.stats();
  for (const event of CACHE_EVENTS)
    scrape.add(`corral_cache_${event}_total`, `Cache ${event} in this process`, stats[event]);
}

function addLimiters(scrape: Scrape, kit: Toolkit, view: MetricsView): void {
  for (const { name: limiter, allowed, refused, fallback } of kit.limiters.stats()) {
    if (!view.showsLimiter(limiter)) continue;
    for (const [decision, count] of Object.entries({ allowed, refused }))
      scrape.add("corral_limiter_decisions_total", "Limiter decisions in this process", count, {
        limiter,
        decision,
      });
    scrape.add("corral_limiter_fallbacks_total", "Those that were made without Redis", fallback, { limiter });
  }
}

async function addHealth(scrape: Scrape, kit: Toolkit, shop: MetricsOptions["shop"]): Promise<void> {
  const [redis, database] = await Promise.all([kit.healthDetails(), shop?.health()]);
  const addUp = (store: string, status: string) =>
    scrape.add("corral_store_up", "1 if the store answers", Number(status === "up"), { store });
  for (const [role, { status, condition }] of Object.entries(redis)) {
    addUp(role, status);
    if (status === "down") continue;
    scrape.add(
      "corral_redis_full",
      "1 if it refuses writes for lack of memory",
      Number(condition === "full"),
      { role },
    );
    scrape.add("corral_redis_read_only", "1 if it takes no writes", Number(condition === "read-only"), {
      role,
    });
  }
  if (database) addUp("database", database);
}

async function addMemory(scrape: Scrape, kit: Toolkit): Promise<void> {
  for (const [role, { usedMemoryBytes: used, maxMemoryBytes: max }] of Object.entries(
    await kit.eviction.status(),
  )) {
    if (typeof used === "number")
      scrape.add("corral_redis_used_memory_bytes", "Memory in use on the role's fullest master", used, {
        role,
      });
    if (typeof max === "number")
      scrape.add("corral_redis_max_memory_bytes", "Its memory limit, or 0 for none", max, { role });
  }
}

async function addOutbox(scrape: Scrape, outbox: Backlog): Promise<void> {
  const { pending, oldestAgeMs, failingCount } = await outbox.status();
  scrape.add("corral_outbox_pending", "Committed effects that have not reached Redis", pending);
  scrape.add("corral_outbox_failing", "Those that failed at their last try", failingCount);
  scrape.add("corral_outbox_lag_seconds", "How long the oldest has waited", (oldestAgeMs ?? 0) / 1_000);
}
