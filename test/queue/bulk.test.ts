import { once } from "node:events";
import { expect, test } from "vitest";
import { gate } from "../support/gate.js";
import { code, countsOf, dataOf, NONE, numbered, openQueue, takeAll, untilCounts } from "./helpers.js";

// A queue that keeps events moves each job by itself.
test("jobs that move in bulk end as those that move one by one", async () => {
  const run = async (keepEvents: number) => {
    const { queue, storedKeys } = openQueue({ backoffMs: 0 });
    await queue.configure({ keepEvents, groupConcurrency: 1 });
    const added = [
      ...(await Promise.all([queue.addMany(numbered(3)), queue.addMany(numbered(2))])).flat(),
      ...(await queue.addMany([...numbered(3, { group: "a" }), { data: 9, key: "k", maxAttempts: 2 }])),
    ];
    queue.work(
      (job) => {
        if (job.data === 1 && job.attempts === 1) throw new Error("once");
        if (job.data === 2) job.reportProgress("half");
        return job.data || undefined;
      },
      { concurrency: 8 },
    );
    await untilCounts(queue, { completed: added.length });
    const jobs = await Promise.all(added.map(({ id }) => queue.getJob(id)));
    return {
      jobs: jobs.map(({ data, state, attempts, result, progress }) => [
        data,
        state,
        attempts,
        result,
        progress,
      ]),
      groups: await queue.groups.list(),
      keys: (await storedKeys()).filter((key) => !key.startsWith("event")),
      isKeyTaken: (await queue.add(null, { key: "k" })).duplicate,
    };
  };
  const inBulk = await run(0);
  expect(inBulk).toEqual(await run(100));
  expect(inBulk.jobs.map(([data]) => data)).toEqual([0, 1, 2, 0, 1, 0, 1, 2, 9]);
  expect(inBulk.isKeyTaken).toBe(false);
});

test("cancelling a flow in the middle of a line takes out its jobs and no others", async () => {
  const { kit, queue } = openQueue();
  await queue.addMany(numbered(3));
  const children = [
    ...numbered(1_200, { queue: "q" }),
    { queue: "q", priority: 1 },
    { queue: "q", group: "a" },
  ];
  const flow = await kit.flows.add({ queue: "parents", children });
  await queue.addMany(numbered(2));
  await queue.removeJob(flow.children[7].id);
  await kit.queue("parents").cancelJob(flow.id);
  await untilCounts(queue, { waiting: 5, dead: 1_201 });
  expect(dataOf(await takeAll(queue))).toEqual([0, 1, 2, 0, 1]);
});

test("a batch that would replace more than 16 MB of debounced jobs is refused whole", async () => {
  const { queue } = openQueue();
  const items = (data: string) =>
    Array.from({ length: 17 }, (_, index) => ({ data, key: `k${index}`, debounceMs: 3_600_000 }));
  const addEach = (data: string) =>
    Promise.all(items(data).map(({ data, ...options }) => queue.add(data, options)));
  await addEach("x".repeat(1_000_000));
  await expect(queue.addMany([{ data: "new" }, ...items("small")])).rejects.toEqual(code("TOO_LARGE"));
  expect(await countsOf(queue)).toEqual({ ...NONE, delayed: 17 });
  expect(new Set(dataOf(await addEach("small")))).toEqual(new Set(["small"]));
});

test("each of the jobs that end together keeps its own outcome, and frees its own group", async () => {
  const { queue } = openQueue({ maxAttempts: 1 });
  await queue.configure({ groupConcurrency: 1 });
  const outcomes = [null, null, "x", "x", "fail", "fail", "x", "y", null, "fail", null, null];
  const groupOf = (index: number) => (index % 3 === 0 ? undefined : `g "${index}" é`);
  const added = await queue.addMany(outcomes.map((data, index) => ({ data, group: groupOf(index) })));
  const together = gate();
  queue.work(
    async ({ data }) => {
      await together.wait();
      if (data === "fail") throw "broken";
      return data ?? undefined;
    },
    { concurrency: 2 * added.length },
  );
  await untilCounts(queue, { active: added.length });
  together.open();
  await untilCounts(queue, { completed: 9, dead: 3 });
  const jobs = await Promise.all(added.map(({ id }) => queue.getJob(id)));
  expect(jobs.map(({ state, result }) => (state === "dead" ? "fail" : result))).toEqual(outcomes);
  expect((await queue.groups.list()).items).toEqual([]);
});

test.each([
  ["comes due", "delayed"],
  ["loses its lease", "active"],
])("a job with a priority that %s goes first in that very call", async (_, set) => {
  const { kit, prefix, queue } = openQueue();
  const urgent = await queue.add("urgent", { priority: 5, delayMs: set === "delayed" ? 600_000 : 0 });
  await queue.reserve();
  await queue.add("plain");
  await kit.connections.state.command("ZADD", `${prefix}:v1:queue:{q}:${set}`, "XX", 1, urgent.id);
  expect(dataOf(await queue.reserve())).toEqual(["urgent"]);
});

test.each([
  [{ keepCompleted: 0 }, 0, 0],
  [{ keepCompleted: 63 }, 63, 63],
  [{ keepCompleted: 128 }, 128, 130],
  [{ keepCompleted: 1_100 }, 1_100, 1_115],
  [{ keepCompleted: 1_100, keepCompletedMs: 0 }, 0, 0],
  [{ keepDead: 128 }, 128, 128],
])("with %j a worker leaves %i finished jobs, and %i while it is busy", async (settings, left, most) => {
  const { kit, prefix, queue } = openQueue({ maxAttempts: 1 });
  await queue.configure(settings);
  const total = left + 21;
  for (let added = 0; added < total; added += 1_000)
    await queue.addMany(numbered(Math.min(total - added, 1_000)));
  const state = "keepDead" in settings ? "dead" : "completed";
  const stored = () => kit.connections.state.command("ZCARD", `${prefix}:v1:queue:{q}:${state}`);
  const [seen, done] = [[], gate()];
  const worker = queue.work(async () => {
    seen.push(await stored());
    if (state === "dead") throw new Error("broken");
  });
  worker.on(state, () => seen.length === total && done.open());
  await done.wait();
  await worker.close();
  expect([await stored(), Math.max(...seen)]).toEqual([left, most]);
});

test("a worker whose last job fails leaves no completed job past the count", async () => {
  const { queue } = openQueue({ maxAttempts: 1 });
  await queue.configure({ keepCompleted: 128 });
  const [first] = await queue.addMany(numbered(131));
  const worker = queue.work(({ data }) => (data === 130 ? Promise.reject(new Error("broken")) : null));
  await once(worker, "dead");
  await expect(queue.waitForResult(first.id)).rejects.toEqual(code("NOT_FOUND"));
});

test("a consumer that finds no work removes the surplus of a worker that is stuck", async () => {
  const { queue } = openQueue();
  await queue.configure({ keepCompleted: 128 });
  const [first] = await queue.addMany(numbered(131));
  const last = gate();
  queue.work(({ data }) => (data === 130 ? last.wait() : null));
  await last.entered;
  expect(await queue.reserve()).toEqual([]);
  await expect(queue.waitForResult(first.id)).rejects.toEqual(code("NOT_FOUND"));
  last.open();
});
