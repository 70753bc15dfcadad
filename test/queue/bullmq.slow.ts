import * as bullmq6 from "bullmq";
import * as bullmq5 from "bullmq-5";
import { describe, expect, onTestFinished, test } from "vitest";
import { nextRun } from "../../src/queue/schedules/timing.js";
import { importJobs } from "../../src/queue/store/import.js";
import { jsonText } from "../../src/support/exact-numbers.js";
import { API_KEY, clientFor, startApp } from "../support/app.js";
import { corral, tempFolder } from "../support/command.js";
import { exampleIn, runExample } from "../support/docs.js";
import { startProxy } from "../support/fault-proxy.js";
import { keysMatching, newPrefix, openKit, startRedis, stores } from "../support/stores.js";
import { holdReplies } from "./helpers.js";

const HOUR = 3_600_000;
const NOTHING = { waiting: 0, delayed: 0, dead: 0, schedules: 0 };
const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const iso = (ms: number) => new Date(ms).toISOString();

/** A BullMQ queue on a server of its own, and a toolkit on the shared ones. */
async function openBoth(bullmq) {
  const server = await startRedis();
  const { hostname, port } = new URL(server.url);
  const options = { connection: { host: hostname, port: Number(port) } };
  const closed = (client) => {
    onTestFinished(() => client.close(true));
    return client;
  };
  const old = closed(new bullmq.Queue("mail", options));
  const worker = closed(new bullmq.Worker("mail", null, options));
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const take = () => worker.getNextJob("token", { block: false });
  return {
    server,
    old,
    kit,
    prefix,
    take,
    worker: (more) => closed(new bullmq.Worker("mail", () => undefined, { ...options, ...more })),
    queue: kit.queue("mail"),
    flows: () => closed(new bullmq.FlowProducer(options)),
    failNext: async (reason: string) => (await take()).moveToFailed(new Error(reason), "token", false),
    async move(more = {}) {
      await old.pause();
      return kit.queues.importFromBullMQ("mail", { from: server.url, ...more });
    },
  };
}

async function drain(queue) {
  const data = [];
  const next = () => queue.reserve({ count: 1_000 });
  for (let jobs = await next(); jobs.length > 0; jobs = await next()) {
    data.push(...jobs.map((job) => job.data));
    await Promise.all(jobs.map((job) => queue.complete(job.id, job.token)));
  }
  return data;
}

describe.each([
  ["5", bullmq5],
  ["6", bullmq6],
])("from BullMQ %s", (_, bullmq) => {
  test("jobs run in the order in which BullMQ itself runs them", async () => {
    const { old, queue, move, take } = await openBoth(bullmq);
    const priorities = [0, 5, 1, 0, 2_000_000, 1_500_000, 5, 0];
    const jobs = await old.addBulk(
      range(40).map((n) => ({ name: "n", data: n, opts: { priority: priorities[n % 8], lifo: n === 11 } })),
    );
    await jobs[1].changePriority({ priority: 3 });
    await old.pause();
    await old.add("n", "while paused");
    const { moved, changes } = await move();
    expect(moved).toEqual({ ...NOTHING, waiting: 41 });
    expect(changes).toEqual([{ change: expect.stringMatching(/priority was past/), count: 10 }]);

    await old.resume();
    const expected = [];
    for (const _ of range(41)) expected.push((await take()).data);
    expect(await drain(queue)).toEqual(expected);
  });

  test("a job keeps its name, data, chosen id, due time and options", async () => {
    const { old, queue, move, server } = await openBoth(bullmq);
    const backoff = { type: "exponential", delay: 250 };
    const late = await old.add(
      "digest",
      { to: "é\n😀", list: [] },
      { jobId: "u-7", delay: HOUR, attempts: 5, backoff },
    );
    await old.add("sync", 1, { deduplication: { id: "shop" }, backoff: 40, priority: 2 });
    const { id } = await old.add("plain", undefined);
    await server.call("HSET", `bull:mail:${id}`, "data", '{\n"id": 12345678901234567890}');
    expect(await move()).toEqual({
      moved: { ...NOTHING, waiting: 2, delayed: 1 },
      movedBefore: 0,
      left: [],
      changes: [],
      notes: [],
    });
    expect(await queue.findJob("u-7")).toMatchObject({
      name: "digest",
      data: late.data,
      state: "delayed",
      runAt: iso(late.timestamp + HOUR),
      maxAttempts: 5,
      backoff: "exponential",
      backoffMs: 250,
    });
    expect(await queue.findJob("shop")).toMatchObject({ backoff: "fixed", backoffMs: 40, priority: -2 });
    expect(await queue.add(0, { key: "u-7" })).toMatchObject({ duplicate: true });
    const [plain] = await queue.reserve();
    expect(plain).toMatchObject({ name: "plain", key: null, maxAttempts: 1, backoffMs: 0, attempts: 1 });
    expect(jsonText(plain)).toContain("12345678901234567890");
  });

  test("jobs that BullMQ keeps apart all come, though they have an id in common", async () => {
    const { old, queue, move, server, kit } = await openBoth(bullmq);
    await old.add("n", "deduplicated", { deduplication: { id: "ann" } });
    await old.add("n", "named", { jobId: "ann" });
    await old.add("n", "released", { deduplication: { id: "shop" } });
    await old.removeDeduplicationKey("shop");
    await old.add("n", "holder", { deduplication: { id: "shop" } });
    await old.add("n", "numbered", { deduplication: { id: 1 } });
    await old.pause();
    const rehearsal = await kit.queues.importFromBullMQ("mail", { from: server.url, dryRun: true });
    expect(await move()).toEqual(rehearsal);
    expect(rehearsal).toMatchObject({ left: [], changes: [{ count: 2 }] });
    const holders = await Promise.all(["ann", "shop", "1"].map((key) => queue.findJob(key)));
    expect(holders.map((job) => job.data)).toEqual(["named", "holder", "numbered"]);
    expect(await drain(queue)).toEqual(["deduplicated", "named", "released", "holder", "numbered"]);
  });

  test("a pattern fires when it did in BullMQ, or is left", async () => {
    const { old, queue, move } = await openBoth(bullmq);
    const steps = ["0/5 * * * *", "5/20 1/7 * * * *", "0 2/5 3/10 2/4 *", "0 0 * * 1/2", "0 0 12 1/1 * ?"];
    const sound = [...steps, "1,30/10 * * * *", "0 0 L * *", "0 0 * * 5L", "0 0 1 * 1", "@daily"];
    const unclear = ["0 0 1 * */1", "0 0 1-31 * 1", "0 0 1/1 * 1", "0 0 1 * 0-7"];
    for (const pattern of [...sound, ...unclear])
      await old.upsertJobScheduler(pattern, { pattern, tz: "UTC" });
    const { left } = await move();
    expect(left.flatMap(({ ids }) => ids).sort()).toEqual(unclear.toSorted());
    for (const pattern of sound) {
      const { cron } = await queue.schedules.get(pattern);
      let at = Date.now();
      for (const _ of range(30)) {
        const next = bullmq.defaultRepeatStrategy(at, { pattern, tz: "UTC" });
        expect(nextRun([cron, "UTC"], at), pattern).toBe(next);
        at = next;
      }
    }
  });

  test("a failed job arrives dead with its reason, runs only when retried, and takes no key from another", async () => {
    const { old, queue, move, failNext } = await openBoth(bullmq);
    const first = await old.add("bill", 1, { jobId: "a" });
    await first.log("asked the bank");
    await old.add("bill", 2, { jobId: "b" });
    await failNext("card declined");
    await failNext("");
    const holder = await queue.add("newer", { key: "b", delayMs: HOUR });
    const ran = [];
    queue.work((job) => void ran.push(job.data));
    expect((await move()).moved).toEqual({ ...NOTHING, dead: 2 });

    const dead = await queue.findJob("a");
    const finishedAt = iso((await old.getJob("a")).finishedOn);
    expect(await queue.getJob(dead.id)).toMatchObject({
      state: "dead",
      error: "card declined",
      attempts: 1,
      finishedAt,
      logs: ["asked the bank"],
      failures: [{ attempt: 1, at: finishedAt, stack: expect.stringMatching(/card declined\n +at /) }],
    });
    expect(await queue.add(0, { key: "b" })).toMatchObject({ id: holder.id, duplicate: true });
    await queue.waitForResult((await queue.add("after")).id);
    expect(ran).toEqual(["after"]);
    await queue.waitForResult((await queue.retryJob(dead.id)).id);
    expect(ran).toEqual(["after", 1]);
  });

  test("a dead worker's job comes once BullMQ has found it stalled, and dead if it stalled too often", async () => {
    const { old, queue, move, take, worker, server } = await openBoth(bullmq);
    await old.addBulk(["once", "often"].map((jobId) => ({ name: "n", data: jobId, opts: { jobId } })));
    await Promise.all([take(), take()]);
    expect((await move()).left).toMatchObject([{ ids: ["once", "often"] }]);
    await server.call("HSET", "bull:mail:often", "stc", 1);
    await server.call("DEL", "bull:mail:once:lock", "bull:mail:often:lock", "bull:mail:stalled-check");
    worker({ stalledInterval: 20 });
    await expect.poll(() => old.getActiveCount()).toBe(0);
    expect(await move()).toMatchObject({ moved: { waiting: 1, dead: 1 }, left: [] });
    expect((await queue.findJob("often")).error).toMatch(/stalled more than/);
    expect(await drain(queue)).toEqual(["once"]);
  });

  test("a job between two attempts has only those that were left", async () => {
    const { old, queue, move, failNext } = await openBoth(bullmq);
    await old.add("n", "later", { jobId: "later", attempts: 3, backoff: HOUR });
    await failNext("busy");
    await old.add("n", "now", { attempts: 2 });
    await failNext("busy");
    await move();
    expect(await queue.findJob("later")).toMatchObject({ state: "delayed", attempts: 1, error: "busy" });
    const [job] = await queue.reserve();
    expect(job).toMatchObject({ data: "now", attempts: 2 });
    expect(await queue.fail(job.id, job.token)).toMatchObject({ state: "dead" });
  });

  test("a scheduler keeps its timing, job and next run, and one that is overdue runs once", async () => {
    const { old, queue, move } = await openBoth(bullmq);
    const template = { name: "report", data: { kind: "sales" }, opts: { attempts: 4 } };
    await old.upsertJobScheduler("nightly", { pattern: "0 3 * * *", tz: "Asia/Tokyo" }, template);
    await old.upsertJobScheduler("local", { pattern: "0 3 1 1 *" });
    await old.upsertJobScheduler("later", { every: HOUR, startDate: Date.now() + 5 * HOUR });
    await old.upsertJobScheduler("due", { every: HOUR }, { data: "due" });
    await old.upsertJobScheduler("thrice", { every: HOUR, limit: 3 });
    const next = async (id) => (await old.getJobScheduler(id)).next;
    expect(await move()).toMatchObject({
      moved: { ...NOTHING, schedules: 4 },
      left: [{ reason: expect.stringMatching(/limit/), ids: ["thrice"] }],
      changes: [{ change: expect.stringMatching(/UTC/), count: 1 }],
    });
    expect((await queue.schedules.list()).items).toMatchObject([
      { id: "due", everyMs: HOUR, nextRunAt: iso((await next("due")) + HOUR) },
      { id: "later", name: "later", data: {}, nextRunAt: iso(await next("later")) },
      { id: "local", timeZone: "UTC" },
      {
        name: "report",
        data: template.data,
        maxAttempts: 4,
        cron: "0 3 * * *",
        timeZone: "Asia/Tokyo",
        nextRunAt: iso(await next("nightly")),
      },
    ]);
    await queue.schedules.remove("nightly");
    expect(await move()).toMatchObject({ moved: NOTHING, movedBefore: 4 });
    expect(await queue.schedules.get("nightly")).toBeNull();
    expect(await drain(queue)).toEqual(["due"]);
  });

  test("what cannot be moved is named, a dry run says the same, and BullMQ's keys stay as they were", async () => {
    const { old, kit, prefix, queue, move, take, flows, server } = await openBoth(bullmq);
    await old.add("n", 1, { jobId: "running" });
    await take();
    const child = (jobId) => [{ name: "child", queueName: "mail", opts: { jobId } }];
    await flows().add({ name: "p", queueName: "mail", opts: { jobId: "ready" }, children: child("done") });
    await (await take()).moveToCompleted(1, "token", false);
    await flows().add({ name: "p", queueName: "mail", opts: { jobId: "parent" }, children: child("child") });
    await old.add("n", "x".repeat(2 ** 20), { jobId: "large" });
    await old.add("n".repeat(300), 1, { jobId: "long" });
    await old.add("n", 1, { jobId: "taken" });
    await old.add("n", "sound", { removeOnComplete: true, backoff: { type: "mine" } });
    await old.setGlobalConcurrency(4);
    await queue.add("here", { key: "taken" });
    await old.pause();

    const stored = async () => (await keysMatching(kit.connections.state, `${prefix}:*`)).sort();
    const writes = async () =>
      (await server.call("INFO", "persistence")).match(/rdb_changes_since_last_save:\d+/)[0];
    const before = [await stored(), await writes()];
    const dry = { from: server.url, dryRun: true };
    const rehearsal = await kit.queues.importFromBullMQ("mail", dry);
    expect([await stored(), await writes()]).toEqual(before);
    const result = await kit.queues.importFromBullMQ("mail", { from: server.url });
    expect(await writes()).toBe(before[1]);
    expect(result).toEqual(rehearsal);
    const idsLeftFor = (words) => result.left.find(({ reason }) => reason.includes(words)).ids.toSorted();
    expect(["flow", "Running", "1 MB", "name must", "its key"].map(idsLeftFor)).toEqual([
      ["child", "parent", "ready"],
      ["running"],
      ["large"],
      ["long"],
      ["taken"],
    ]);
    expect(result.changes).toHaveLength(2);
    expect(result.notes).toEqual([expect.stringContaining("{ concurrency: 4 }")]);
    expect(await drain(queue)).toEqual(["here", "sound"]);
    expect((await move()).moved).toEqual(NOTHING);
  });

  test("a repeat brings only what is new, after the jobs have run, and beside another import", async () => {
    const { old, queue, move } = await openBoth(bullmq);
    await queue.configure({ keepCompleted: 0 });
    await old.addBulk(range(2_000).map((data) => ({ name: "n", data })));
    await old.add("n", "first", { jobId: "again", timestamp: 1 });
    const [one, other] = await Promise.all([move(), move()]);
    expect(one.moved.waiting + other.moved.waiting).toBe(2_001);
    expect(await drain(queue)).toEqual([...range(2_000), "first"]);
    await old.remove("again");
    await old.add("n", "second", { jobId: "again" });
    expect(await move()).toMatchObject({ moved: { waiting: 1 }, movedBefore: 2_000 });
    expect(await drain(queue)).toEqual(["second"]);
    await queue.delete();
    expect((await move()).moved.waiting).toBe(2_001);
  });

  test("what passes maxLength or keepDead is left for a later run", async () => {
    const { old, queue, move, failNext } = await openBoth(bullmq);
    await old.addBulk(range(6).map((data) => ({ name: "n", data })));
    for (const number of range(3)) await failNext(`failure ${number}`);
    await queue.configure({ maxLength: 2, keepDead: 2 });
    expect(await move()).toMatchObject({
      moved: { waiting: 2, dead: 2 },
      left: [{ ids: ["6"] }, { ids: ["1"] }],
    });
    await queue.configure({ maxLength: null, keepDead: 3 });
    expect(await move()).toMatchObject({ moved: { waiting: 1, dead: 1 }, left: [] });
    expect(await drain(queue)).toEqual([3, 4, 5]);
  });
});

test("a repeatable job of BullMQ 5 becomes a schedule, with the data of its next job", async () => {
  const { old, queue, move } = await openBoth(bullmq5);
  await old.add("clean", { days: 30 }, { repeat: { pattern: "0 4 1 1 *" }, attempts: 2 });
  await old.add("few", {}, { repeat: { pattern: "0 4 1 1 *", limit: 2, key: "few" } });
  expect(await move({ timeZone: "Europe/Oslo" })).toMatchObject({
    moved: { ...NOTHING, schedules: 1 },
    left: [{ ids: ["few"] }],
    changes: [],
  });
  expect((await queue.schedules.list()).items).toMatchObject([
    { name: "clean", data: { days: 30 }, maxAttempts: 2, timeZone: "Europe/Oslo" },
  ]);
});

test("a scheduler of BullMQ 5 with `utc` stays in UTC, whatever its workers' zone", async () => {
  const { old, queue, move } = await openBoth(bullmq5);
  await old.upsertJobScheduler("nightly", { pattern: "0 3 1 1 *", utc: true });
  await move({ timeZone: "Asia/Tokyo" });
  expect((await queue.schedules.get("nightly")).timeZone).toBe("UTC");
});

test("a fault of BullMQ's own server is told as that", async () => {
  const server = await startRedis();
  await server.kill();
  const kit = openKit({ timeoutMs: 300 });
  await expect(kit.queues.importFromBullMQ("mail", { from: server.url })).rejects.toThrow(
    /^REDIS_UNAVAILABLE: BullMQ's server/,
  );
});

test("the command says so when the jobs go to the data folder", async () => {
  const { old, server } = await openBoth(bullmq6);
  await old.pause();
  const env = { DATA_DIR: tempFolder() };
  const { stdout } = await corral(["queues", "import", "mail", "--from", server.url], env);
  expect(stdout).toMatch(/REDIS_URL is not set/);
  expect(stdout).toContain(env.DATA_DIR);
});

test("an import whose reply was lost is repeated without doubling a job", async () => {
  const { old, server } = await openBoth(bullmq6);
  await old.addBulk(range(600).map((data) => ({ name: "n", data })));
  await old.pause();
  const proxy = await startProxy(server.url);
  const settings = { prefix: newPrefix(), timeoutMs: 10_000 };
  const kit = openKit({ ...settings, redis: proxy.url, onError: () => undefined });
  void proxy.swallowReply(/"origin"/).then(() => proxy.cut());
  await expect(kit.queues.importFromBullMQ("mail")).rejects.toThrow("REDIS_NO_REPLY");
  const direct = openKit({ ...settings, redis: server.url });
  expect((await direct.queues.importFromBullMQ("mail")).moved.waiting).toBeLessThan(600);
  expect(await drain(direct.queue("mail"))).toEqual(range(600));
});

test("a queue that is deleted during an import is listed again by the jobs that follow", async () => {
  const { old, kit, queue, move } = await openBoth(bullmq6);
  await old.addBulk(range(600).map((data) => ({ name: "n", data })));
  let steps = 0;
  holdReplies(kit, (_, script) => script === importJobs && ++steps === 1 && queue.delete());
  await move();
  expect((await kit.queues.list()).items).toMatchObject([{ name: "mail", exists: true }]);
});

test("the example of the page runs", async () => {
  const kit = openKit();
  const example = exampleIn("docs/from-bullmq.md", "waitForResult").replace(
    /^import .*|await kit.close.*/gm,
    "",
  );
  await runExample(example, { createToolkit: () => kit });
  expect((await kit.queue("mail").findJob("ann")).result).toBe("sent to ann@example.com");
});

test("a queue under a hash tag moves within one server or Cluster", async () => {
  const [kit, prefix] = [openKit(), `{${newPrefix()}}`];
  await kit.connections.state.firstAttempt();
  const old = new bullmq6.Queue("old", { prefix, connection: kit.connections.state.client });
  await old.add("n", 1);
  await old.upsertJobScheduler("yearly", { pattern: "0 0 1 1 *" });
  await old.pause();
  await old.close();
  expect((await kit.queues.importFromBullMQ("old", { prefix, to: "new" })).moved.schedules).toBe(1);
  expect((await kit.queues.list()).items).toMatchObject([{ name: "new", counts: { waiting: 1 } }]);
});

test("over HTTP a paused queue moves, for a key that reaches every queue", async () => {
  const { kit, api, url } = await startApp({ apiKeys: [API_KEY, "narrow:queues:write:new"] });
  await kit.connections.state.firstAttempt();
  const prefix = `{${newPrefix()}}`;
  const old = new bullmq6.Queue("old", { prefix, connection: kit.connections.state.client });
  onTestFinished(() => old.close());
  await old.add("n", 1);
  const move = (more = {}, client = api) =>
    client.post("/v1/queues/new/import-bullmq").send({ source: "old", prefix, ...more });

  await move().expect(409, /QUEUE_NOT_PAUSED/);
  expect((await move({ dryRun: true }).expect(200)).body.moved.waiting).toBe(1);
  await old.pause();
  await move({ source: undefined }).expect(404, /:new:meta/);
  await move({ timeZone: "Mars" }).expect(400, /timeZone/);
  await move({ from: stores.redis }).expect(400, /from/);
  await move({}, clientFor(url, { Authorization: "Bearer narrow" })).expect(403, /the whole area/);
  await api
    .post("/v1/queues/new/import-bullmq?dryRun=true")
    .send({ source: "old", prefix })
    .expect(400, /dryRun/);
  expect((await kit.queue("new").status()).exists).toBe(false);

  expect((await move().expect(200)).body.moved).toEqual({ ...NOTHING, waiting: 1 });
  expect((await move().expect(200)).body).toMatchObject({ moved: NOTHING, movedBefore: 1 });
  expect(await drain(kit.queue("new"))).toEqual([1]);
});

test("the command refuses a queue that is running or absent, and reports what it moves and leaves", async () => {
  const { old, queue, server, prefix } = await openBoth(bullmq6);
  await old.add("n", 1);
  await old.add("n".repeat(300), 2, { jobId: "long" });
  const run = (...args) =>
    corral(["queues", "import", ...args, "--from", server.url], {
      REDIS_URL: stores.redis,
      KEY_PREFIX: prefix,
    });
  expect(await run("mail")).toMatchObject({ status: 1, stderr: expect.stringMatching(/is not paused/) });
  expect(await run("male")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no BullMQ queue at bull:male/),
  });
  expect(await run("mail", "--dry-run")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/would move 1 waiting.*Not moved \(1\).*\n {2}long\n.*not paused/s),
  });
  expect((await queue.status()).exists).toBe(false);
  await Promise.all([old.remove("long"), old.pause()]);
  const done = await run("mail", "--json");
  expect([done.status, JSON.parse(done.stdout).moved.waiting]).toEqual([0, 1]);
  expect(await drain(queue)).toEqual([1]);
});
