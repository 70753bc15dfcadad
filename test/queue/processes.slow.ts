import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { API_KEY, startApp } from "../support/app.js";
import { printed, stopChild } from "../support/child.js";
import { ROOT, startNode } from "../support/processes.js";
import { newPrefix, openKit, startRedis, stores } from "../support/stores.js";
import { countsOf, dataOf, NONE, numbered, untilCounts } from "./helpers.js";

function setUp(redis?: string) {
  const prefix = newPrefix();
  const queue = openKit({ prefix, ...(redis && { redis }) }).queue("q");
  const lines: string[] = [];
  const shared = redis ? { redis } : { redis: stores.redis, timeoutMs: 10_000 };
  const startWorker = (options = {}) => {
    const child = startNode("test/queue/processes/worker.js", [
      JSON.stringify({ ...shared, prefix, ...options }),
    ]);
    createInterface(child.stdout).on("line", (line) => lines.push(line));
    return child;
  };
  return { queue, lines, startWorker };
}

/** The exit code, once its output has been read too. */
const ended = async (child) => (await Promise.all([once(child, "exit"), once(child.stdout, "close")]))[0][0];

test("20,000 jobs outlast workers that are killed at seeded moments: none is lost or completed twice", async () => {
  const { queue, lines, startWorker } = setUp();
  await queue.configure({ keepCompleted: 20_000 });
  for (let first = 0; first < 20_000; first += 1_000) {
    await queue.addMany(
      numbered(1_000).map(({ data }) => ({ data: first + data, backoffMs: 1, maxAttempts: 5 })),
    );
  }
  const options = { concurrency: 50, leaseMs: 1_000 };
  const moments = fc.sample(fc.noBias(fc.integer({ min: 1, max: 2_400 })), { seed: 5, numRuns: 8 });
  const keepKilling = async () => {
    while (moments.length > 0) await ended(startWorker({ ...options, dieAfter: moments.pop() }));
  };
  await Promise.all([keepKilling(), keepKilling()]);
  const last = startWorker(options);
  await expect
    .poll(() => countsOf(queue), { timeout: 40_000 })
    .toMatchObject({ waiting: 0, delayed: 0, active: 0 });
  last.kill("SIGTERM");
  await ended(last);

  const jobs = [];
  for (const state of ["completed", "dead"] as const) {
    let cursor: string | undefined;
    do {
      const { items, next } = await queue.listJobs({ state, limit: 1_000, cursor });
      jobs.push(...items);
      cursor = next ?? undefined;
    } while (cursor);
  }
  expect(dataOf(jobs).sort((a, b) => a - b)).toEqual(dataOf(numbered(20_000)));
  const dead = jobs.filter((job) => job.state === "dead");
  expect(dead.filter((job) => job.data % 500 === 0)).toHaveLength(40);
  expect(dead.every((job) => job.attempts === 5)).toBe(true);
  expect(jobs.some((job) => job.data % 50 !== 0 && job.attempts > 1)).toBe(true);

  // Each worker that was told of a completion is the one whose result is stored.
  const stored = new Set(jobs.map((job) => `completed ${job.id} ${job.result}`));
  const told = lines.filter((line) => line.startsWith("completed"));
  expect(told.length).toBeGreaterThan(10_000);
  expect(told.filter((line) => !stored.delete(line))).toEqual([]);
}, 120_000);

test("a job whose worker is killed is finished by the next, and nothing stays active", async () => {
  const { queue, startWorker } = setUp();
  const { id } = await queue.add("endless");
  const first = startWorker({ leaseMs: 300 });
  await printed(first, /started/);
  await stopChild(first);
  queue.work(() => "done");
  expect(await queue.waitForResult(id)).toBe("done");
  expect(await countsOf(queue)).toEqual({ ...NONE, completed: 1 });
});

test.each([1, 10])(
  "a job that kills its worker is dead after 3 deliveries, alone, at concurrency %i",
  async (concurrency) => {
    const { queue, lines, startWorker } = setUp();
    const [poison] = await queue.addMany(["poison", "a", "b", "c", "d", "e"].map((data) => ({ data })));
    for (let delivery = 0; delivery < 3; delivery++) {
      await ended(startWorker({ concurrency, leaseMs: 100 }));
      await expect.poll(() => countsOf(queue)).toMatchObject({ active: 0 });
    }
    startWorker({ concurrency });
    await untilCounts(queue, { completed: 5, dead: 1 });
    expect(await queue.getJob(poison.id)).toMatchObject({
      attempts: 3,
      error: expect.stringContaining("lease ran out"),
    });
    expect(lines.filter((line) => line === "started poison")).toHaveLength(3);
  },
);

test("a process that closes its worker exits by itself: when idle, mid-job and past drainMs", async () => {
  const closeAfter = async (data: string | undefined, options = {}) => {
    const { queue, lines, startWorker } = setUp();
    const job = data && (await queue.add(data));
    const child = startWorker(options);
    await printed(child, data ? /started/ : /ready/);
    child.kill("SIGTERM");
    expect(await ended(child)).toBe(0);
    return {
      job: job && (await queue.getJob(job.id)),
      starts: lines.filter((line) => /started/.test(line)).length,
    };
  };
  expect(
    await Promise.all([closeAfter(undefined), closeAfter("slow"), closeAfter("endless", { drainMs: 50 })]),
  ).toMatchObject([
    { starts: 0 },
    { starts: 1, job: { state: "completed", attempts: 1 } },
    { starts: 1, job: { state: "waiting", attempts: 0 } },
  ]);
});

test.each(["kill", "freeze"])(
  "processes close their workers, mid-job and idle, and exit after a %s of Redis",
  async (fault) => {
    const server = await startRedis();
    const { queue, startWorker } = setUp(server.url);
    await queue.add("endless");
    const child = startWorker({ drainMs: 50, concurrency: 2 });
    await printed(child, /started/);
    const idle = startWorker();
    await printed(idle, /ready/);
    await server[fault]();
    for (const each of [child, idle]) each.kill("SIGTERM");
    expect(await Promise.all([ended(child), ended(idle)])).toEqual([0, 0]);
  },
);

async function expectFulfilment(queue, child) {
  const packed = printed(child, /packed order 41\n.*packed order 42\n/s);
  await queue.addMany([
    { data: { note: '"token":"x"' } },
    { data: { orderId: 41 } },
    { data: { orderId: "42" } },
  ]);
  await packed;
  await untilCounts(queue, { completed: 2, dead: 1 });
}

test("the Node example fulfils orders, and stops on SIGTERM", async () => {
  const prefix = newPrefix();
  const child = startNode("examples/fulfilment-worker.js", [], {
    REDIS_URL: stores.redis,
    KEY_PREFIX: prefix,
  });
  await expectFulfilment(openKit({ prefix }).queue("fulfilment"), child);
  child.kill("SIGTERM");
  expect(await ended(child)).toBe(0);
});

function startCurlWorker(url: string, key = API_KEY) {
  const env = { PATH: process.env.PATH, API_KEY: key, CORRAL_URL: url };
  const child = spawn("sh", ["examples/fulfilment-worker.sh"], { cwd: ROOT, env, detached: true });
  // The whole group, so that its curl goes too.
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid, "SIGKILL")));
  return child;
}

test("the curl example fulfils orders, and outlasts a long poll that is cut off", async () => {
  const { kit, url, server } = await startApp();
  const polling = new Promise((resolve) => {
    server.prependListener("request", (req) => req.url.endsWith("/reserve") && resolve(req.socket));
  });
  const child = startCurlWorker(url);
  (await polling).destroy();
  await expectFulfilment(kit.queue("fulfilment"), child);
});

test("the curl example stops on a wrong key", async () => {
  const { url } = await startApp();
  expect(await once(startCurlWorker(url, "wrong"), "exit")).toEqual([1, null]);
});
