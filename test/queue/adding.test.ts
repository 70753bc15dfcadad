import { expect, onTestFinished, test, vi } from "vitest";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { openKit } from "../support/stores.js";
import {
  bury,
  code,
  countsOf,
  dataOf,
  finish,
  invalid,
  NONE,
  openQueue,
  takeAll,
  untilState,
} from "./helpers.js";

const HOUR = 3_600_000;

test("while a job with a key is unfinished, an add returns it, from any instance", async () => {
  const { queue, prefix } = openQueue({ backoffMs: HOUR });
  const other = openKit({ prefix }).queue("q");
  const key = "12:34";
  const adds = await Promise.all([queue, other, queue].map((each) => each.add("first", { key })));
  expect(new Set(adds.map(({ id }) => id)).size).toBe(1);
  expect(adds.filter(({ duplicate }) => !duplicate)).toHaveLength(1);

  const [job] = await takeAll(queue);
  expect(await queue.add("second", { key })).toMatchObject({
    duplicate: true,
    state: "active",
    data: "first",
  });
  await finish(queue, job, 7);
  expect(await queue.findJob(key)).toMatchObject({ id: job.id, result: 7 });
  const next = await queue.add("third", { key });
  expect(next.duplicate).toBe(false);
  expect((await queue.findJob(key)).id).toBe(next.id);
  await queue.removeJob(next.id);
  expect((await queue.findJob(key)).id).toBe(job.id);
  expect(await queue.findJob("12")).toBeNull();
});

test("a duplicate is no addition to a full queue, and a dead job cannot be retried onto a taken key", async () => {
  const { queue } = openQueue();
  await queue.configure({ maxLength: 1 });
  const added = await queue.addMany([1, 2].map((data) => ({ data, key: "k" })));
  expect(added).toMatchObject([{ duplicate: false }, { duplicate: true, data: 1 }]);
  await bury(queue, (await takeAll(queue))[0]);
  await queue.add(3, { key: "k" });
  await expect(queue.add(4, { key: "other" })).rejects.toEqual(code("QUEUE_FULL"));
  await expect(queue.retryJob(added[0].id)).rejects.toEqual(code("WRONG_JOB_STATE"));
  expect(await queue.retryJobs()).toEqual({ count: 0 });
});

test("each item of a batch can have its own idempotency key, which outlasts its job", async () => {
  const { queue } = openQueue();
  const item = (data) => ({ data, idempotencyKey: `k${data}` });
  const first = await queue.add(1, { idempotencyKey: "k1" });
  await queue.removeJob(first.id);
  const added = await queue.addMany([item(1), item(2), item(2)]);
  expect(added.map(({ id }) => id)).toEqual([first.id, added[1].id, added[1].id]);
  for (const clash of [
    { data: 9, idempotencyKey: "k1" },
    { data: 9, idempotencyKey: "k3" },
  ]) {
    await expect(queue.addMany([item(3), clash])).rejects.toEqual(code("IDEMPOTENCY_MISMATCH"));
  }
  expect(dataOf(await takeAll(queue))).toEqual([2]);
});

test("a repeat gets the first reply after the queue object's defaults have changed", async () => {
  const kit = openKit();
  for (const [index, before] of [{}, { maxAttempts: 5 }].entries()) {
    const options = { idempotencyKey: `k${index}`, priority: 2 };
    const first = await kit.queue("q", before).add(1, options);
    for (const after of [{}, { maxAttempts: 7, name: "n" }]) {
      expect(await kit.queue("q", after).add(1, options)).toEqual(first);
      await expect(kit.queue("q", after).add(2, options)).rejects.toEqual(code("IDEMPOTENCY_MISMATCH"));
    }
  }
});

test("a debounced job has the last add's data and time, within maxDebounceMs", async () => {
  const { queue } = openQueue();
  const first = await queue.add(1, { key: "k", debounceMs: HOUR });
  expect(first).toEqual({ ...(await queue.getJob(first.id)), duplicate: false });
  const second = await queue.add(2, { key: "k", debounceMs: 5 * HOUR, maxDebounceMs: 2 * HOUR });
  expect(second).toMatchObject({ id: first.id, data: 2, duplicate: true, state: "delayed" });
  expect(Date.parse(second.runAt) - Date.parse(first.createdAt)).toBe(2 * HOUR);
  await queue.add(3, { key: "k", debounceMs: 1 });
  expect(dataOf(await queue.reserve({ count: 5, waitMs: 60_000 }))).toEqual([3]);
});

test("debounced adds while the job runs queue one more run, which starts after it ends", async () => {
  const { queue, storedKeys } = openQueue({ backoffMs: 0 });
  await queue.configure({ keepCompleted: 0 });
  const options = { key: "k", debounceMs: 1 };
  await queue.add(1, options);
  const [running] = await queue.reserve({ waitMs: 60_000 });
  expect(await queue.add(2, options)).toMatchObject({ state: "delayed", runAt: null, duplicate: false });
  await queue.fail(running.id, running.token);
  await queue.add(3, options);
  const retried = await queue.reserve({ count: 5, waitMs: 60_000 });
  expect(dataOf(retried)).toEqual([1]);
  await finish(queue, retried[0]);
  const last = await queue.reserve({ count: 5, waitMs: 60_000 });
  expect(dataOf(last)).toEqual([3]);
  await finish(queue, last[0]);
  expect(await storedKeys()).toEqual(["meta"]);
});

test("runAt is a Date, text or milliseconds, and a past time means now", async () => {
  const { queue } = openQueue();
  const at = new Date("2100-01-01T09:00:00Z");
  for (const runAt of [at, at.getTime(), "2100-01-01T12:00+03:00"]) {
    const job = await queue.add(1, { runAt });
    expect(job).toMatchObject({ state: "delayed", runAt: at.toISOString() });
    expect(await queue.getJob(job.id)).toEqual(job);
  }
  expect((await queue.add(1, { runAt: new Date(5) })).state).toBe("waiting");
});

test("a fixed backoff stays as it is, and maxBackoffMs caps an exponential one", async () => {
  const { queue } = openQueue({ backoffMs: HOUR, maxAttempts: 9 });
  for (const [options, hours] of [
    [{ backoff: "fixed" }, 1],
    [{ maxBackoffMs: 2 * HOUR }, 2],
  ]) {
    const { id } = await queue.add(1, options);
    let failed = null;
    for (let attempt = 0; attempt < 3; attempt++) {
      await queue.updateJob(id, { delayMs: 0 });
      failed = await queue.fail(id, (await takeAll(queue))[0].token);
    }
    expect(Date.parse(failed.runAt) - Date.parse(failed.failures[2].at)).toBe(hours * HOUR);
  }
});

test("bad options are named, and nothing is added", async () => {
  const { queue } = openQueue();
  for (const [options, field] of [
    [{ name: "" }, "name"],
    [{ group: 7 }, "group"],
    [{ key: 7 }, "key"],
    [{ backoff: { type: "fixed" } }, "backoff"],
    [{ debounceMs: 5 }, "debounceMs"],
    [{ key: "k", maxDebounceMs: 5 }, "maxDebounceMs"],
    [{ key: "k", debounceMs: 5, delayMs: 5 }, "debounceMs"],
    [{ runAt: new Date(), delayMs: 5 }, "runAt"],
    [{ runAt: "2030-01-01T09:00" }, "runAt"],
    [{ runAt: "2030-02-30T09:00Z" }, "runAt"],
    [{ runAt: new Date("never") }, "runAt"],
  ]) {
    await expect(queue.add(1, options)).rejects.toEqual(invalid(field));
    await expect(queue.addMany([{ data: 1 }, { data: 2, ...options }])).rejects.toEqual(
      invalid(`items.1.${field}`),
    );
  }
  expect(await countsOf(queue)).toEqual(NONE);
});

test("BullMQ's form of an add, and data that JSON would change, are warned of", async () => {
  const { queue } = openQueue();
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  onTestFinished(() => warn.mockRestore());
  await queue.add({ empty: {}, none: null, at: new Date() });
  expect(warn).not.toHaveBeenCalled();
  await queue.add("digest", undefined, { delay: 60_000 });
  for (const data of [{ a: [new Map([[1, 2]])] }, new Set([1]), { total: Number.NaN }]) await queue.add(data);
  expect(warn.mock.calls.map(([message]) => message)).toEqual(
    ["add(data, {", "a Map", "a Set", "NaN"].map((text) => expect.stringContaining(text)),
  );
});

test("a job that uses nothing new is stored as the release stored it", async () => {
  const { queue, kit, prefix, storedKeys } = openQueue();
  await queue.addMany([
    { data: { a: 1 }, timeoutMs: null },
    { data: 2, maxAttempts: 5, backoff: "exponential" },
  ]);
  const records = await kit.connections.state.command("HVALS", `${prefix}:v1:queue:{q}:jobs`);
  expect(records.sort()).toEqual(['\n{"a":1}', "0 5 1000 0\n2"]);
  expect(await storedKeys()).toEqual(["jobs", "meta", "waiting"]);
});

test("an interval's jobs say which run they are for, and overlap: false skips runs", async () => {
  const { queue } = openQueue();
  const { schedule } = await queue.schedules.set("s", { everyMs: 20, overlap: false, name: "n", group: "g" });
  const [first] = await queue.reserve({ waitMs: 60_000 });
  expect(first).toMatchObject({ scheduleId: "s", scheduledAt: schedule.nextRunAt, name: "n", group: "g" });
  const nextRunAt = async () => Date.parse((await queue.schedules.get("s")).nextRunAt);
  await expect.poll(nextRunAt).toBeGreaterThan((await nextRunAt()) + 20);
  expect(await countsOf(queue)).toEqual({ ...NONE, active: 1 });
  await finish(queue, first);
  const [second] = await queue.reserve({ waitMs: 60_000 });
  expect((Date.parse(second.scheduledAt) - Date.parse(first.scheduledAt)) % 20).toBe(0);
  await untilState(queue, second.id, "active");
});

test("a schedule that was read can be set again, and a queue without schedules leaves their index", async () => {
  const { queue, kit, prefix } = openQueue();
  for (const timing of [{ everyMs: HOUR }, { cron: "@daily", timeZone: "Asia/Tokyo" }]) {
    const { schedule } = await queue.schedules.set("s", timing);
    expect(await queue.schedules.set("s", schedule)).toEqual({ created: false, schedule });
  }
  await expect(queue.schedules.set("s", { cron: "@daily", everyMs: HOUR })).rejects.toEqual(
    invalid("everyMs"),
  );
  const index = `${prefix}:v1:queue:scheduled`;
  const listed = () => kit.connections.state.command("ZRANGE", index, 0, -1);
  await kit.queue("other").schedules.set("s", { everyMs: HOUR });
  await queue.schedules.remove("s");
  expect(await listed()).toEqual(["other"]);
  await kit.connections.state.command("ZADD", index, 0, "left by the release");
  kit.queues.keepSchedules();
  await expect.poll(listed).toEqual(["other"]);
});

test.skipIf(!hasRelease)("the keys of jobs that the release finishes and drops do not pile up", async () => {
  const { queue, prefix, storedKeys } = openQueue();
  await queue.configure({ keepCompleted: 0 });
  await queue.addMany(Array.from({ length: 20 }, (_, data) => ({ data, key: `order ${data}` })));
  const released = openReleasedKit({ prefix }).queue("q");
  for (const job of await takeAll(released)) await finish(released, job);
  expect(await storedKeys()).toContain("keyed");
  await expect.poll(() => queue.status().then(storedKeys)).toEqual(["meta"]);
});
