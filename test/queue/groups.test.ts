import { once } from "node:events";
import { expect, test } from "vitest";
import { RetryLaterError } from "../../src/index.js";
import { gate } from "../support/gate.js";
import { openKit } from "../support/stores.js";
import {
  bury,
  code,
  dataOf,
  finish,
  holdReplies,
  invalid,
  numbered,
  openQueue,
  takeAll,
  untilCounts,
} from "./helpers.js";

const jobsOf = (group: string | undefined, count: number) =>
  Array.from({ length: count }, (_, index) => ({ data: `${group ?? "-"}${index}`, group }));

test("groups take turns, and the jobs without one take one turn together", async () => {
  const { queue } = openQueue();
  await queue.addMany([...jobsOf("a", 4), ...jobsOf("b", 2), ...jobsOf(undefined, 3)]);
  const order = [...(await queue.reserve({ count: 2 })), ...(await takeAll(queue))];
  expect(dataOf(order)).toEqual(["-0", "a0", "b0", "-1", "a1", "b1", "-2", "a2", "a3"]);
});

test("a tenant with a backlog delays another's first job by one round", async () => {
  const { queue } = openQueue();
  await queue.addMany(jobsOf("big", 1_000));
  await queue.reserve({ count: 10 });
  await queue.add("small", { group: "small" });
  expect(dataOf(await queue.reserve({ count: 2 }))).toContain("small");
});

test("within a group, priority and then order hold, whatever its name", async () => {
  const { queue } = openQueue();
  const group = "1:{a} ü\n";
  await queue.addMany([0, -5, 9, 0, 9].map((priority, data) => ({ data, priority, group })));
  await queue.add("other", { group: "1" });
  expect(dataOf((await queue.listJobs({ group })).items)).toEqual([2, 4, 0, 3, 1]);
  expect(dataOf(await takeAll(queue))).toEqual([2, "other", 4, 0, 3, 1]);
});

test("with groupConcurrency 1, a group's next job waits through a retry, a sleep and a crash", async () => {
  const { queue, lapse } = openQueue({ backoffMs: 3_600_000, maxAttempts: 5 });
  await queue.configure({ groupConcurrency: 1 });
  await queue.addMany(jobsOf("a", 2));
  let [job] = await takeAll(queue);
  await queue.add("urgent", { group: "a", priority: 10 });
  const interruptions = [
    () => queue.fail(job.id, job.token),
    () => queue.sleep(job.id, job.token, "nap", 3_600_000),
    () => queue.retryLater(job.id, job.token, 3_600_000),
  ];
  for (const interrupt of interruptions) {
    await interrupt();
    expect(await takeAll(queue)).toEqual([]);
    await queue.updateJob(job.id, { delayMs: 0 });
    const again = await takeAll(queue);
    expect(dataOf(again)).toEqual(["a0"]);
    [job] = again;
  }
  await lapse(job.id);
  const again = await takeAll(queue);
  expect(dataOf(again)).toEqual(["a0"]);
  await bury(queue, again[0]);
  expect(dataOf(await takeAll(queue))).toEqual(["urgent"]);
});

test("a group at its limit, or paused, holds up no other, and a change takes effect at once", async () => {
  const { queue } = openQueue();
  await queue.configure({ groupConcurrency: 1 });
  await queue.groups.configure("wide", { concurrency: 2 });
  await queue.groups.configure("off", { paused: true });
  await queue.addMany(["a", "wide", "off", undefined].flatMap((group) => jobsOf(group, 3)));
  expect(dataOf(await takeAll(queue)).sort()).toEqual(["-0", "-1", "-2", "a0", "wide0", "wide1"]);
  expect((await queue.groups.list()).items).toMatchObject([
    { name: "a", counts: { waiting: 2, delayed: 0, active: 1 }, concurrency: null },
    { name: "off", counts: { waiting: 3, active: 0 }, paused: true },
    { name: "wide", counts: { waiting: 1, active: 2 }, concurrency: 2 },
  ]);

  await queue.configure({ groupConcurrency: null });
  expect(dataOf(await takeAll(queue))).toEqual(["a1", "a2"]);
  const poll = queue.reserve({ count: 9, waitMs: 60_000 });
  await queue.groups.configure("off", { paused: false });
  expect(dataOf(await poll)).toEqual(["off0", "off1", "off2"]);
});

test("a change of settings reaches more groups than one step covers", async () => {
  const { queue } = openQueue();
  await queue.configure({ groupConcurrency: 1 });
  for (let batch = 0; batch < 3; batch++) {
    await queue.addMany(numbered(500).flatMap(({ data }) => jobsOf(`g${batch}-${data}-`, 2)));
  }
  const drain = async () => {
    let count = 0;
    for (let jobs = await takeAll(queue); jobs.length > 0; jobs = await takeAll(queue)) count += jobs.length;
    return count;
  };
  expect(await drain()).toBe(1_500);
  await queue.configure({ groupConcurrency: 2 });
  expect(await drain()).toBe(1_500);
});

test("an empty group with no settings leaves nothing in Redis", async () => {
  const { queue, storedKeys } = openQueue();
  await queue.configure({ keepCompleted: 0, groupConcurrency: 1 });
  await queue.groups.configure("a", { concurrency: 3 });
  await queue.addMany([...jobsOf("a", 2), ...jobsOf("b", 1)]);
  for (const job of await takeAll(queue)) await finish(queue, job);
  expect((await queue.groups.list()).items.map(({ name }) => name)).toEqual(["a"]);
  await queue.groups.configure("a", { concurrency: null });
  expect(await storedKeys()).toEqual(["meta"]);
});

test("concurrency holds across consumers, and a freed slot wakes one", async () => {
  const { queue, prefix, lapse } = openQueue();
  const other = openKit({ prefix }).queue("q");
  await queue.configure({ concurrency: 2 });
  await queue.addMany(numbered(5));
  const [first, second] = (await Promise.all([takeAll(queue), takeAll(other)])).flat();
  expect(await takeAll(other)).toEqual([]);
  const poll = other.reserve({ count: 5, waitMs: 60_000 });
  await finish(queue, first);
  expect(dataOf(await poll)).toEqual([2]);

  // A lapsed lease has given up its slot, so its holder cannot take it back from another job.
  await queue.add("urgent", { priority: 1 });
  await lapse(second.id);
  expect(dataOf(await takeAll(queue))).toEqual(["urgent"]);
  await expect(queue.extend(second.id, second.token)).rejects.toEqual(code("LEASE_LOST"));
});

test.each([
  ["rateLimit", undefined],
  ["groupRateLimit", "a"],
])("%s holds in any span of its window, and workers sleep until then", async (setting, group) => {
  const { queue, kit } = openQueue();
  await queue.configure({ [setting]: { limit: 3, windowMs: 200 } });
  const added = await queue.addMany(jobsOf(group, 9));
  let calls = 0;
  holdReplies(kit, () => calls++);
  const worker = queue.work(() => undefined, { concurrency: 10 });
  let done = 0;
  await new Promise((resolve) => worker.on("completed", () => ++done === 9 && resolve()));
  expect(calls).toBeLessThan(30);
  const jobs = await Promise.all(added.map(({ id }) => queue.getJob(id)));
  const starts = jobs.map(({ startedAt }) => Date.parse(startedAt)).sort();
  for (let index = 3; index < 9; index++) expect(starts[index] - starts[index - 3]).toBeGreaterThan(200);
});

test("a group's rate limit outlasts its last job, and binds no other", async () => {
  const { queue } = openQueue();
  await queue.groups.configure("a", { rateLimit: { limit: 1, windowMs: 3_600_000 } });
  await queue.add(1, { group: "a" });
  await finish(queue, (await takeAll(queue))[0]);
  await queue.addMany([...jobsOf("a", 1), ...jobsOf("b", 2)]);
  expect(dataOf(await takeAll(queue))).toEqual(["b0", "b1"]);
});

test.each([
  ["group", ["b0"]],
  ["queue", []],
])("a RetryLaterError can hold back its %s", async (hold, unheld) => {
  const { queue } = openQueue();
  await queue.addMany(jobsOf("a", 1));
  const worker = queue.work(() => {
    throw new RetryLaterError(3_600_000, { hold });
  });
  await once(worker, "released");
  await worker.close();
  await queue.addMany([...jobsOf("a", 1), ...jobsOf("b", 1)]);
  expect(dataOf(await takeAll(queue))).toEqual(unheld);
  const { heldUntil } = await (hold === "group" ? queue.groups.get("a") : queue.status());
  expect(Date.parse(heldUntil)).toBeGreaterThan(Date.now() + 3_000_000);
});

test("a handler that has timed out keeps its group's slot until it returns", async () => {
  const { queue } = openQueue({ group: "a", maxAttempts: 1 });
  await queue.configure({ groupConcurrency: 1 });
  const [slow] = await queue.addMany([{ data: "slow", timeoutMs: 1 }, { data: "next" }]);
  const stopping = gate();
  queue.work(
    async ({ data, signal }) => {
      if (data === "slow") await once(signal, "abort").then(stopping.wait);
    },
    { concurrency: 2 },
  );
  await stopping.entered;
  await queue.add("bystander", { group: "b" });
  await untilCounts(queue, { active: 1, waiting: 1, completed: 1 });
  stopping.open();
  await untilCounts(queue, { completed: 2, dead: 1 });
  expect((await queue.getJob(slow.id)).error).toContain("JOB_TIMEOUT");
});

test("a handler that never returns keeps the slot for one lease", async () => {
  const { queue } = openQueue({ group: "a", maxAttempts: 1 });
  await queue.configure({ groupConcurrency: 1 });
  await queue.addMany([{ data: "stuck", timeoutMs: 1 }, { data: "next" }]);
  queue.work(({ data }) => data === "stuck" && new Promise(() => undefined), { leaseMs: 600 });
  await untilCounts(queue, { completed: 1, dead: 1 });
});

test("bad settings are named, and change nothing", async () => {
  const { queue } = openQueue();
  for (const [settings, field] of [
    [{ paused: true, concurrency: 0 }, "concurrency"],
    [{ rateLimit: { limit: 5 } }, "rateLimit.windowMs"],
    [{ groupRateLimit: { max: 5, duration: 1 } }, "groupRateLimit.max"],
    [{ rateLimit: 5 }, "rateLimit"],
    [{ keepEvents: null }, "keepEvents"],
  ]) {
    await expect(queue.configure(settings)).rejects.toEqual(invalid(field));
  }
  await expect(queue.groups.configure("", {})).rejects.toEqual(invalid("group"));
  await expect(queue.groups.configure("a", { paused: 1 })).rejects.toEqual(invalid("paused"));
  expect(await queue.status()).toMatchObject({ exists: false, paused: false });
});
