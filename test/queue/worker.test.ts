import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { PermanentJobError } from "../../src/index.js";
import { reportAndReserve } from "../../src/queue/store/reserve.js";
import { gate } from "../support/gate.js";
import { newPrefix, openKit, openKits } from "../support/stores.js";
import {
  code,
  countsOf,
  holdEmptyReply,
  holdReplies,
  NONE,
  numbered,
  untilAsleep,
  untilCounts,
  untilHeard,
  use,
} from "./helpers.js";

test("a worker runs as many jobs at once as its concurrency, and takes no more", async () => {
  const queue = openKit().queue("q");
  await queue.addMany(numbered(30));
  const slow = gate();
  const started = [];
  queue.work((job) => started.push(job.data) && slow.wait(), { concurrency: 7 });
  await untilCounts(queue, { active: 7, waiting: 23 });
  await expect.poll(() => started).toEqual([0, 1, 2, 3, 4, 5, 6]);
  slow.open();
  await untilCounts(queue, { completed: 30 });
});

test("a healthy job that outlasts its lease runs once between two workers", async () => {
  const queues = openKits(2).map((kit) => kit.queue("q"));
  let runs = 0;
  for (const queue of queues) queue.work(() => pause(5_000, ++runs), { leaseMs: 1_000 });
  expect(await queues[0].waitForResult((await queues[0].add(1)).id)).toBe(1);
  expect(runs).toBe(1);
});

// A consumer that missed its hints would take 5 s for each job, far past the test's limit.
test.each(["worker", "long poll"])("an idle %s wakes for a new, due or resumed job", async (kind) => {
  const prefix = newPrefix();
  const [producer, consumer] = openKits(2, { prefix });
  const [queue, theirs] = [producer.queue("q"), consumer.queue("q")];
  const poll = async () => {
    const [job] = await theirs.reserve({ waitMs: 60_000 });
    if (job) await theirs.complete(job.id, job.token);
  };
  if (kind === "worker") theirs.work(() => undefined);
  await use(queue);
  for (let round = 0; round < 15; round++) {
    for (const way of ["new", "due", "resumed"]) {
      const polling = kind === "long poll" && poll();
      await queue.configure({ paused: way === "resumed" });
      const { id } = await queue.add(round, { delayMs: way === "due" ? 5 : 0 });
      if (way === "resumed") {
        await untilAsleep(producer, prefix);
        await queue.configure({ paused: false });
      }
      expect(await queue.waitForResult(id)).toBeNull();
      await polling;
    }
  }
});

test("a hint that overtakes the reply which found nothing is not slept through", async () => {
  const prefix = newPrefix();
  const [producer, consumer] = openKits(2, { prefix });
  const queue = producer.queue("q");
  await use(queue);
  consumer.queue("q").work(() => undefined);
  await untilAsleep(producer, prefix);
  await untilHeard(consumer, producer);

  const slow = holdEmptyReply(consumer, 1);
  await queue.configure({ paused: false });
  await slow.entered;
  await queue.add(1);
  await untilHeard(consumer, producer);
  slow.open();
  await untilCounts(queue, { completed: 1 });
});

test("a handler that never returns has its signal aborted at timeoutMs, and its slot freed", async () => {
  const queue = openKit().queue("q");
  const [stuck] = await queue.addMany([{ data: "stuck", timeoutMs: 30, maxAttempts: 1 }, { data: "next" }]);
  const signals = [];
  queue.work((job) => signals.push(job.signal) && job.data === "stuck" && new Promise(() => undefined));
  await untilCounts(queue, { completed: 1, dead: 1 });
  expect(signals.map((signal) => signal.reason?.code)).toEqual(["JOB_TIMEOUT", undefined]);
  expect((await queue.getJob(stuck.id)).error).toContain("timeoutMs of 30");
});

test("failures are retried until the attempts are spent, except permanent ones, and events tell of each", async () => {
  const queue = openKit().queue("q", { backoffMs: 1 });
  const acts = {
    flaky: (job) => (job.attempts < 3 ? Promise.reject(new Error("not yet")) : "fine"),
    broken: () => Promise.reject({ status: 500 }),
    hopeless: () => Promise.reject(new PermanentJobError("no such order")),
    unstorable: () => 1n,
  };
  const events = { flaky: [], broken: [], hopeless: [], unstorable: [] };
  const worker = queue.work((job) => acts[job.data](job));
  for (const name of ["completed", "failed", "dead"]) worker.on(name, (job) => events[job.data].push(name));
  const jobs = await queue.addMany(Object.keys(acts).map((data) => ({ data })));
  const outcomes = await Promise.allSettled(jobs.map(({ id }) => queue.waitForResult(id)));
  expect(outcomes.map((each) => each.value ?? `${each.reason.code} ${each.reason.facts.error}`)).toEqual([
    "fine",
    "JOB_FAILED { status: 500 }",
    "JOB_FAILED no such order",
    expect.stringContaining("result cannot be written as JSON"),
  ]);
  await worker.close();
  expect(events).toEqual({
    flaky: ["failed", "failed", "completed"],
    broken: ["failed", "failed", "failed", "dead"],
    hopeless: ["failed", "dead"],
    unstorable: ["failed", "dead"],
  });
});

test("a listener that throws or rejects goes to onError, and the worker carries on", async () => {
  const errors = [];
  const queue = openKit({ onError: (error) => errors.push(error) }).queue("q");
  queue
    .work(() => undefined)
    .on("completed", (job) => {
      if (job.data === 0) throw "thrown";
      return Promise.reject("rejected");
    });
  await queue.addMany(numbered(2));
  await expect.poll(() => errors).toEqual(["thrown", "rejected"]);
});

test("a failed listener that throws does not hide the dead event", async () => {
  const queue = openKit().queue("q", { maxAttempts: 1 });
  const dead = [];
  queue
    .work(() => Promise.reject("no"))
    .on("failed", () => {
      throw "thrown";
    })
    .on("dead", (job) => dead.push(job.data));
  await queue.add(1);
  await expect.poll(() => dead).toEqual([1]);
});

test("progress shows while the job runs, and removing the job aborts its handler", async () => {
  const queue = openKit().queue("q");
  const { id } = await queue.add(1);
  const worker = queue.work(
    (job) => {
      job.reportProgress({ done: 3 });
      return once(job.signal, "abort");
    },
    { leaseMs: 900 },
  );
  await expect.poll(() => queue.getJob(id)).toMatchObject({ state: "active", progress: { done: 3 } });
  const lost = once(worker, "lost");
  await queue.removeJob(id);
  expect((await lost)[0].signal.reason).toEqual(code("LEASE_LOST"));
  expect(await countsOf(queue)).toEqual(NONE);
});

test("close lets a running job finish, and gives back the jobs that were on their way", async () => {
  const kit = openKit();
  const queue = kit.queue("q");
  await queue.addMany(numbered(3));
  const [job, reply] = [gate(), gate()];
  let replies = 0;
  holdReplies(kit, (_, script) => script === reportAndReserve && ++replies === 2 && reply.wait());
  const worker = queue.work(job.wait, { concurrency: 2 });
  await Promise.all([job.entered, reply.entered]);
  const closed = worker.close();
  reply.open();
  job.open();
  await closed;
  expect(await countsOf(queue)).toEqual({ ...NONE, completed: 1, waiting: 2 });
  expect((await queue.listJobs()).items.map((each) => each.attempts)).toEqual([0, 0]);
});

test("a producer gets a result that is not kept, and its wait ends on time, removal, abort and close", async () => {
  const [kit, other] = openKits(2);
  const queue = kit.queue("q");
  await queue.configure({ keepCompleted: 0 });
  const [first, second, third] = await queue.addMany(numbered(3));
  await expect(queue.waitForResult(first.id, { timeoutMs: 10 })).rejects.toEqual(code("WAIT_TIMEOUT"));
  await expect(queue.waitForResult(first.id, { signal: AbortSignal.timeout(10) })).rejects.toThrow("timeout");
  await expect(queue.waitForResult("404")).rejects.toEqual(code("NOT_FOUND"));

  let looks = 0;
  holdReplies(kit, () => looks++);
  const waits = [first, second, third].map(({ id }) => queue.waitForResult(id).catch((error) => error.code));
  // Each looks at once, and again when its subscription stands.
  await expect.poll(() => looks).toBeGreaterThanOrEqual(6);
  const [{ id, token }] = await other.queue("q").reserve();
  expect((await other.queue("q").complete(id, token, "kept nowhere")).state).toBe("completed");
  await other.queue("q").removeJob(second.id);
  expect(await Promise.all(waits.slice(0, 2))).toEqual(["kept nowhere", "NOT_FOUND"]);
  await kit.close();
  expect(await waits[2]).toBe("CLOSED");
});
