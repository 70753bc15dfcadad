import { describe, expect, test } from "vitest";
import { gate } from "../support/gate.js";
import { hasRelease, openReleasedKit, openReleasedShop } from "../support/release.js";
import { openShop } from "../support/shop.js";
import { newPrefix, openKit } from "../support/stores.js";

const HOUR = { ttlMs: 3_600_000 };
const times = (count: number, call) => Promise.all(Array.from({ length: count }, (_, index) => call(index)));

/** The release and today's code on the same keys, as during a rolling deploy. */
function bothVersions() {
  const prefix = newPrefix();
  return [openReleasedKit({ prefix }), openKit({ prefix })];
}

describe.skipIf(!hasRelease)("together, both versions", () => {
  test("complete each job once, with retries, delays and priorities", async () => {
    const queues = bothVersions().map((kit) => kit.queue("doubling"));
    const completed = [];
    const starts = [gate(), gate()];
    queues.forEach((queue, version) => {
      const handler = async ({ data, attempts }) => {
        await starts[version].wait();
        if (data % 5 === 0 && attempts === 1) throw new Error("not yet");
        return 2 * data;
      };
      queue.work(handler, { concurrency: 8 }).on("completed", ({ data }) => completed.push(data));
    });
    const jobs = await times(300, (n) =>
      queues[n % 2].add(n, { priority: n % 3, delayMs: n % 7, backoffMs: 1 }),
    );
    await Promise.all(starts.map(({ entered }) => entered));
    for (const start of starts) start.open();
    const results = await times(300, (n) => queues[(n + 1) % 2].waitForResult(jobs[n].id));
    expect(results).toEqual(jobs.map(({ data }) => 2 * data));
    await expect.poll(() => completed.toSorted((a, b) => a - b)).toEqual(jobs.map(({ data }) => data));
    const counts = { waiting: 0, delayed: 0, active: 0, completed: 300, dead: 0 };
    for (const queue of queues) expect((await queue.status()).counts).toMatchObject(counts);
  });

  test("add one job for each tick of a schedule", async () => {
    const kits = bothVersions();
    for (const kit of kits) kit.queues.keepSchedules();
    const queue = kits[0].queue("ticks");
    await queue.schedules.set("tick", { cron: "* * * * * *" });
    await expect.poll(async () => (await queue.status()).counts.waiting).toBeGreaterThanOrEqual(4);
    const seconds = (await queue.listJobs()).items.map(({ createdAt }) => createdAt.slice(0, 19));
    expect([...new Set(seconds)]).toEqual(seconds);
  });

  test.each(["fixed-window", "sliding-window", "token-bucket"])(
    "admit no more than a %s limit",
    async (algorithm) => {
      const limits = [{ limit: 50, windowMs: 86_400_000 }];
      const limiters = bothVersions().map((kit) => kit.limiter("api", { algorithm, limits }));
      const decisions = await times(200, (n) => limiters[n % 2].consume("ann"));
      expect(decisions.filter(({ allowed }) => allowed)).toHaveLength(50);
    },
  );

  test("lose no points and no field of a session", async () => {
    const kits = bothVersions();
    const { id } = await kits[0].sessions.create({ userId: "ann" });
    await times(100, (n) => kits[n % 2].leaderboard("points", { mode: "add" }).submit("ann", 1));
    await times(20, (n) => kits[n % 2].sessions.update(id, { data: { [`field${n}`]: n } }));
    for (const kit of kits) {
      expect(await kit.leaderboards.existing("points").top()).toMatchObject([{ member: "ann", score: 100 }]);
      expect(Object.keys((await kit.sessions.get(id)).data)).toHaveLength(20);
    }
  });

  test("hear each message once, in one order", async () => {
    const kits = bothVersions();
    const heard = [[], []];
    await times(2, (n) => kits[n].notifications.subscribe("news", ({ data }) => heard[n].push(data)));
    await times(60, (n) => kits[n % 2].notifications.publish("news", n));
    await expect.poll(() => heard.map(({ length }) => length)).toEqual([60, 60]);
    expect(heard[0]).toEqual(heard[1]);
    expect(new Set(heard[0]).size).toBe(60);
  });

  test("sell no more than the stock, and add one job for each order", async () => {
    const [released, kit] = bothVersions();
    const { shop, database } = await openShop({ kit });
    const shops = [await openReleasedShop({ kit: released, database }), shop];
    await shops[0].catalog.put("RYE", { name: "Rye", price: 10, stock: 25 });
    const order = { userId: "ann", items: [{ sku: "RYE", quantity: 1 }] };
    const outcomes = await times(40, (n) =>
      shops[n % 2].orders.place(order).then(
        () => "placed",
        ({ code }) => code,
      ),
    );
    expect(outcomes.toSorted()).toEqual([...Array(15).fill("OUT_OF_STOCK"), ...Array(25).fill("placed")]);
    for (const { catalog, orders } of shops) {
      expect((await orders.list({ limit: 100 })).items).toHaveLength(25);
      await expect.poll(async () => (await catalog.get("RYE")).stock).toBe(0);
    }
    await expect.poll(async () => (await kit.queue("fulfilment").status()).counts.waiting).toBe(25);
  });
});

describe.skipIf(!hasRelease).each([
  ["the release", "today's code", bothVersions],
  ["today's code", "the release", () => bothVersions().reverse()],
])("%s, beside %s,", (_, __, open) => {
  test.each(["completed", "dead"])(
    "gets the end of a job that is %s there, and kept nowhere",
    async (state) => {
      const [one, other] = open().map((kit) => kit.queue("reports"));
      await one.configure({ keepCompleted: 0, keepDead: 0 });
      const { id } = await one.add("users");
      const [{ token }] = await other.reserve();
      const end = one.waitForResult(id).catch(({ code }) => code);
      // A wait gives no sign that it has reached Redis, but a later one that times out has.
      await expect(one.waitForResult(id, { timeoutMs: 500 })).rejects.toThrow("WAIT_TIMEOUT");
      await (state === "dead"
        ? other.fail(id, token, "no", { retry: false })
        : other.complete(id, token, "pdf"));
      expect(await end).toBe(state === "dead" ? "JOB_FAILED" : "pdf");
    },
  );

  test("waits for the other's load", async () => {
    const [one, other] = open();
    const slow = gate();
    const loading = other.cache.getOrLoad("price", slow.wait, HOUR);
    await slow.entered;
    const waiting = one.cache.getOrLoad("price", async () => "a second load", HOUR);
    await one.health();
    slow.open(10);
    expect(await Promise.all([loading, waiting])).toEqual([10, 10]);
  });

  test("stores no load that the other's invalidation overtook, and drops its own copy", async () => {
    const [one, other] = open();
    const read = (load) => one.cache.getOrLoad("price", load, { ...HOUR, tags: ["flour"] });
    const slow = gate();
    const overtaken = read(slow.wait);
    await slow.entered;
    await other.cache.invalidateTag("flour");
    slow.open(10);
    await overtaken;
    expect([await read(async () => 12), await read(async () => 13)]).toEqual([12, 12]);
    await other.cache.invalidate("price");
    expect(await read(async () => 14)).toBe(14);
  });

  test("serves no product or page that the other has changed", async () => {
    const kits = open();
    const isReleased = (kit) => !("locks" in kit);
    const { shop, database } = await openShop({ kit: kits.find((kit) => !isReleased(kit)) });
    const released = await openReleasedShop({ kit: kits.find(isReleased), database });
    const [one, other] = kits.map((kit) => (isReleased(kit) ? released : shop).catalog);
    const prices = async () => [
      (await one.get("RYE"))?.price,
      (await one.list()).items[0]?.price,
      (await one.list({ category: "flour" })).items[0]?.price,
    ];
    expect(await prices()).toEqual([undefined, undefined, undefined]);
    await other.put("RYE", { name: "Rye", price: 10, category: "flour" });
    expect(await prices()).toEqual(["10.00", "10.00", "10.00"]);
    await other.patch("RYE", { price: 12 });
    expect(await prices()).toEqual(["12.00", "12.00", "12.00"]);
    await other.delete("RYE");
    expect(await prices()).toEqual([undefined, undefined, undefined]);
  });
});
