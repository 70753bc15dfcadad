import { expect, test } from "vitest";
import { messagesOf } from "../shop/fixtures.js";
import { startProxy } from "../support/fault-proxy.js";
import { newPrefix, openKit, openKits, startRedis } from "../support/stores.js";
import { fill, jobsOf, openOutbox, range } from "./support.js";

const timeoutMs = 10_000;

const numbered = (numbers) => (effects) => {
  for (const number of numbers) {
    effects.addJob("mail", number);
    effects.publish("ann", number);
    effects.submitScore("count", "ann", 1, { mode: "add" });
  }
};

async function expectEachOnceInOrder(kit, count) {
  expect(await jobsOf(kit, "mail")).toEqual(range(count));
  expect(await messagesOf(kit, "ann")).toEqual(range(count));
  expect((await kit.leaderboard("count").get("ann")).score).toBe(count);
}

test("order holds within and between transactions, with three relays at work", async () => {
  const kits = openKits(3);
  const first = await openOutbox({ kit: kits[0] });
  const apps = [
    first,
    ...(await Promise.all(kits.slice(1).map((kit) => openOutbox({ kit, url: first.url })))),
  ];
  for (const turn of range(30)) {
    const describe = numbered([0, 1, 2].map((index) => 3 * turn + index));
    const { outbox, commit } = apps[turn % 3];
    await (turn % 2 ? commit(describe) : outbox.transaction((_tx, effects) => describe(effects)));
  }
  await first.pending(0);
  await expectEachOnceInOrder(first.kit, 90);
});

test("a failing effect holds up its own queue alone, is shown and reported, and goes first when it can", async () => {
  const { kit, outbox, errors, commit, pending } = await openOutbox();
  expect(await outbox.status()).toEqual({ pending: 0, oldestAgeMs: null, failingCount: 0, failing: [] });
  const makeRoom = await fill(kit, "mail");
  await commit((effects) => effects.addJob("mail", { invoiceId: 7, address: "private" }));
  await expect.poll(() => errors.length).toBeGreaterThan(0);
  expect(errors[0].message).toMatch(/^QUEUE_FULL: .*job for "mail".*invoiceId 7\)/);

  await commit((effects) => [effects.addJob("other", 1), effects.publish("mail", 1)]);
  await pending(1);
  const status = await outbox.status();
  expect(status).toMatchObject({
    failingCount: 1,
    failing: [{ kind: "job", target: "mail", error: expect.stringMatching(/^QUEUE_FULL/) }],
  });
  expect(status.oldestAgeMs).toBeGreaterThan(0);
  // The second job would fit at once, and must still wait for the next try of the first.
  await makeRoom();
  await commit((effects) => effects.addJob("mail", "second"));
  await pending(0);
  expect(await jobsOf(kit, "mail")).toEqual(["first", { invoiceId: 7, address: "private" }, "second"]);
});

test("each group keeps its order, and one that is held up lets the queue's others pass", async () => {
  const { kit, pool, outbox, commit, pending } = await openOutbox();
  const makeRoom = await fill(kit, "mail");
  await commit((effects) => effects.addJob("mail", "acme 0", { group: "acme" }));
  await expect.poll(() => outbox.status()).toMatchObject({ failingCount: 1 });
  const postpone = (by) =>
    pool.query("UPDATE corral_outbox SET due_at = now() + $1 WHERE attempts > 0", [by]);
  await postpone("1 hour");
  await makeRoom();
  for (const number of [1, 2]) {
    await commit((effects) => {
      for (const group of ["acme", "bolt", null]) effects.addJob("mail", `${group} ${number}`, { group });
    });
  }
  await pending(3);
  const ofGroup = async (group) => (await jobsOf(kit, "mail")).filter((data) => data.startsWith(group));
  expect(await Promise.all(["acme", "bolt", "null"].map(ofGroup))).toEqual([
    [],
    ["bolt 1", "bolt 2"],
    ["null 1", "null 2"],
  ]);
  await postpone("0");
  await pending(0);
  expect(await ofGroup("acme")).toEqual(["acme 0", "acme 1", "acme 2"]);
});

test("a batch that does not fit gives the queue as many as do", async () => {
  const { kit, commit, pending } = await openOutbox();
  await kit.queue("mail").configure({ maxLength: 3 });
  await commit((effects) => range(50).map((number) => effects.addJob("mail", number)));
  await pending(47);
  await kit.queue("mail").configure({ maxLength: null });
  await pending(0);
  expect(await jobsOf(kit, "mail")).toEqual(range(50));
});

test("an effect that can never work is discarded, and those behind it go on", async () => {
  const { kit, outbox, commit, pending } = await openOutbox();
  await commit((effects) => {
    for (const score of [Number.MAX_SAFE_INTEGER, 1, -1])
      effects.submitScore("big", "ann", score, { mode: "add" });
    effects.submitScore("big", "bob", 1, { mode: "add" });
  });
  await expect.poll(() => outbox.status()).toMatchObject({ pending: 2, failingCount: 1 });
  const [{ id }] = (await outbox.status()).failing;
  expect([await outbox.discard(id), await outbox.discard(id), await outbox.discard("x")]).toEqual([
    true,
    false,
    false,
  ]);
  await pending(0);
  expect((await kit.leaderboard("big").get("ann")).score).toBe(Number.MAX_SAFE_INTEGER - 1);
});

test("an effect of a later version is kept, not taken for delivered", async () => {
  const { outbox, pool } = await openOutbox();
  await pool.query(`INSERT INTO corral_outbox (id, role, effect, due_at)
    VALUES (gen_random_uuid(), 'state.v2', '{"kind": "webhook"}', now())`);
  await expect
    .poll(() => outbox.status())
    .toMatchObject({ failing: [{ error: expect.stringMatching(/Upgrade/) }] });
});

test("more lanes and more bytes than one step takes are all delivered", async () => {
  const { kit, commit, pending } = await openOutbox();
  const large = "x".repeat(900_000);
  await commit((effects) => {
    for (const user of range(600)) effects.publish(`user${user}`, user);
    for (const number of range(12)) effects.addJob(`large${number % 6}`, [number, large]);
  });
  await pending(0);
  expect(await messagesOf(kit, "user599")).toEqual([599]);
  expect((await jobsOf(kit, "large5")).map(([number]) => number)).toEqual([5, 11]);
});

test("effects wait out an outage of Redis, and a lost reply doubles none", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const { kit, commit, pending } = await openOutbox({ kit: openKit({ redis: proxy.url, timeoutMs }) });
  const lost = proxy.swallowReply(/\{mail\}/);
  await commit(numbered([0, 1]));
  await lost;
  proxy.cut();
  await commit(numbered([2, 3]));
  proxy.heal();
  await pending(0);
  await expectEachOnceInOrder(kit, 4);
});

test.each([
  ["with INFO", "+info"],
  ["without INFO", "-info"],
])("%s, what a restarted server forgot is applied again, before anything newer", async (_, right) => {
  const redis = await startRedis({ user: `app on >secret ~* &* +@all ${right}` });
  const kit = openKit({ redis: redis.url.replace("//", "//app:secret@"), prefix: newPrefix(), timeoutMs });
  const { commit, pending } = await openOutbox({ kit });
  const price = (now) => kit.cache.getOrLoad("price", async () => now, { ttlMs: 60_000 });
  await price(10);
  await commit(numbered([0]));
  await pending(0);
  await redis.call("SAVE");
  await commit((effects) => [numbered([1, 2])(effects), effects.invalidate("price")]);
  await pending(0);
  await redis.kill();
  await commit(numbered([3]));
  await redis.start();
  await expect.poll(() => jobsOf(kit, "mail").catch(String)).toHaveLength(4);
  await expect.poll(() => price(12)).toBe(12);
  await pending(0);
  await expectEachOnceInOrder(kit, 4);
});
