import type { Role } from "../../redis/failures.js";
import { cacheTags } from "../../shop/keys.js";
import { pruneRequests } from "../../shop/requests.js";
import { withDeadline } from "../../support/deadline.js";
import type { ErrorListener } from "../../support/errors.js";
import type { Toolkit } from "../../toolkit.js";
import type { Database } from "../database.js";
import { RecurringTask } from "../recurring-task.js";
import type { Sender } from "./sender.js";
import {
  CLAIM_SIZE,
  claimRows,
  markDelivered,
  missedInvalidations,
  pruneRows,
  reopenRows,
  SWEEP_SIZE,
} from "./table.js";

const POLL_MS = 500;
/** A Cluster fails over without any connection event, so the servers are also checked on a timer. */
const CHECK_MS = 3_000;
/** How long reads wait for the cache to be mended. With Postgres away, the cache is all there is. */
const MAX_MEND_WAIT_MS = 250;

/** Delivers the rows that their writers did not, and again those that a Redis server may have forgotten. */
export class Relay {
  /** Set while a cache server that has just connected may still hold what was invalidated without it. */
  mending: Promise<void> | undefined;
  private reconnected = true;
  private readonly tasks: Record<"deliver" | "checkCache" | "checkState", RecurringTask>;

  constructor(
    private readonly kit: Toolkit,
    private readonly database: Database,
    private readonly sender: Sender,
    onError: ErrorListener,
  ) {
    this.tasks = {
      deliver: new RecurringTask(() => this.deliver(), POLL_MS, onError),
      checkCache: new RecurringTask(() => this.checkCache(), CHECK_MS, onError),
      checkState: new RecurringTask(() => this.checkState(), CHECK_MS, onError),
    };
  }

  async start(): Promise<void> {
    const { state, cache } = this.kit.connections;
    await Promise.all([state.firstAttempt(), cache.firstAttempt()]);
    state.on("up", this.onStateUp);
    cache.on("up", this.onCacheUp);
    await Promise.all([this.tasks.checkCache.run(), this.tasks.checkState.run()]);
    void this.tasks.deliver.run();
  }

  async close(): Promise<void> {
    this.kit.connections.state.off("up", this.onStateUp);
    this.kit.connections.cache.off("up", this.onCacheUp);
    await Promise.all(Object.values(this.tasks).map((task) => task.stop()));
  }

  private readonly onStateUp = (): void => void this.tasks.checkState.run();

  private readonly onCacheUp = (): void => {
    this.reconnected = true;
    const done = () => {
      if (this.mending === mending) this.mending = undefined;
    };
    const mending = withDeadline(this.tasks.checkCache.run(), MAX_MEND_WAIT_MS, Error).then(done, done);
    this.mending = mending;
  };

  private async deliver(): Promise<boolean> {
    let hasMore = false;
    for (const role of ["cache", "state"] satisfies Role[]) {
      if (!this.kit.connections[role].isUp) continue;
      const rows = await claimRows(this.database, role);
      await this.sender.sendClaimed(rows);
      hasMore ||= rows.length === CLAIM_SIZE;
    }
    return hasMore;
  }

  /** However many invalidations the cache may have missed, the catalog's tag stands for them all. */
  private async checkCache(): Promise<boolean> {
    if (!this.kit.connections.cache.isUp) return false;
    const unsentToo = this.reconnected;
    this.reconnected = false;
    const server = await this.sender.identify("cache");
    const missed = await missedInvalidations(this.database, server, unsentToo);
    if (missed.length > 0) await this.kit.cache.invalidateTag(cacheTags.catalog);
    await markDelivered(this.database, missed, server);
    this.reconnected ||= unsentToo && missed.length === SWEEP_SIZE;
    const pruned = await pruneRows(this.database, "cache", server);
    return Math.max(missed.length, pruned) === SWEEP_SIZE;
  }

  /** The rows say who took them, so a restart is found even if no instance was there to see it. */
  private async checkState(): Promise<boolean> {
    const counts = [await pruneRequests(this.database, SWEEP_SIZE)];
    if (this.kit.connections.state.isUp) {
      const server = await this.sender.identify("state");
      counts.push(await reopenRows(this.database, server), await pruneRows(this.database, "state", server));
    }
    return counts.includes(SWEEP_SIZE);
  }
}
