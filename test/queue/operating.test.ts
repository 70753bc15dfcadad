import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Subscriber } from "../../src/redis/subscriber.js";
import { gate } from "../support/gate.js";
import { openKit } from "../support/stores.js";
import {
  bury,
  code,
  countsOf,
  dataOf,
  finish,
  holdReplies,
  invalid,
  NONE,
  numbered,
  openQueue,
  takeAll,
  untilCounts,
  untilHeard,
} from "./helpers.js";

async function listAll(queue, options) {
  const jobs = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await queue.listJobs({ ...options, cursor: cursor || undefined });
    jobs.push(...page.items);
    cursor = page.next;
  }
  return dataOf(jobs);
}

test("a job that has not started is cancelled at once, and only retryJob revives it", async () => {
  const { queue } = openQueue();
  const added = await queue.addMany(
    [{}, { priority: 1 }, { group: "a" }, { delayMs: 1e6 }].map((each) => ({ data: 1, ...each })),
  );
  const waiting = queue.waitForResult(added[0].id).catch((error) => error);
  for (const { id } of added)
    expect(await queue.cancelJob(id)).toMatchObject({ state: "dead", cancelled: true });
  expect(await waiting).toMatchObject({ code: "JOB_FAILED", facts: { cancelled: true } });
  expect((await queue.cancelJob(added[0].id)).cancelled).toBe(true);
  expect(await queue.retryJobs()).toEqual({ count: 0 });
  expect(await queue.status()).toMatchObject({ counts: { ...NONE, dead: 4 }, cancelled: 4 });

  expect(await queue.retryJob(added[0].id)).toMatchObject({
    state: "waiting",
    cancelled: false,
    error: null,
  });
  await finish(queue, (await takeAll(queue))[0]);
  expect((await queue.status()).cancelled).toBe(3);
  await expect(queue.cancelJob(added[0].id)).rejects.toEqual(code("WRONG_JOB_STATE"));
  await expect(queue.cancelJob("1")).rejects.toEqual(code("NOT_FOUND"));
});

test.each([false, true])(
  "a running handler hears of a cancel on another instance (before its reply: %s)",
  async (isEarly) => {
    const { queue, kit, prefix } = openQueue();
    const consumer = openKit({ prefix });
    const [slow, started] = [gate(), gate()];
    if (isEarly)
      holdReplies(consumer, (reply) => Array.isArray(reply?.[5]) && reply[5].length > 0 && slow.wait());
    const worker = consumer
      .queue("q")
      .work((job) => started.open(job) ?? once(job.signal, "abort"), { leaseMs: 3_600_000 });
    await untilHeard(consumer, kit);
    const { id } = await queue.add(1);
    await (isEarly ? slow.entered : started.wait());
    const cancelled = once(worker, "cancelled");
    expect(await queue.cancelJob(id)).toMatchObject({ state: "active", cancelled: true });
    await untilHeard(consumer, kit);
    slow.open();
    await cancelled;
    expect((await started.wait()).signal.reason.code).toBe("JOB_CANCELLED");
    expect(await queue.getJob(id)).toMatchObject({ state: "dead", cancelled: true, failures: [] });
  },
);

test("a consumer learns of a cancel at its next call, and a silent one's job ends with its lease", async () => {
  const { queue, lapse } = openQueue();
  await queue.addMany(numbered(3));
  const jobs = await takeAll(queue);
  for (const { id } of jobs) await queue.cancelJob(id);
  await expect(queue.extend(jobs[0].id, jobs[0].token)).rejects.toEqual(code("JOB_CANCELLED"));
  await expect(finish(queue, jobs[1])).rejects.toEqual(code("JOB_CANCELLED"));
  await lapse(jobs[2].id);
  expect(await queue.status()).toMatchObject({ counts: { ...NONE, dead: 3 }, cancelled: 3 });
});

test.each([undefined, "a"])("updateJob changes data, priority and delay (group %s)", async (group) => {
  const { queue } = openQueue({ group });
  const [a, b, c, d] = await queue.addMany([...numbered(3), { data: 3, delayMs: 1e6 }]);
  expect(await queue.updateJob(a.id, { data: "new" })).toMatchObject({ data: "new", group: group ?? null });
  expect((await queue.updateJob(b.id, { delayMs: 1e6 })).state).toBe("delayed");
  await queue.updateJob(c.id, { priority: 5 });
  await queue.updateJob(d.id, { delayMs: 0, priority: -1 });
  expect(dataOf(await takeAll(queue))).toEqual([2, "new", 3]);
  await expect(queue.updateJob(a.id, { data: 1 })).rejects.toEqual(code("WRONG_JOB_STATE"));
  await expect(queue.updateJob(b.id, { delay: 1 })).rejects.toEqual(invalid("delay"));
});

test("listJobs filters, and pages from either end", async () => {
  const { queue } = openQueue();
  const kinds = [{ priority: 1 }, {}, { priority: -1 }, { group: "a" }, { group: "b" }];
  await queue.addMany(
    numbered(20).map(({ data }) => ({
      data,
      name: data % 2 ? "odd" : "even",
      ...kinds[Math.floor(data / 4)],
    })),
  );
  const all = dataOf(numbered(20));
  for (const limit of [1, 3, 50]) {
    expect(await listAll(queue, { limit })).toEqual(all);
    expect(await listAll(queue, { limit, order: "desc" })).toEqual(all.toReversed());
    expect(await listAll(queue, { limit, name: "odd" })).toEqual(all.filter((data) => data % 2));
    expect(await listAll(queue, { limit, name: "odd", group: "a", order: "desc" })).toEqual([15, 13]);
  }
  for (const job of (await takeAll(queue)).sort((a, b) => a.data - b.data)) await finish(queue, job);
  expect(await listAll(queue, { state: "completed", group: "b", order: "desc", limit: 3 })).toEqual([
    19, 18, 17, 16,
  ]);
});

test("retryJobs and removeJobs take what matches, over several steps", async () => {
  const { queue, storedKeys } = openQueue({ maxAttempts: 1 });
  for (let batch = 0; batch < 3; batch++) {
    await queue.addMany(
      numbered(800).map(({ data }) => ({
        data,
        name: data % 2 ? "odd" : "even",
        group: data < 100 ? "a" : undefined,
      })),
    );
  }
  expect(await queue.removeJobs({ state: "waiting", olderThanMs: 1e6 })).toEqual({ count: 0 });
  expect(await queue.removeJobs({ state: "waiting", name: "odd" })).toEqual({ count: 1_200 });
  const worker = queue.work(({ data }) => Promise.reject(data % 2 ? "removed" : "broken"), {
    concurrency: 200,
  });
  await untilCounts(queue, { dead: 1_200 });
  await worker.close();
  expect(await queue.retryJobs({ name: "odd" })).toEqual({ count: 0 });
  expect(await queue.retryJobs({ group: "a" })).toEqual({ count: 150 });
  expect(await queue.retryJobs()).toEqual({ count: 1_050 });
  expect(await countsOf(queue)).toEqual({ ...NONE, waiting: 1_200 });
  await expect(queue.removeJobs({})).rejects.toEqual(invalid("state"));
  expect(await queue.removeJobs({ state: "waiting" })).toEqual({ count: 1_200 });
  expect(await storedKeys()).toEqual(["meta"]);
});

test("retention by age drops jobs, and the totals stay", async () => {
  const { queue } = openQueue();
  await queue.configure({ keepCompletedMs: 1e6, keepDeadMs: 1 });
  await queue.addMany(numbered(3));
  const [first, second] = await queue.reserve({ count: 2 });
  await Promise.all([finish(queue, first), bury(queue, second)]);
  await untilCounts(queue, { waiting: 1, completed: 1 });
  const status = await queue.configure({ keepCompletedMs: 0 });
  expect(status).toMatchObject({ counts: { completed: 0 }, totals: { completed: 1, failed: 1 } });
  expect(status.oldestWaitingMs).toBeGreaterThan(0);
});

test("events reach another instance once and in order, a death by a lapsed lease too, and can be resumed", async () => {
  const { queue, prefix, lapse } = openQueue({ backoffMs: 0, maxAttempts: 2 });
  await queue.add("unrecorded", { delayMs: 1e6 });
  await queue.configure({ keepEvents: 100 });
  const listener = openKit({ prefix }).queue("q");
  const events = [];
  await listener.events.subscribe((event) => events.push(event));
  const [good, bad] = await queue.addMany([{ data: 1 }, { data: 2, maxAttempts: 1 }]);
  const [job] = await takeAll(queue);
  await queue.extend(job.id, job.token, { progress: 50 });
  await finish(queue, job);
  await lapse(bad.id);
  await queue.status();
  const told = () => events.map(({ type, jobId }) => `${type} ${jobId === good.id ? "good" : "bad"}`);
  await expect
    .poll(told)
    .toEqual([
      "added good",
      "added bad",
      "active good",
      "active bad",
      "progress good",
      "completed good",
      "failed bad",
      "dead bad",
    ]);

  const resumed = [];
  await listener.events.subscribe((event) => resumed.push(event), { after: events[4].id });
  await expect.poll(() => resumed).toEqual(events.slice(5));
  await queue.addMany(numbered(1_000));
  const reset = gate();
  await listener.events.subscribe(() => undefined, { after: events[4].id, onReset: reset.open });
  await reset.wait();
});

test("only awaited results are published", async () => {
  const { queue, kit, prefix } = openQueue();
  const [awaited, other] = await queue.addMany(numbered(2));
  const looked = gate();
  holdReplies(kit, (reply) => reply === "" && looked.open());
  const waiting = queue.waitForResult(awaited.id);
  await looked.wait();
  const subscriber = new Subscriber(kit.connections.state, () => undefined);
  onTestFinished(() => subscriber.close());
  const heard = [];
  for (const { id } of [other, awaited]) {
    const listener = { message: () => heard.push(id), resumed: () => undefined };
    await subscriber.listen(`${prefix}:v1:db0:queue:{q}:outcome:${id}`, listener).confirmed;
  }
  for (const job of (await takeAll(queue)).reverse()) await finish(queue, job, job.data);
  expect(await waiting).toBe(0);
  await expect.poll(() => heard).toEqual([awaited.id]);
});

test("getJob can wait for a job to finish, even one that is dropped at once", async () => {
  const { queue, kit } = openQueue();
  await queue.configure({ keepCompleted: 0 });
  const { id } = await queue.add(1);
  expect((await queue.getJob(id, { waitMs: 1 })).state).toBe("waiting");
  let looks = 0;
  holdReplies(kit, (reply) => reply === "" && looks++);
  const waiting = queue.getJob(id, { waitMs: 60_000 });
  await expect.poll(() => looks).toBeGreaterThanOrEqual(2);
  await untilHeard(kit, kit);
  await finish(queue, (await takeAll(queue))[0], "done");
  expect(await waiting).toMatchObject({ state: "completed", result: "done", data: 1 });
});
