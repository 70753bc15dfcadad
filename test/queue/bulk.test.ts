import { expect, test } from "vitest";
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
