import { expect, test } from "vitest";
import { keysMatching, newPrefix, openKit, openKits } from "../support/stores.js";
import { code, countsOf, dataOf, NONE, numbered, untilCounts } from "./helpers.js";

test("jobs can be inspected, and come out in the order they went in", async () => {
  const queue = openKit().queue("reports");
  const added = await Promise.all([queue.add("a"), queue.addMany([{ data: "b" }]), queue.add("c")]);
  expect((await queue.listJobs()).items).toEqual(added.flat());
  expect(dataOf(await queue.reserve({ count: 5 }))).toEqual(["a", "b", "c"]);
});

test("a higher priority goes first, and equal ones keep their order", async () => {
  const queue = openKit().queue("q");
  const priorities = [0, -1, 5, 0, 1_000_000, 5, -1];
  await queue.addMany(priorities.map((priority, data) => ({ data, priority })));
  const order = [4, 2, 5, 0, 3, 1, 6];
  expect(dataOf((await queue.listJobs()).items)).toEqual(order);
  const taken = [...(await queue.reserve({ count: 2 })), ...(await queue.reserve({ count: 9 }))];
  expect(dataOf(taken)).toEqual(order);
});

test("data, progress, results and errors come back as they went in", async () => {
  const queue = openKit().queue("a:{b}*\n🙂");
  const odd = JSON.parse('{"__proto__":[],"n":9007199254740991,"s":"a\\nb\\u0000\\ud800🙂\\u2028\\\\"}');
  const { id } = await queue.add(odd, { backoffMs: 0 });
  const [first] = await queue.reserve();
  expect((await queue.fail(id, first.token, 'no\n"way"')).error).toBe('no\n"way"');
  queue.work(({ data, reportProgress }) => {
    reportProgress(data);
    return data;
  });
  expect(JSON.stringify(await queue.waitForResult(id))).toBe(JSON.stringify(odd));
  const { data, progress, error, attempts } = await queue.getJob(id);
  expect(JSON.stringify([data, progress, error, attempts])).toBe(JSON.stringify([odd, odd, null, 2]));
});

test("a delayed job is held back, and shows as waiting once due though no consumer runs", async () => {
  const queue = openKit().queue("q");
  const late = await queue.add("late", { delayMs: 3_600_000 });
  const soon = await queue.add("soon", { delayMs: 20 });
  expect(soon.state).toBe("delayed");
  await untilCounts(queue, { waiting: 1, delayed: 1 });
  expect((await queue.listJobs({ state: "delayed" })).items).toEqual([late]);
  expect(await queue.getJob(soon.id)).toMatchObject({ state: "waiting", runAt: null });
  expect(dataOf(await queue.reserve({ count: 2 }))).toEqual(["soon"]);
});

test("an idempotency key adds once, across instances, and refuses another request", async () => {
  const [a, b] = openKits(2).map((kit) => kit.queue("q"));
  const options = { idempotencyKey: "order-1" };
  const jobs = await Promise.all([a, a, b, b].map((queue) => queue.add({ x: 1, y: 2 }, options)));
  const [{ id, token }] = await a.reserve();
  await a.complete(id, token);
  jobs.push(await b.add({ y: 2, x: 1 }, options));
  for (const job of jobs) expect(job).toEqual(jobs[0]);
  await expect(a.add({ x: 2 }, options)).rejects.toEqual(code("IDEMPOTENCY_MISMATCH"));
  const batch = await a.addMany(numbered(3), { idempotencyKey: "batch" });
  expect(await b.addMany(numbered(3), { idempotencyKey: "batch" })).toEqual(batch);
  expect(await countsOf(a)).toEqual({ ...NONE, waiting: 3, completed: 1 });
});

test("a full queue refuses, a batch as a whole, and a refusal does not use up the key", async () => {
  const queue = openKit().queue("q");
  await queue.configure({ maxLength: 3 });
  await queue.add(0, { delayMs: 60_000 });
  await expect(queue.addMany(numbered(3))).rejects.toEqual(code("QUEUE_FULL"));
  const adds = await Promise.allSettled([1, 2, 3].map((n) => queue.add(n, { idempotencyKey: `k${n}` })));
  expect(adds.map((add) => add.status)).toEqual(["fulfilled", "fulfilled", "rejected"]);
  await queue.configure({ maxLength: null });
  await queue.add(3, { idempotencyKey: "k3" });
  expect(await countsOf(queue)).toEqual({ ...NONE, waiting: 3, delayed: 1 });
});

test("bad input is refused and adds nothing", async () => {
  const queue = openKit().queue("q");
  const refused = [
    queue.add(1n),
    queue.add(1, { delayMs: -1 }),
    queue.add(1, { priority: 0.5 }),
    queue.add(1, { idempotencyKey: "" }),
    queue.addMany([{ data: 1 }, { data: 2, maxAttempts: 0 }]),
    queue.addMany([{ dataset: "users" }]),
    queue.addMany([{ data: 1, idempotencyKey: "" }]),
    queue.addMany(numbered(1_001)),
    queue.reserve({ count: 0 }),
    queue.listJobs({ cursor: "nonsense" }),
    queue.configure({ paused: "yes" }),
  ];
  for (const outcome of await Promise.allSettled(refused))
    expect(outcome.reason).toEqual(code("INVALID_INPUT"));
  await expect(queue.add("x".repeat(2 ** 20))).rejects.toEqual(code("TOO_LARGE"));
  await expect(queue.addMany(numbered(20, { data: "x".repeat(1e6) }))).rejects.toEqual(code("TOO_LARGE"));
  expect(await countsOf(queue)).toEqual(NONE);
});

test("an option that does not exist is refused by name, and not passed over", async () => {
  const kit = openKit();
  const queue = kit.queue("q");
  const mistakes = {
    dataset: () => queue.add("report", { dataset: "users" }),
    delay: () => queue.add(1, { delay: 60_000 }),
    options: () => queue.add(1, 60_000),
    "items.1.opts": () => queue.addMany([{ data: 1 }, { data: 2, opts: {} }]),
    priority: () => queue.addMany([{ data: 1 }], { priority: 5 }),
    delayMs: () => kit.queue("q", { delayMs: 60_000 }),
    lockDuration: () => queue.work(() => undefined, { lockDuration: 60_000 }),
    pause: () => queue.configure({ pause: true }),
    status: () => queue.listJobs({ status: "dead" }),
    tz: () => queue.schedules.set("s", { cron: "@daily", tz: "Europe/Istanbul" }),
  };
  for (const [name, mistake] of Object.entries(mistakes)) {
    await expect(async () => mistake(), name).rejects.toThrow(`INVALID_INPUT: ${name} `);
  }
  expect((await kit.queues.list()).items).toEqual([]);
});

test("large jobs come in several replies, in order", async () => {
  const queue = openKit().queue<[number, string]>("q");
  await Promise.all(numbered(20).map(({ data }) => queue.add([data, "x".repeat(1e6)])));
  const page = await queue.listJobs();
  expect(page.items).toHaveLength(17);
  expect((await queue.listJobs({ cursor: page.next })).items).toHaveLength(3);
  const replies = [await queue.reserve({ count: 100 }), await queue.reserve({ count: 100 })];
  expect(replies.map((jobs) => jobs.length)).toEqual([17, 3]);
  expect(replies.flat().map((job) => job.data[0])).toEqual(dataOf(numbered(20)));
});

test("paging misses no job while those already seen are removed", async () => {
  const queue = openKit().queue("q");
  await queue.addMany(numbered(30).map(({ data }) => ({ data, priority: 1 - Math.floor(data / 10) })));
  await queue.addMany(numbered(30, { delayMs: 60_000 }));
  for (const state of ["waiting", "delayed"] as const) {
    const seen = [];
    let cursor: string | undefined;
    do {
      const { items, next } = await queue.listJobs({ state, limit: 4, cursor });
      seen.push(...dataOf(items));
      await queue.removeJob(items.at(-1).id);
      cursor = next ?? undefined;
    } while (cursor);
    expect(seen).toEqual(dataOf(numbered(30)));
  }
});

test("a paused queue takes jobs and hands none out", async () => {
  const queue = openKit().queue("q");
  expect((await queue.configure({ paused: true })).paused).toBe(true);
  await queue.add(1);
  expect(await queue.reserve()).toEqual([]);
  await queue.configure({ paused: false });
  expect(await queue.reserve()).toHaveLength(1);
});

test("20,000 jobs with default settings leave 1,000 records, and fewer when asked", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const queue = kit.queue("q");
  for (let batch = 0; batch < 20; batch++) await queue.addMany(numbered(1_000));
  let handled = 0;
  queue.work(() => void handled++, { concurrency: 100 });
  await untilCounts(queue, { completed: 1_000 });
  expect(handled).toBe(20_000);
  const sizes = () =>
    Promise.all(
      ["jobs", "runs"].map((part) => kit.connections.state.command("HLEN", `${prefix}:v1:queue:{q}:${part}`)),
    );
  expect(await sizes()).toEqual([1_000, 1_000]);
  await queue.configure({ keepCompleted: 5 });
  expect(await sizes()).toEqual([5, 5]);
});

test("queues are listed once used, and a deleted one leaves no key", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  await kit.queue("unused").reserve();
  await kit.queue("a").addMany([{ data: 1 }, { data: 2, priority: 1 }, { data: 3, delayMs: 9_000 }]);
  await kit.queue("a").reserve();
  await kit.queue("b").configure({ keepDead: 1 });
  await kit.queue("c").schedules.set("s", { cron: "@yearly" });
  const { items } = await kit.queues.list();
  expect(items.map(({ name, counts }) => `${name}${counts.active}`)).toEqual(["a1", "b0", "c0"]);
  for (const { name } of items) await kit.queue(name).delete();
  expect(await keysMatching(kit.connections.state, `${prefix}:*`)).toEqual([]);
  await kit.queue("a").add(1);
  expect((await kit.queues.list()).items).toHaveLength(1);
});
