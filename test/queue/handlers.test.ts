import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { expect, test } from "vitest";
import { RetryLaterError } from "../../src/index.js";
import { gate } from "../support/gate.js";
import { openKit } from "../support/stores.js";
import {
  code,
  invalid,
  numbered,
  openQueue,
  takeAll,
  untilCounts,
  untilHeard,
  untilState,
} from "./helpers.js";

const HOUR = 3_600_000;

test("a job's name picks its handler, and an unknown one fails the attempt", async () => {
  const { queue } = openQueue({ backoffMs: HOUR });
  queue.work({ email: ({ data }) => `mailed ${data}`, pdf: ({ name }) => name });
  const [unknown, email, pdf] = await queue.addMany(
    ["toString", "email", "pdf"].map((name) => ({ name, data: 1 })),
  );
  expect(await Promise.all([email, pdf].map(({ id }) => queue.waitForResult(id)))).toEqual([
    "mailed 1",
    "pdf",
  ]);
  expect(await queue.getJob(unknown.id)).toMatchObject({
    state: "delayed",
    error: expect.stringContaining('"toString"'),
  });
  expect(() => queue.work({ email: "mail.js" })).toThrow(invalid("handler.email"));
  expect(() => queue.work(undefined)).toThrow(invalid("handler"));
});

test("RetryLaterError costs no attempt up to 1,000 times, unless it is asked to", async () => {
  const { queue } = openQueue({ maxAttempts: 2 });
  const runs = [0, 0];
  queue.work(({ data }) => {
    runs[data]++;
    throw new RetryLaterError(0, { countAttempt: data === 1, cause: new Error("429") });
  });
  const [free, counted] = await queue.addMany(numbered(2));
  await expect(queue.waitForResult(free.id, { timeoutMs: 60_000 })).rejects.toEqual(code("JOB_FAILED"));
  expect(runs).toEqual([1_002, 2]);
  expect((await queue.getJob(counted.id)).error).toContain("429");
  expect(() => new RetryLaterError("30")).toThrow(invalid("delayMs"));
});

test("failures are capped and keep causes, and they and the log outlive a success and a retry", async () => {
  const { queue } = openQueue({ maxAttempts: 12, backoffMs: 0 });
  let runs = 0;
  queue.work(({ log }) => {
    log(`run\n${++runs}`);
    if (runs > 12) return;
    throw new Error("fetch failed", { cause: new AggregateError([new Error("ECONNREFUSED")]) });
  });
  const { id } = await queue.add(1);
  await untilState(queue, id, "dead");
  const dead = await queue.getJob(id);
  expect(dead.error).toBe("fetch failed: AggregateError: ECONNREFUSED");
  expect(dead.failures.map(({ attempt }) => attempt)).toEqual([3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  expect(dead.failures[0].stack).toMatch(/handlers\.test.*Caused by: Error: ECONNREFUSED/s);
  await queue.retryJob(id);
  await untilState(queue, id, "completed");
  const done = await queue.getJob(id);
  expect(done).toMatchObject({ error: null, failures: dead.failures, logs: [...dead.logs, "run\n13"] });
});

test("a log keeps its newest 100 lines, each once", async () => {
  const { queue } = openQueue();
  const pause = gate();
  queue.work(async ({ log }) => {
    for (let line = 0; line < 150; line++) log(String(line));
    await pause.wait();
    log("150");
  });
  const { id } = await queue.add(1);
  await expect.poll(async () => (await queue.getJob(id)).logs).toHaveLength(100);
  pause.open();
  await queue.waitForResult(id);
  expect((await queue.getJob(id)).logs).toEqual(numbered(100).map(({ data }) => String(data + 51)));
});

test("a long error keeps both its ends", async () => {
  const { queue } = openQueue();
  await queue.add(1);
  const [{ id, token }] = await takeAll(queue);
  const { error } = await queue.fail(id, token, `Traceback${"x".repeat(6_000)}KeyError: 'sku'`);
  expect(error).toMatch(/^Traceback.*….*KeyError: 'sku'$/);
  expect(error).toHaveLength(4_096);
});

test("extend keeps the lease's own length, and never passes timeoutMs", async () => {
  const { queue } = openQueue();
  await queue.addMany([{ data: 1 }, { data: 2, timeoutMs: 60_000 }, { data: 3, timeoutMs: 1 }]);
  const [plain, bounded, late] = await takeAll(queue);
  const leaseOf = async ({ id, token, startedAt }) =>
    Date.parse((await queue.extend(id, token, { progress: 1 })).leaseExpiresAt) - Date.parse(startedAt);
  expect(await leaseOf(plain)).toBeGreaterThanOrEqual(600_000);
  expect(await leaseOf(bounded)).toBe(60_000);
  await expect.poll(() => leaseOf(late).catch((error) => error.code)).toBe("LEASE_LOST");
  expect((await queue.getJob(late.id)).error).toContain("timeoutMs");
});

test("a job with one attempt that outlasts drainMs is dead, and any other is given back", async () => {
  const { queue } = openQueue();
  const added = await queue.addMany([{ data: 1, maxAttempts: 1 }, { data: 2 }]);
  const worker = queue.work(() => new Promise(() => undefined), { concurrency: 2, drainMs: 0 });
  await untilCounts(queue, { active: 2 });
  await Promise.all([once(worker, "dead"), once(worker, "released"), worker.close()]);
  expect(await Promise.all(added.map(({ id }) => queue.getJob(id)))).toMatchObject([
    { state: "dead", attempts: 1 },
    { state: "waiting", attempts: 0 },
  ]);
});

test("handlers run in the context that started their worker", async () => {
  const { queue } = openQueue();
  const storage = new AsyncLocalStorage();
  await storage.run("request", () => queue.reserve({ waitMs: 1 }));
  storage.run("worker", () => queue.work(() => storage.getStore()));
  for (let round = 0; round < 2; round++) {
    expect(await storage.run("request", async () => queue.waitForResult((await queue.add(1)).id))).toBe(
      "worker",
    );
  }
  storage.disable();
});

test("a step runs once, and its first run and its replay give equal values", async () => {
  const { queue } = openQueue({ backoffMs: 0 });
  const seen = [];
  let charges = 0;
  queue.work(async ({ step, attempts }) => {
    seen.push([
      await step('charge "1"', () => ({ number: ++charges, at: new Date(0) })),
      await step("mail", () => undefined),
    ]);
    if (attempts === 1) throw new Error("after the steps");
  });
  const { id } = await queue.add(1);
  await queue.waitForResult(id);
  const values = [{ number: 1, at: "1970-01-01T00:00:00.000Z" }, null];
  expect(seen).toEqual([values, values]);
  expect((await queue.getJob(id)).steps).toMatchObject([
    { name: 'charge "1"', result: values[0], wakeAt: null },
    { name: "mail", result: null },
  ]);
});

test("a name used twice in one attempt, and too much in steps, are errors", async () => {
  const { queue } = openQueue({ maxAttempts: 1 });
  queue.work({
    twice: ({ step, sleep }) => step("a", () => 1).then(() => sleep("a", 1)),
    large: ({ step }) => step("a", () => "x".repeat(6e5)).then((text) => step("b", () => text)),
    full: ({ step, sleep }) => step("a", () => "x".repeat(2 ** 20 - 60)).then(() => sleep("b", 1)),
  });
  for (const [name, error] of [
    ["twice", "already used"],
    ["large", "TOO_LARGE"],
    ["full", "TOO_LARGE"],
  ]) {
    await expect(queue.waitForResult((await queue.add(1, { name })).id)).rejects.toThrow(error);
  }
});

test("a worker that has lost its lease stores no step and goes no further", async () => {
  const { queue, kit, prefix, lapse } = openQueue();
  const [charging, stopped] = [gate(), gate()];
  const ran = [];
  queue.work(
    async ({ step }) => {
      const first = await step("charge", charging.wait).catch((error) => error);
      const second = await step("mail", () => ran.push("mail")).catch((error) => error);
      stopped.open([first.code, second.code]);
    },
    { leaseMs: HOUR },
  );
  await untilHeard(kit, kit);
  const { id } = await queue.add(1);
  await charging.entered;
  await lapse(id);
  await takeAll(openKit({ prefix }).queue("q"));
  charging.open("charged");
  expect(await stopped.wait()).toEqual(["LEASE_LOST", "LEASE_LOST"]);
  expect([ran, (await queue.getJob(id)).steps]).toEqual([[], []]);
});

test("a sleep frees the slot, costs no attempt, never settles, and another worker carries on", async () => {
  const { queue, prefix } = openQueue({ maxAttempts: 1 });
  const trail = [];
  const handler = async (job) => {
    if (job.data === "other") return;
    job.signal.addEventListener("abort", () => trail.push("aborted"));
    await job.step("before", () => trail.push("before"));
    try {
      await job.sleep("cool-off", HOUR);
      trail.push("after");
    } finally {
      trail.push("finally");
    }
  };
  const worker = queue.work(handler);
  const [sleeper, other] = await queue.addMany([{ data: "sleeper" }, { data: "other" }]);
  await queue.waitForResult(other.id);
  await worker.close();
  const asleep = await queue.getJob(sleeper.id);
  expect(asleep).toMatchObject({
    state: "delayed",
    attempts: 0,
    steps: [{}, { name: "cool-off", wakeAt: asleep.runAt }],
  });
  expect(trail).toEqual(["before", "aborted"]);

  openKit({ prefix }).queue("q").work(handler);
  await queue.updateJob(sleeper.id, { delayMs: 0 });
  await queue.waitForResult(sleeper.id);
  expect(trail.slice(2)).toEqual(["after", "finally"]);
});
