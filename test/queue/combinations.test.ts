// Where one feature of the queue meets another.
import { expect, test } from "vitest";
import { claimHandovers } from "../../src/queue/store/flows.js";
import { removeJobs } from "../../src/queue/store/list.js";
import { gate } from "../support/gate.js";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { openKit } from "../support/stores.js";
import { bury, code, dataOf, finish, holdReplies, openQueue, takeAll, untilState } from "./helpers.js";

test("a child that a worker would take while its queue is deleted still tells its parent", async () => {
  const { kit, prefix, queue } = openQueue();
  const other = openKit({ prefix });
  const flow = await kit.flows.add({ queue: "parents", children: [{ queue: "q" }] });
  holdReplies(kit, (_, script) => script === removeJobs && takeAll(other.queue("q")));
  await queue.delete();
  expect((await kit.queue("parents").getJob(flow.id)).state).toBe("dead");
  expect(await queue.status()).toMatchObject({ exists: false, paused: false });
});

test("deleting a queue first delivers the news that a process claimed and died with", async () => {
  const { kit, prefix, queue } = openQueue();
  const flow = await kit.flows.add({ queue: "parents", children: [{ queue: "q" }] });
  const dying = openKit({ prefix });
  const claimed = gate();
  holdReplies(dying, (_, script) => script === claimHandovers && claimed.wait());
  await finish(dying.queue("q"), (await takeAll(queue))[0]);
  await claimed.entered;
  try {
    await queue.delete();
    expect((await kit.queue("parents").getJob(flow.id)).state).toBe("waiting");
  } finally {
    claimed.open();
  }
});

test("a parent that has begun sees a retried child as failed, until that child ends again", async () => {
  const { kit, queue } = openQueue();
  const flow = await kit.flows.add({ queue: "q", onChildFailure: "continue", children: [{ queue: "q" }] });
  await bury(queue, (await takeAll(queue))[0]);
  await takeAll(queue);
  await queue.retryJob(flow.children[0].id);
  expect(await queue.listChildren(flow.id)).toMatchObject([{ state: "dead", error: "broken" }]);
  expect(await queue.getJob(flow.id)).toMatchObject({ state: "active", pendingChildren: 0 });
  await finish(queue, (await takeAll(queue))[0], 7);
  expect(await queue.listChildren(flow.id)).toMatchObject([{ state: "completed", result: 7 }]);
});

test.each([{ data: "new" }, { delayMs: 3_600_000 }])(
  "the holder of a lapsed lease cannot undo the update %o",
  async (changes) => {
    const { queue, lapse } = openQueue();
    await queue.add("old");
    const [job] = await takeAll(queue);
    await lapse(job.id);
    await queue.updateJob(job.id, changes);
    await expect(queue.extend(job.id, job.token)).rejects.toEqual(code("LEASE_LOST"));
    await expect(finish(queue, job)).rejects.toEqual(code("LEASE_LOST"));
    await queue.updateJob(job.id, { delayMs: 0 });
    expect(await takeAll(queue)).toMatchObject([{ data: changes.data ?? "old", attempts: 2 }]);
  },
);

test("no log line or step takes a lapsed lease back once timeoutMs has passed", async () => {
  const { queue } = openQueue({ timeoutMs: 1 });
  await queue.add(1);
  const [{ id, token }] = await queue.reserve({ leaseMs: 2 });
  await untilState(queue, id, "waiting");
  await expect(queue.log(id, token, "still here")).rejects.toEqual(code("LEASE_LOST"));
  await expect(queue.saveStep(id, token, "late")).rejects.toEqual(code("LEASE_LOST"));
});

test("a handler that learns of its cancel from a step keeps its group's slot until it returns", async () => {
  const { queue } = openQueue({ group: "a" });
  await queue.configure({ groupConcurrency: 1 });
  const [first] = await queue.addMany([{ data: 1 }, { data: 2 }]);
  const cleaningUp = gate();
  queue.work(async (job) => {
    if (job.id === first.id) await job.step("work", () => queue.cancelJob(job.id)).finally(cleaningUp.wait);
  });
  await cleaningUp.entered;
  const taken = await takeAll(queue);
  cleaningUp.open();
  expect(taken).toEqual([]);
  await untilState(queue, first.id, "dead");
});

test.each([
  ["is not JSON", 1n],
  ["is too large", "x".repeat(2 ** 20)],
  ["does not fit beside the others", "x".repeat(2 ** 20 - 9)],
])("a step whose result %s is not run again", async (_, result) => {
  const { queue } = openQueue({ backoffMs: 0 });
  let charges = 0;
  queue.work((job) => job.step("charge", () => ++charges && result));
  await expect(queue.waitForResult((await queue.add(1)).id)).rejects.toEqual(code("JOB_FAILED"));
  expect(charges).toBe(1);
});

test("a debounced add takes the null runAt that a reply shows", async () => {
  const { queue } = openQueue();
  expect(await queue.add(1, { key: "k", debounceMs: 1e6, runAt: null })).toMatchObject({ state: "delayed" });
});

test.skipIf(!hasRelease)("a group's job that the release has removed does not stop the queue", async () => {
  const { queue, prefix } = openQueue({ group: "a" });
  const [gone] = await queue.addMany([{ data: 1 }, { data: 2 }]);
  await openReleasedKit({ prefix }).queue("q").removeJob(gone.id);
  expect(dataOf((await queue.listJobs()).items)).toEqual([2]);
  const jobs = await takeAll(queue);
  expect(dataOf(jobs)).toEqual([2]);
  await finish(queue, jobs[0]);
  await takeAll(queue);
  expect((await queue.groups.list()).items).toEqual([]);
});
