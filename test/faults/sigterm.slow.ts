import { expect, test } from "vitest";
import { stopChild } from "../support/child.js";
import { openStream } from "../support/event-stream.js";
import { REAL_TIMEOUTS, startService } from "../support/processes.js";
import { openSql } from "../support/shop.js";
import { newDatabase, newPrefix, openKit, startRedis } from "../support/stores.js";
import { ORDER, seed } from "./calls.js";
import { expectEachEffectOnce, placeOrders } from "./load.js";

test("SIGTERM under load finishes the orders under way, and a stream goes on at another instance", async () => {
  const env = { KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase(), ...REAL_TIMEOUTS };
  const [leaving, staying] = await Promise.all([startService(env), startService(env)]);
  const kit = openKit({ prefix: env.KEY_PREFIX });
  await seed(leaving.url);
  const path = `/v1/notifications/${ORDER.userId}/stream`;
  const before = await openStream(leaving.url + path);
  const poll = leaving.api.post("/v1/queues/idle/reserve").send({ waitMs: 50_000 }).then();
  let target = leaving;
  const orders = placeOrders(() => target.url, 5);
  await orders.more(20);

  // When the signal comes, three orders are inside their transactions, and the fourth waits for its turn.
  const [locker, sql] = await Promise.all([openSql(env.DATABASE_URL), openSql(env.DATABASE_URL)]);
  await locker("BEGIN; SELECT FROM corral_products FOR UPDATE");
  await expect
    .poll(() =>
      sql("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"),
    )
    .toHaveLength(3);
  target = staying;
  const stopped = stopChild(leaving.child, "SIGTERM");
  await before.ended;
  await locker("COMMIT");
  await stopped;
  expect(leaving.child.exitCode).toBe(0);
  expect((await poll).body).toEqual({ items: [] });

  const after = await openStream(staying.url + path, { "Last-Event-ID": before.lastId });
  await orders.more(20);
  await orders.stop();
  // A slow machine may hold the lock past a statement's timeout. No connection may be cut.
  expect(orders.failures.filter((failure) => failure !== 503)).toEqual([]);
  await expectEachEffectOnce(kit, staying.api, orders.ids);
  await expect
    .poll(() => [...before.received(), ...after.received()].map(({ orderId }) => orderId).sort())
    .toEqual(orders.ids.toSorted());
});

test("SIGTERM stops the service while Redis is frozen", async () => {
  const redis = await startRedis();
  const { child, url } = await startService({
    KEY_PREFIX: newPrefix(),
    DATABASE_URL: await newDatabase(),
    REDIS_URL: redis.url,
    CACHE_REDIS_URL: redis.url,
    ...REAL_TIMEOUTS,
  });
  await openStream(`${url}/v1/notifications/ann/stream`);
  redis.freeze();
  await stopChild(child, "SIGTERM");
  expect(child.exitCode).toBe(0);
});
