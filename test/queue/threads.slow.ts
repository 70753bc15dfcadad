import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { invalid, openQueue, untilState } from "./helpers.js";

const file = new URL("./handlers/module.js", import.meta.url);

test("a handler that spins in a thread loses no lease, and a timeout or a cancel ends its thread", async () => {
  const { queue } = openQueue({ name: "spin", maxAttempts: 1 });
  queue.work(file, { leaseMs: 1_000 });
  const [timedOut, cancelled, long] = await queue.addMany([
    { data: 1e9, timeoutMs: 300 },
    { data: 1e9 },
    { data: 1_300 },
  ]);
  await untilState(queue, cancelled.id, "active");
  await queue.cancelJob(cancelled.id);
  await untilState(queue, long.id, "completed");
  expect((await queue.getJob(long.id)).result).toEqual({ isMainThread: false });
  expect((await queue.getJob(timedOut.id)).error).toContain("JOB_TIMEOUT");
  expect(await queue.getJob(cancelled.id)).toMatchObject({ state: "dead", cancelled: true });
});

test("a handler in a thread can do what any handler can, and may crash", async () => {
  const { queue } = openQueue();
  queue.work(file);
  const [crash, permanent, later, steps] = await queue.addMany([
    { data: null, name: "exit", maxAttempts: 1 },
    ...["permanent", "later", "steps"].map((name) => ({ data: null, name })),
  ]);
  const drawn = await queue.waitForResult(steps.id);
  expect(await queue.getJob(steps.id)).toMatchObject({
    logs: [`drew ${drawn}`, `drew ${drawn}`, "done"],
    progress: 100,
    attempts: 1,
  });
  expect(await queue.getJob(crash.id)).toMatchObject({
    state: "dead",
    error: expect.stringContaining("exited"),
  });
  expect(await queue.getJob(later.id)).toMatchObject({ state: "delayed", attempts: 0 });
  const dead = await queue.getJob(permanent.id);
  expect(dead).toMatchObject({ state: "dead", attempts: 1 });
  expect(dead.failures[0].stack).toContain("module.js");
});

test("a path to CommonJS works, and a missing file is refused at once", async () => {
  const { queue } = openQueue();
  queue.work(fileURLToPath(new URL("./handlers/double.cjs", import.meta.url)));
  expect(await queue.waitForResult((await queue.add(21)).id)).toBe(42);
  expect(() => queue.work("./no-such-handler.js")).toThrow(invalid("handler"));
  expect(() => queue.work(file, { concurrency: 257 })).toThrow(invalid("concurrency"));
});
