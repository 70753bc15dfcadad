import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { messagesOf } from "../shop/fixtures.js";
import { startNode } from "../support/processes.js";
import { newPrefix, openKit, stores } from "../support/stores.js";
import { fill, jobsOf, openOutbox, range } from "./support.js";

const triesOf = async (pool) =>
  Number((await pool.query("SELECT sum(attempts) FROM corral_outbox")).rows[0].sum);

test("100,000 jobs for a full queue cost one try at a time, and others pass them", async () => {
  const { kit, pool, outbox, errors, commit, pending } = await openOutbox();
  const makeRoom = await fill(kit, "fulfilment");
  await pool.query(`INSERT INTO corral_outbox (id, role, effect, due_at)
    SELECT gen_random_uuid(), 'state',
      json_build_object('kind', 'job', 'queue', 'fulfilment', 'data', json_build_object('orderId', n)), now()
    FROM generate_series(1, 100000) AS n`);
  await commit((effects) => effects.addJob("mail", 1));
  await expect.poll(() => jobsOf(kit, "mail")).toEqual([1]);
  await expect.poll(() => outbox.status()).toMatchObject({ pending: 100_000, failingCount: 1 });
  expect(await triesOf(pool)).toBeLessThan(10);
  expect(errors[0].message).toMatch(/"fulfilment".*orderId 1\)/);

  await makeRoom();
  await expect.poll(async () => (await outbox.status()).pending, { timeout: 200_000, interval: 500 }).toBe(0);
  await pending(0);
  expect((await kit.queue("fulfilment").status()).counts.waiting).toBe(100_001);
}, 240_000);

test("thousands of lanes that each fail are retried at a bounded rate", async () => {
  const { kit, pool, outbox, commit } = await openOutbox();
  await pool.query(`INSERT INTO corral_outbox (id, role, effect, due_at)
    SELECT gen_random_uuid(), 'state',
      json_build_object('kind', 'job', 'queue', 'q' || n % 5000, 'maxAttempts', -1), now()
    FROM generate_series(1, 20000) AS n`);
  await expect.poll(async () => (await outbox.status()).failingCount).toBe(5_000);
  const [before, startedAt] = [await triesOf(pool), performance.now()];
  await commit((effects) => effects.addJob("zebra", 1));
  await expect.poll(() => jobsOf(kit, "zebra")).toEqual([1]);
  await pause(3_000);
  const tries = (await triesOf(pool)) - before;
  expect(tries).toBeGreaterThan(0);
  expect(tries).toBeLessThanOrEqual(100 + (performance.now() - startedAt) / 10);
});

test("processes that are killed as they commit and relay lose and double nothing", async () => {
  const prefix = newPrefix();
  const { url, pool, outbox: setUp } = await openOutbox({ kit: openKit({ prefix }) });
  await pool.query("CREATE TABLE counter AS SELECT 0 AS next");
  await setUp.close();
  for (const commits of [1, 7, 20, 3, 35]) {
    const child = startNode("test/postgres/count-forever.js", [stores.redis, prefix, url]);
    for (const _ of range(commits)) await once(child, "message");
    child.kill("SIGKILL");
    await once(child, "exit");
  }
  const { kit, pending } = await openOutbox({
    kit: openKit({ prefix, notifications: { historyLength: 1_000 } }),
    url,
  });
  await pending(0);
  const [{ next }] = (await pool.query("SELECT next FROM counter")).rows;
  expect([await jobsOf(kit, "mail"), await messagesOf(kit, "ann")]).toEqual([range(next), range(next)]);
  expect((await kit.leaderboard("count").get("ann")).score).toBe(next);
});
