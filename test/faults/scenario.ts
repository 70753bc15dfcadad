import { expect } from "vitest";
import type { Role } from "../../src/index.js";
import { withDeadline } from "../../src/support/deadline.js";
import { openStream } from "../support/event-stream.js";
import { startProxy } from "../support/fault-proxy.js";
import type { RedisConfig } from "../support/redis-server.js";
import { startShop } from "../support/shop.js";
import { newDatabase, newPrefix, openKit, startRedis } from "../support/stores.js";
import { expected, httpCalls, libraryCalls, type Need, ORDER, outcomes, seed } from "./calls.js";

export const BOUND_MS = 2_000;

export type Stores = Awaited<ReturnType<typeof startStores>>;

export interface Fault {
  name: string;
  begin?(stores: Stores): unknown;
  end?(stores: Stores): unknown;
  /** Every call with another need must succeed. */
  refused: Partial<Record<Need, RegExp>>;
  /** What /readyz must name. */
  down?: string[];
  /** The condition that /readyz must give for each Redis role that is up, if not `ok`. */
  conditions?: Partial<Record<Role, string>>;
  /** The instance starts once the fault has begun. */
  atStart?: boolean;
  /** Lines of redis.conf for both servers. */
  config?: RedisConfig;
  /** The state server is reached through `stores.address`. */
  viaProxy?: boolean;
  /** How long a call may take, where 2 s are not promised. */
  boundMs?: number;
}

export async function startStores({ config = {}, viaProxy = false }: Partial<Fault> = {}) {
  const [state, cache, direct] = await Promise.all([
    startRedis({ appendonly: "yes", ...config }),
    startRedis(config),
    newDatabase(),
  ]);
  const address = viaProxy ? await startProxy(state.url) : undefined;
  return { state, cache, address, direct, database: await startProxy(direct), prefix: newPrefix() };
}

/** On the default timeouts, except that Postgres is given time when it is not the store under test. */
export function startInstance({ state, cache, address, database, prefix }: Stores, testsDatabase = false) {
  const kit = openKit({ redis: (address ?? state).url, cacheRedis: cache.url, prefix });
  return startShop({ kit, database: database.url, ...(testsDatabase && { databaseTimeoutMs: undefined }) });
}

export const refusing = (role: Role, code: RegExp, ...kinds: string[]) =>
  Object.fromEntries(kinds.map((kind) => [`${role} ${kind}`, code]));

/** Makes every call that is listed in calls/ before, during and after a fault. */
export async function expectEveryCallToMeet(fault: Fault) {
  const { down = [], boundMs = BOUND_MS } = fault;
  const stores = await startStores(fault);
  let instance = await startInstance(stores, down.includes("database"));
  const cookie = await seed(instance.url);
  const callsOf = ({ kit, url }) => [...libraryCalls(kit), ...httpCalls(url, cookie)];
  let calls = callsOf(instance);
  await expect.poll(() => outcomes(calls)).toEqual(expected(calls));
  // The import among the calls has dropped every cached page.
  await instance.guest.get("/v1/products?category=flour").expect(200);
  let stream = await openStream(`${instance.url}/v1/notifications/news/stream`);

  if (fault.atStart) await instance.shop.close();
  await fault.begin?.(stores);
  if (fault.atStart) {
    instance = await startInstance(stores, down.includes("database"));
    calls = callsOf(instance);
  }
  // The first round meets the fault unawares, and the second after it is known.
  for (const round of ["first", "second"]) {
    const seen = await outcomes(calls, boundMs);
    expect(seen, `${round} round`).toEqual(expected(calls, fault.refused));
  }
  const { status, body } = await withDeadline(instance.guest.get("/readyz"), boundMs, Error);
  expect(Object.keys(body.stores).filter((name) => body.stores[name] === "down")).toEqual(down);
  const away = Object.fromEntries(down.filter((name) => name !== "database").map((role) => [role, "away"]));
  expect(body.conditions).toEqual({ state: "ok", cache: "ok", ...away, ...fault.conditions });
  expect(status).toBe(down.length === 3 ? 503 : 200);

  await fault.end?.(stores);
  await expect.poll(async () => (await instance.guest.get("/readyz")).body.status).toBe("ok");
  await expect.poll(() => outcomes(calls)).toEqual(expected(calls));
  if (fault.atStart) stream = await openStream(`${instance.url}/v1/notifications/news/stream`);
  await instance.kit.notifications.publish("news", "back");
  await stream.gets("back");

  const { kit, shop } = instance;
  const { items } = await shop.orders.list({ limit: 1_000 });
  const cancelled = items.filter(({ status }) => status === "cancelled").length;
  const standing = items.length - cancelled;
  await expect
    .poll(async () => [
      (await kit.leaderboard("bestsellers").get("RYE"))?.score,
      (await kit.queue("fulfilment").status()).counts.waiting,
      (await kit.notifications.history(ORDER.userId)).unread,
      100_000 - (await shop.catalog.get("RYE")).stock,
    ])
    .toEqual([standing, standing, items.length + cancelled, standing]);
}
