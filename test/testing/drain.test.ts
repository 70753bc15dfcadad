import { expect, test } from "vitest";
import { RetryLaterError } from "../../src/index.js";
import { drain } from "../../src/testing/index.js";
import { gate } from "../support/gate.js";
import { openKit } from "../support/stores.js";

const HOUR_MS = 3_600_000;

test("jobs run in the order that time would give them, without the waits", async () => {
  const queue = openKit().queue("mail");
  await queue.add("last", { delayMs: 9 * HOUR_MS });
  await queue.add("retried", { backoffMs: HOUR_MS, maxAttempts: 2 });
  await queue.add("debounced", { key: "k", debounceMs: 4 * HOUR_MS });
  await queue.add("first");
  const runs = [];
  const { completed, dead } = await drain(queue, async ({ data, attempts }) => {
    runs.push(data);
    if (data === "retried") throw new RangeError(`attempt ${attempts}`);
    if (data === "first") await queue.add("added meanwhile", { delayMs: 6 * HOUR_MS });
    return data.length;
  });
  expect(runs).toEqual(["retried", "first", "retried", "debounced", "added meanwhile", "last"]);
  expect(completed.map(({ result }) => result)).toEqual([5, 9, 15, 4]);
  expect(dead).toEqual([
    { id: expect.any(String), name: null, data: "retried", attempts: 2, error: new RangeError("attempt 2") },
  ]);

  // Its worker is gone.
  await queue.add("afterwards");
  expect((await queue.reserve()).map(({ data }) => data)).toEqual(["afterwards"]);
});

test("sleeps and RetryLaterError are skipped, and a step runs once", async () => {
  const queue = openKit().queue("trials");
  await queue.add({}, { name: "trial" });
  let [charges, runs] = [0, 0];
  const { completed } = await drain(queue, {
    async trial(job) {
      if (++runs === 1) throw new RetryLaterError(HOUR_MS);
      await job.step("charge", () => ++charges);
      await job.sleep("wait", 24 * HOUR_MS);
      return "done";
    },
  });
  expect([runs, charges]).toEqual([3, 1]);
  expect(completed).toMatchObject([{ name: "trial", attempts: 1, result: "done" }]);
});

test("a parent waits for children that another drain runs, and does not hold up its own queue", async () => {
  const kit = openKit();
  const children = [1, 2].map((data) => ({ queue: "parts", data, delayMs: HOUR_MS }));
  await kit.flows.add({ queue: "sums", data: "parent", children });
  await kit.queue("sums").add("plain", { delayMs: HOUR_MS });
  const plain = gate();
  const sums = drain(kit.queue("sums"), (job) => (job.data === "plain" ? plain.wait() : job.childResults()));
  await plain.entered;
  plain.open("alone");
  await drain(kit.queue("parts"), ({ data }) => 10 * data);
  expect((await sums).completed.map(({ result }) => result)).toEqual(["alone", [10, 20]]);
});

test("a queue that cannot empty is an error that says what is left", async () => {
  const queue = openKit().queue("loop");
  expect(await drain(queue, () => 1)).toEqual({ completed: [], dead: [] });
  await queue.add({});
  const again = () => queue.add({}, { delayMs: HOUR_MS }).then(() => null);
  await expect(drain(queue, again, { timeoutMs: 50 })).rejects.toThrow(/^WAIT_TIMEOUT: .*"loop" still has/);
  await queue.configure({ paused: true });
  await expect(drain(queue, again)).rejects.toThrow("queue is paused");
  await expect(drain("loop", again)).rejects.toThrow(/^INVALID_INPUT: queue /);
  await expect(drain(queue, again, { timeout: 1 })).rejects.toThrow(/^INVALID_INPUT: timeout /);
});
