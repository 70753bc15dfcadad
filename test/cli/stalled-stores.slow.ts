import { expect, test } from "vitest";
import { API_KEY, SESSION_SECRET } from "../support/app.js";
import { printed, stopChild } from "../support/child.js";
import { startProxy } from "../support/fault-proxy.js";
import { finished, REAL_TIMEOUTS, startNode, startService } from "../support/processes.js";
import { openSql } from "../support/shop.js";
import { newDatabase, newPrefix, startRedis, stores } from "../support/stores.js";

function beginStart(urls: Record<string, string>) {
  const env = { PORT: "0", KEY_PREFIX: newPrefix(), API_KEYS: API_KEY, SESSION_SECRET, ...urls };
  return startNode("dist/cli/main.js", ["serve"], env);
}

/** Takes a lock until the test ends. `waitedFor` resolves once the service is held up by it. */
async function holdLock(database: string, statement: string) {
  const [locker, sql] = await Promise.all([openSql(database), openSql(database)]);
  await locker(`BEGIN; ${statement}`);
  const waiting =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  return { waitedFor: () => expect.poll(() => sql(waiting)).not.toEqual([]) };
}

test("SIGTERM ends a start that is waiting for a store, without a word of being ready", async () => {
  const database = await newDatabase();
  const lock = await holdLock(database, "SELECT pg_advisory_xact_lock(hashtext('corral_migrations'))");
  const child = beginStart({ REDIS_URL: stores.redis, DATABASE_URL: database });
  const end = finished(child);
  await lock.waitedFor();
  child.kill("SIGTERM");
  expect(await end).toMatchObject({ status: 0, stdout: "" });
});

test("a service that starts with its stores gone names them, and stops", async () => {
  const proxies = await Promise.all([startProxy(stores.cacheRedis), startProxy(stores.postgres)]);
  for (const proxy of proxies) proxy.cut();
  const child = beginStart({ REDIS_URL: proxies[0].url, DATABASE_URL: proxies[1].url });
  await printed(child, /These stores are down: state, cache, database\./);
  await stopChild(child, "SIGTERM");
  expect(child.exitCode).toBe(0);
});

test("a stop that a store holds up is cut short, with status 1", async () => {
  const env = { KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase(), DATABASE_TIMEOUT_MS: "60000" };
  const { child } = await startService(env);
  await (await holdLock(env.DATABASE_URL, "LOCK corral_outbox")).waitedFor();
  await stopChild(child, "SIGTERM");
  expect(child.exitCode).toBe(1);
});

test("with longer timeouts, a request waits out a stall that the defaults take for an outage", async () => {
  const redis = await startRedis();
  const env = { KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase() };
  const own = { ...env, REDIS_URL: redis.url, CACHE_REDIS_URL: redis.url };
  const services = await Promise.all([startService(own), startService({ ...own, ...REAL_TIMEOUTS })]);
  const [patient, hasty] = services.map(({ api }) => api);

  const sql = await openSql(env.DATABASE_URL);
  await sql("BEGIN; LOCK corral_orders");
  const orders = patient.get("/v1/orders").then();
  for (const _ of [1, 2]) await hasty.get("/v1/orders").expect(503);
  await sql("COMMIT");
  expect((await orders).status).toBe(200);

  redis.freeze();
  const queue = patient.get("/v1/queues/reports").then();
  await hasty.get("/v1/queues/reports").expect(503);
  await hasty.get("/readyz");
  redis.thaw();
  expect((await queue).status).toBe(200);
});
