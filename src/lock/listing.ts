import { STEP_COST } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import { hasCode } from "../support/errors.js";
import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../support/page.js";
import { type LockAddress, memberStart, nameOf, parsePlace, type Shard } from "./keys.js";
import { describeLock, listLocks, type Side } from "./scripts.js";
import type { LockStore } from "./store.js";

const SHOWN_IN_STATUS = 100;
const SHOWN_IN_LIST = 10;

/** One holder or waiter. */
export interface LockClaimant {
  /** The fence that it holds, or will hold. */
  fence: number;
  /** The `permits` that it asked under. */
  permits: number;
  /** The host and process id that asked, as in `web-1:4242`. Over HTTP, those of the service. */
  owner: string;
  /** When it asked, in ISO 8601. */
  requestedAt: string;
  /** When it is dropped unless it renews, in ISO 8601. */
  expiresAt: string;
}

export interface LockStatus {
  /** The lock's name. */
  name: string;
  /** How many hold a permit. */
  holderCount: number;
  /** How many wait for one. */
  waiterCount: number;
  /** The first holders, oldest first. */
  holders: LockClaimant[];
  /** The first waiters, in the order in which they will be served. */
  waiters: LockClaimant[];
}

/** Shows who holds the locks and who waits. */
export class Listing {
  constructor(
    private readonly redis: Connection,
    private readonly store: LockStore,
  ) {}

  async status(address: LockAddress): Promise<LockStatus> {
    await this.dropExpired(address.shard);
    return this.describe(address, SHOWN_IN_STATUS);
  }

  async list(options: PageOptions): Promise<Page<LockStatus>> {
    const limit = pageSize(options);
    const after = options.cursor === undefined ? "" : memberStart(decodeCursor(options.cursor));
    const found = await Promise.all(
      this.store.shards.all.map(async (shard) => {
        await this.dropExpired(shard);
        return this.redis.run(listLocks, shard.keys, [after, limit + 1]);
      }),
    );
    const locks = found.flatMap((each) => each.map((lock) => Buffer.from(lock))).sort(Buffer.compare);
    const { items, next } = toPage(locks.map(String).map(nameOf), limit, (name) => name);
    const statuses = await Promise.all(
      items.map((name) => this.describe(this.store.addressOf(name), SHOWN_IN_LIST)),
    );
    return { items: statuses.filter((status) => status.holderCount + status.waiterCount > 0), next };
  }

  /** A server that takes no writes still shows its locks, the expired among them. */
  private async dropExpired(shard: Shard): Promise<void> {
    await this.store.sweep(shard).catch((error) => {
      if (!hasCode(error, "REDIS_READ_ONLY")) throw error;
    });
  }

  private async describe({ name, shard, lock }: LockAddress, shown: number): Promise<LockStatus> {
    const cost = 2 * shown * (3 * STEP_COST + lock.length);
    const [holders, waiters] = await this.redis.runBatched(describeLock, shard.keys, [lock, shown], { cost });
    return {
      name,
      holderCount: holders[0],
      waiterCount: waiters[0],
      holders: claimantsOf(holders),
      waiters: claimantsOf(waiters),
    };
  }
}

function claimantsOf([, first]: Side): LockClaimant[] {
  return first.flatMap(([place, deadline]) => {
    const claimant = parsePlace(place);
    if (!claimant) return [];
    // A fence is the time of arrival in microseconds.
    const requestedAt = new Date(claimant.fence / 1_000).toISOString();
    return { ...claimant, requestedAt, expiresAt: new Date(Number(deadline)).toISOString() };
  });
}
