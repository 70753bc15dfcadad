import fc from "fast-check";
import { expect, test } from "vitest";
import { reportAndReserve } from "../../src/queue/store/reserve.js";
import { gate } from "../support/gate.js";
import { newPrefix, openKit, openKits } from "../support/stores.js";
import {
  code,
  countsOf,
  dataOf,
  holdEmptyReply,
  holdReplies,
  NONE,
  numbered,
  untilAsleep,
  untilCounts,
  untilHeard,
  use,
} from "./helpers.js";

test("a holder that went silent is told that it lost the lease, and the other's result stands", async () => {
  const [a, b] = openKits(2).map((kit) => kit.queue("q"));
  const { id } = await a.add(1);
  const [silent] = await a.reserve({ leaseMs: 20 });
  const [taken] = await b.reserve({ waitMs: 20_000 });
  expect(taken.attempts).toBe(2);
  await expect(a.complete(id, silent.token, "A")).rejects.toEqual(code("LEASE_LOST"));
  await b.complete(id, taken.token, "B");
  for (const late of [a.complete, a.fail, a.extend]) {
    await expect(late.call(a, id, silent.token)).rejects.toEqual(code("LEASE_LOST"));
  }
  expect(await a.getJob(id)).toMatchObject({ state: "completed", result: "B" });
});

test("a lapsed lease shows as waiting with no consumer, and its holder can still extend or finish", async () => {
  const queue = openKit().queue("q");
  await queue.addMany([{ data: 0 }, { data: 1, priority: -3 }, { data: 2, maxAttempts: 2 }]);
  const jobs = await queue.reserve({ count: 3, leaseMs: 1 });
  await untilCounts(queue, { waiting: 3 });
  expect((await queue.extend(jobs[0].id, jobs[0].token)).state).toBe("active");
  for (const { id, token } of jobs) await queue.complete(id, token);
  expect(await countsOf(queue)).toEqual({ ...NONE, completed: 3 });
});

test("a lapse on the last attempt makes the job dead, for good", async () => {
  const queue = openKit().queue("q", { maxAttempts: 1 });
  await queue.add(1);
  const [{ id, token }] = await queue.reserve({ leaseMs: 1 });
  await untilCounts(queue, { dead: 1 });
  await expect(queue.complete(id, token)).rejects.toEqual(code("LEASE_LOST"));
});

test("the wait after a failure doubles, with jitter, and a repeated fail counts once", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const queue = kit.queue("q", { backoffMs: 3_600_000, maxAttempts: 4 });
  await queue.addMany(numbered(20));
  for (const hours of [1, 2, 4]) {
    const jobs = await queue.reserve({ count: 20 });
    const fail = () => Promise.all(jobs.map(({ id, token }) => queue.fail(id, token, "no")));
    const failed = await fail();
    expect(await fail()).toEqual(failed);
    const waits = failed.map(
      (job) => (Date.parse(job.runAt) - Date.parse(job.createdAt)) / 3_600_000 / hours,
    );
    expect(waits.every((wait) => wait >= 1 && wait < 1.22)).toBe(true);
    expect(new Set(waits).size).toBeGreaterThan(10);
    const dueNow = jobs.flatMap(({ id }) => [1, id]);
    await kit.connections.state.command("ZADD", `${prefix}:v1:queue:{q}:delayed`, ...dueNow);
  }
  await queue.configure({ keepDead: 15 });
  for (const { id, token } of await queue.reserve({ count: 20 })) await queue.fail(id, token, "no");
  expect(await countsOf(queue)).toEqual({ ...NONE, dead: 15 });
});

test("a long poll does not sleep through a hint that overtakes the reply which found nothing", async () => {
  const prefix = newPrefix();
  const [kit, other] = openKits(2, { prefix });
  const queue = other.queue("q");
  await use(queue);
  const slow = holdEmptyReply(kit, 2);
  const poll = kit.queue("q").reserve({ waitMs: 60_000 });
  await slow.entered;
  await queue.add(1);
  await untilHeard(kit, other);
  slow.open();
  expect(dataOf(await poll)).toEqual([1]);
});

test("jobs reserved for a caller that has left go back in order, and cost no attempt", async () => {
  const kit = openKit();
  const queue = kit.queue("q", { maxAttempts: 1 });
  await queue.addMany(numbered(4));
  const leaving = new AbortController();
  holdReplies(kit, () => leaving.abort());
  expect(await queue.reserve({ count: 3, signal: leaving.signal })).toEqual([]);
  expect((await queue.reserve({ count: 4 })).map((job) => `${job.data}:${job.attempts}`)).toEqual([
    "0:1",
    "1:1",
    "2:1",
    "3:1",
  ]);
});

test("so does a job whose long poll ends while the reply is on its way", async () => {
  const prefix = newPrefix();
  const [kit, other] = openKits(2, { prefix });
  const queue = other.queue("q");
  await use(queue);
  const slow = gate();
  holdReplies(kit, (reply) => reply[5]?.length > 0 && slow.wait());
  const leaving = new AbortController();
  const poll = kit.queue("q").reserve({ waitMs: 60_000, leaseMs: 600_000, signal: leaving.signal });
  await untilAsleep(other, prefix);
  const { id } = await queue.add(1);
  await slow.entered;
  leaving.abort();
  expect(await poll).toEqual([]);
  slow.open();
  await expect.poll(() => queue.getJob(id)).toMatchObject({ state: "waiting", attempts: 0 });
});

test("200 long polls share one subscription, and a job costs them a few calls, not one each", async () => {
  const [kit, other] = openKits(2);
  let calls = 0;
  holdReplies(kit, (_, script) => script === reportAndReserve && calls++);
  const polls = Array.from({ length: 200 }, () => kit.queue("q").reserve({ waitMs: 60_000 }));
  await expect.poll(() => calls).toBeGreaterThan(200);
  await other.queue("q").add("first");
  expect(dataOf(await Promise.race(polls))).toEqual(["first"]);
  expect(calls).toBeLessThan(220);
  await other.queue("q").addMany(numbered(199));
  expect(new Set(dataOf((await Promise.all(polls)).flat())).size).toBe(200);
});

test("under random calls, the queue agrees with a plain model", async () => {
  const kit = openKit();
  const kinds = ["add", "add", "reserve", "reserve", "complete", "fail", "bury", "remove", "retry"];
  const steps = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(11)), { minLength: 20, maxLength: 60 });
  const property = fc.asyncProperty(steps, async (steps) => {
    const queue = kit.queue(newPrefix(), { backoffMs: 3_600_000, maxAttempts: 2 });
    const model = new Map<string, { state: string; priority: number; token?: string }>();
    for (const [kind, n] of steps) {
      const [id, job] = [...model][n % model.size] ?? [];
      if (kind === "add") {
        const priority = (n % 3) - 1;
        model.set((await queue.add(n, { priority })).id, { state: "waiting", priority });
      } else if (kind === "reserve") {
        const line = (await queue.listJobs()).items;
        expect(line).toEqual(line.toSorted((a, b) => b.priority - a.priority));
        const taken = await queue.reserve({ count: 1 + (n % 3), leaseMs: 600_000 });
        expect(taken.map((each) => each.id)).toEqual(line.slice(0, 1 + (n % 3)).map((each) => each.id));
        for (const each of taken) Object.assign(model.get(each.id), { state: "active", token: each.token });
      } else if (job && kind === "remove") {
        expect(await queue.removeJob(id)).toBe(model.delete(id));
      } else if (job && kind === "retry") {
        await queue.retryJob(id).catch(() => undefined);
        if (job.state === "dead") job.state = "waiting";
      } else if (job?.token) {
        const report =
          kind === "complete"
            ? queue.complete(id, job.token)
            : queue.fail(id, job.token, "no", { retry: kind === "fail" });
        await report.catch((error) => expect(error).toEqual(code("LEASE_LOST")));
        if (job.state === "active")
          job.state = { complete: "completed", fail: "delayed", bury: "dead" }[kind];
      }
    }
    const counts = await countsOf(queue);
    for (const state of Object.keys(NONE)) {
      const expected = [...model].filter(([, job]) => job.state === state).map(([id]) => `${id} ${state}`);
      const { items } = await queue.listJobs({ state });
      expect(items.map((job) => `${job.id} ${job.state}`).sort()).toEqual(expected);
      expect(counts[state]).toBe(expected.length);
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 25 });
});
