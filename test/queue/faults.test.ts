import { once } from "node:events";
import { expect, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { gate } from "../support/gate.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { code, countsOf, dataOf, NONE, numbered, untilAsleep, untilCounts, use } from "./helpers.js";

/** One queue, seen through a proxy that can fail and directly. */
async function behindProxy() {
  const server = await startRedis();
  const proxy = await startProxy(server.url);
  const prefix = newPrefix();
  const kit = openKit({ redis: proxy.url, prefix });
  const directKit = openKit({ redis: server.url, prefix, timeoutMs: 10_000 });
  await untilUp(kit);
  const defaults = { maxAttempts: 1 };
  const asleep = () => untilAsleep(directKit, prefix);
  return {
    server,
    proxy,
    kit,
    asleep,
    queue: kit.queue("q", defaults),
    direct: directKit.queue("q", defaults),
  };
}

const untilUp = (kit) => expect.poll(async () => (await kit.health()).state).toBe("up");

test("an add whose reply was lost is applied once when retried with its key", async () => {
  const { proxy, kit, queue } = await behindProxy();
  proxy.swallowReply();
  await expect(queue.add(1, { idempotencyKey: "k" })).rejects.toEqual(code("REDIS_NO_REPLY"));
  await untilUp(kit);
  const job = await queue.add(1, { idempotencyKey: "k" });
  expect((await queue.listJobs()).items).toEqual([job]);
  expect((await kit.queues.list()).items).toMatchObject([{ name: "q" }]);
});

test("the jobs of a reserve whose reply was lost go back by themselves, and cost no attempt", async () => {
  const { proxy, queue, direct } = await behindProxy();
  await direct.addMany(numbered(1_000));
  await direct.reserve({ count: 300, leaseMs: 600_000 });
  proxy.swallowReply();
  await expect(queue.reserve({ count: 600, leaseMs: 600_000 })).rejects.toEqual(code("REDIS_NO_REPLY"));
  await untilCounts(direct, { waiting: 700, active: 300 });
  const jobs = await direct.reserve({ count: 700 });
  expect(dataOf(jobs)).toEqual(dataOf(numbered(1_000).slice(300)));
  expect(jobs.every((job) => job.attempts === 1)).toBe(true);
});

test("a worker whose replies to a reserve and to an ack are lost runs each job once, and says so once", async () => {
  const { proxy, queue, direct } = await behindProxy();
  await direct.addMany(numbered(6));
  const [ran, completed] = [[], []];
  const lostReserve = proxy.swallowReply();
  const worker = queue.work((job) => void ran.push(job.data), { concurrency: 4, leaseMs: 600_000 });
  worker.on("completed", (job) => completed.push(job.data));
  await lostReserve;
  await proxy.swallowReply(/,"complete",/);
  await untilCounts(direct, { completed: 6 });
  await worker.close();
  expect([ran.sort(), completed.sort()]).toEqual([dataOf(numbered(6)), dataOf(numbered(6))]);
});

test("a complete whose reply was lost succeeds when repeated", async () => {
  const { proxy, kit, queue } = await behindProxy();
  await queue.add(1);
  const [{ id, token }] = await queue.reserve();
  proxy.swallowReply();
  await expect(queue.complete(id, token, "done")).rejects.toEqual(code("REDIS_NO_REPLY"));
  await untilUp(kit);
  expect(await queue.complete(id, token, "done")).toMatchObject({ state: "completed", result: "done" });
});

test.each(["cut", "drop"])(
  "a worker and a long poll resume by themselves after a %s connection",
  async (fault) => {
    const { proxy, kit, queue, direct, asleep } = await behindProxy();
    await use(direct);
    const poll = queue.reserve({ waitMs: 60_000 });
    await asleep();
    const slow = gate<string>();
    const worker = kit.queue("other").work(slow.wait, { leaseMs: 300 });
    const { id } = await kit.queue("other").add(1);
    await slow.entered;
    const result = kit.queue("other").waitForResult(id);
    await kit.queue("other").status();

    proxy[fault]();
    await expect(queue.status()).rejects.toMatchObject({ status: 503 });
    await direct.add("during the outage");
    slow.open("finished in the outage");
    const completed = once(worker, "completed");
    proxy.heal();
    expect(await poll).toMatchObject([{ data: "during the outage", attempts: 1 }]);
    expect(await completed).toMatchObject([{ attempts: 1 }, "finished in the outage"]);
    expect(await result).toBe("finished in the outage");
  },
);

test("a worker that starts while Redis is away works once it is back, and after its scripts are flushed", async () => {
  const server = await startRedis();
  await server.kill();
  const errors = [];
  const kit = openKit({ redis: server.url, onError: (error) => errors.push(error.code) });
  const queue = kit.queue<number>("q");
  queue.work((job) => job.data * 2);
  await expect.poll(() => errors).toEqual(["REDIS_UNAVAILABLE"]);
  await expect(queue.reserve({ waitMs: 60_000 })).rejects.toEqual(code("REDIS_UNAVAILABLE"));
  await server.start();
  await untilUp(kit);
  expect(await queue.waitForResult((await queue.add(1)).id)).toBe(2);
  await server.call("SCRIPT", "FLUSH");
  expect(await queue.waitForResult((await queue.add(2)).id)).toBe(4);
  expect(await countsOf(queue)).toEqual({ ...NONE, completed: 2 });
});

test("a full server refuses an add whole, and lets a user log out and the queue be drained", async () => {
  const server = await startRedis();
  const kit = openKit({ redis: server.url, timeoutMs: 10_000 });
  const queue = kit.queue("q", { backoffMs: 0 });
  const session = await kit.sessions.create({ userId: "u" });
  await queue.addMany(numbered(500, { data: "x".repeat(10_000) }));
  await server.call("CONFIG", "SET", "maxmemory", "4mb");
  await expect(queue.add(1)).rejects.toEqual(code("REDIS_FULL"));
  await expect(queue.addMany(numbered(2))).rejects.toEqual(code("REDIS_FULL"));
  expect(await countsOf(queue)).toEqual({ ...NONE, waiting: 500 });
  expect(await kit.sessions.destroy(session.id)).toBe(true);

  const [{ id, token }] = await queue.reserve();
  await queue.extend(id, token, { progress: 1 });
  await queue.fail(id, token, "once more");
  queue.work(() => "done", { concurrency: 10 });
  await untilCounts(queue, { completed: 500 });
  await queue.configure({ keepCompleted: 10 });
  await expect.poll(() => queue.add(1).catch((error) => error)).toMatchObject({ state: "waiting" });
});

test("a server that takes no writes can still be read", async () => {
  const server = await startRedis();
  const queue = openKit({ redis: server.url, timeoutMs: 10_000 }).queue("q");
  const job = await queue.add(1);
  await server.call("CONFIG", "SET", "min-replicas-to-write", 1);
  await expect(queue.reserve()).rejects.toEqual(code("REDIS_READ_ONLY"));
  expect(await queue.getJob(job.id)).toEqual(job);
});

test("jobs in every state, and a lease, outlast a crash of a server that writes each change to disk", async () => {
  const server = await startRedis({ appendonly: "yes", appendfsync: "always" });
  const kit = openKit({ redis: server.url, timeoutMs: 10_000 });
  const queue = kit.queue("q");
  await queue.addMany([...numbered(4), { data: 4, delayMs: 600_000 }]);
  const [held, done, hopeless] = await queue.reserve({ count: 3, leaseMs: 600_000 });
  await queue.complete(done.id, done.token);
  await queue.fail(hopeless.id, hopeless.token, "no", { retry: false });
  await server.restart();
  await expect
    .poll(() => countsOf(queue))
    .toEqual({ waiting: 1, delayed: 1, active: 1, completed: 1, dead: 1 });
  expect((await queue.complete(held.id, held.token)).state).toBe("completed");
});

test("idle workers and long polls on 50 queues open no connection of their own", async () => {
  const server = await startRedis();
  const kit = openKit({ redis: server.url, timeoutMs: 10_000 });
  for (let n = 0; n < 25; n++) {
    kit.queue(`worked-${n}`).work(() => undefined, { concurrency: 10 });
    void kit.queue(`polled-${n}`).reserve({ waitMs: 60_000 });
  }
  await expect.poll(() => server.call("PUBSUB", "CHANNELS", "*:wake")).toHaveLength(50);
  // One for commands, the subscriber, and the one that asks.
  await expect.poll(() => server.call("INFO", "clients")).toContain("connected_clients:3\r");
});
