import { expect } from "vitest";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../src/support/checks.js";

const HOUR_MS = 60 * MINUTE_MS;
/** What Lua's JSON, or a record split on some separator, would change. */
const AWKWARD = { empty: [], big: 9_007_199_254_740_991, text: 'a\n|:,"\\ é😀', nothing: null };
const ALGORITHMS = ["fixed-window", "sliding-window", "token-bucket"];
const LIMITS = [
  { limit: 5, windowMs: DAY_MS },
  { limit: 50, windowMs: 2 * DAY_MS },
];
const CACHED = { object: AWKWARD, text: "rye", large: "rye ".repeat(50_000), absent: null };

/**
 * Each kind of data that the release keeps in Redis, through calls that both versions have. One version
 * does `write`, both must `read` the same, and the other must `carryOn` from there.
 */
export const STORED_DATA = {
  "jobs in each state": {
    async write(kit) {
      const queue = kit.queue("reports {é}");
      await queue.configure({ maxLength: 50, keepCompleted: 7, keepDead: 8 });
      const start = async (data, options?) => {
        await queue.add(data, options);
        return (await queue.reserve({ leaseMs: HOUR_MS }))[0];
      };
      const completed = await start("completed");
      await queue.complete(completed.id, completed.token, { pages: [] });
      const dead = await start("dead", { maxAttempts: 1 });
      await queue.fail(dead.id, dead.token, "no ink");
      const retried = await start("backing off", { backoffMs: HOUR_MS });
      await queue.fail(retried.id, retried.token, "no paper");
      const active = await start("active", { timeoutMs: HOUR_MS });
      await queue.extend(active.id, active.token, { leaseMs: HOUR_MS, progress: { page: 2 } });
      await queue.addMany([{ data: "first" }, { data: AWKWARD }, { data: "last", priority: -1 }]);
      await queue.add("urgent", { priority: 5, maxAttempts: 9 });
      await queue.add("delayed", { delayMs: HOUR_MS });
      await kit.queue("paused").add("held");
      await kit.queue("paused").configure({ paused: true });
      return { completed, dead, active };
    },
    read: (kit) =>
      Promise.all([
        kit.queues.list(),
        ...["waiting", "delayed", "active", "completed", "dead"].map((state) =>
          kit.queue("reports {é}").listJobs({ state }),
        ),
      ]),
    async carryOn(kit, { completed, dead, active }) {
      const queue = kit.queue("reports {é}");
      expect(await queue.waitForResult(completed.id)).toEqual({ pages: [] });
      expect(await queue.complete(active.id, active.token, 1)).toMatchObject({
        state: "completed",
        attempts: 1,
      });
      await queue.retryJob(dead.id);
      await queue.add("new");
      const jobs = await queue.reserve({ count: 10 });
      expect(jobs.map(({ data }) => data)).toEqual(["urgent", "first", AWKWARD, "dead", "new", "last"]);
      expect((await queue.status()).counts).toMatchObject({ delayed: 2, active: 6, completed: 2, dead: 0 });
      expect(await kit.queue("paused").reserve()).toEqual([]);
    },
  },

  "a job whose lease has lapsed": {
    async write(kit) {
      await kit.queue("mail").add("lapsed");
      const [job] = await kit.queue("mail").reserve({ leaseMs: 100 });
      return job;
    },
    read: async (kit, { id }) => (await kit.queue("mail").getJob(id)).data,
    async carryOn(kit, { id, token }) {
      const queue = kit.queue("mail");
      expect(await queue.reserve({ waitMs: 20 * SECOND_MS })).toMatchObject([{ id, attempts: 2 }]);
      await expect(queue.complete(id, token)).rejects.toThrow("LEASE_LOST");
    },
  },

  schedules: {
    async write(kit) {
      const yearly = { cron: "0 3 1 6 *", timeZone: "Europe/Berlin", data: AWKWARD, priority: 2 };
      await kit.queue("yearly").schedules.set("stocktake", yearly);
      await kit.queue("ticks").schedules.set("tick", { cron: "* * * * * *", data: "tick", maxAttempts: 7 });
    },
    read: (kit) => kit.queue("yearly").schedules.list(),
    async carryOn(kit) {
      kit.queues.keepSchedules();
      const jobs = await kit.queue("ticks").reserve({ waitMs: 20 * SECOND_MS });
      expect(jobs).toMatchObject([{ data: "tick", maxAttempts: 7 }]);
      expect(await kit.queue("yearly").schedules.remove("stocktake")).toBe(true);
    },
  },

  "idempotency records": {
    write: repeatableCalls,
    read: countsOfRepeatable,
    async carryOn(kit, replies) {
      expectAlike(await repeatableCalls(kit), replies);
      expect(await countsOfRepeatable(kit)).toEqual([3, 12, 1]);
      const once = { idempotencyKey: "one" };
      await expect(kit.queue("mail").add("another", once)).rejects.toThrow("IDEMPOTENCY_MISMATCH");
      await expect(kit.leaderboard("points").submit("ann", 6, once)).rejects.toThrow("IDEMPOTENCY_MISMATCH");
      await expect(kit.notifications.publish("ann", "another", once)).rejects.toThrow("IDEMPOTENCY_MISMATCH");
    },
  },

  sessions: {
    async write({ sessions }) {
      const session = await sessions.create({ userId: "ann", data: { role: "dealer", AWKWARD } });
      await sessions.update(session.id, { userData: { cart: ["RYE"] } });
      await sessions.create({ userId: "ann", ttlMs: HOUR_MS, absoluteTtlMs: 2 * HOUR_MS });
      const ended = await sessions.create({ userId: "ann" });
      await sessions.destroy(ended.id);
      return { session, ended };
    },
    // Redis counts the idle time down, so two readings of it can differ.
    read: async (kit) => (await kit.sessions.list("ann")).items.map(({ expiresAt, ...rest }) => rest),
    async carryOn({ sessions }, { session, ended }) {
      const id = sessions.idOf(session.token);
      expect(await sessions.touch(id)).toMatchObject({ userId: "ann" });
      const { data, userData } = await sessions.update(id, { data: { role: null, seen: 1 } });
      expect({ data, userData }).toEqual({ data: { AWKWARD, seen: 1 }, userData: { cart: ["RYE"] } });
      expect(await sessions.update(ended.id, { data: { seen: 1 } })).toBeNull();
      expect(await sessions.destroyAll("ann")).toBe(2);
    },
  },

  leaderboards: {
    async write(kit) {
      const season = kit.leaderboard("season", { mode: "best" });
      await season.submit("zoe", 10.25, { data: AWKWARD });
      await season.submitMany([
        { member: "ann", score: 10.25 },
        { member: "bob", score: -3 },
      ]);
      await kit.leaderboards.define("laps", {
        order: "asc",
        period: "month",
        timeZone: "Asia/Tokyo",
        keepPeriods: 3,
      });
      await kit.leaderboards.existing("laps").submit("ann", 61.5);
      return (await season.list({ limit: 1 })).next;
    },
    read: ({ leaderboards }) =>
      Promise.all([
        leaderboards.list(),
        ...["season", "laps"].map((name) => leaderboards.existing(name).list()),
      ]),
    async carryOn(kit, cursor) {
      const season = kit.leaderboard("season", { mode: "best" });
      expect(await season.submit("zoe", 1)).toMatchObject({ score: 10.25, rank: 1 });
      expect(await season.submit("abe", 5)).toMatchObject({ rank: 3 });
      expect((await season.list({ cursor })).items.map(({ member }) => member)).toEqual([
        "ann",
        "abe",
        "bob",
      ]);
      expect(await kit.leaderboards.existing("laps").submit("bob", 60)).toMatchObject({ rank: 1 });
    },
  },

  limiters: {
    async write(kit) {
      const charges = {};
      for (const algorithm of ALGORITHMS) {
        await kit.limiters.define(algorithm, { algorithm, limits: LIMITS, blockMs: 0 });
        const limiter = kit.limiter(algorithm);
        charges[algorithm] = await limiter.consume("ann", 3);
        await limiter.block("bob", HOUR_MS);
        await limiter.setLimits("cy", [{ limit: 2, windowMs: DAY_MS }]);
        await kit.limiter(`${algorithm} in code`, { algorithm, limits: [LIMITS[0]] }).consume("ann", 4);
      }
      return charges;
    },
    async read(kit) {
      const peeks = ALGORITHMS.flatMap((name) =>
        ["ann", "bob", "cy"].map((who) => kit.limiter(name).peek(who)),
      );
      const statuses = (await Promise.all(peeks)).map(({ resetMs, retryAfterMs, ...rest }) => rest);
      return [statuses, await Promise.all(ALGORITHMS.map((name) => kit.limiters.describe(name)))];
    },
    async carryOn(kit, charges) {
      for (const algorithm of ALGORITHMS) {
        const limiter = kit.limiter(algorithm);
        expect(await limiter.consume("ann"), algorithm).toMatchObject({ allowed: true, remaining: 1 });
        await limiter.refund("ann", charges[algorithm]);
        expect(await limiter.peek("ann"), algorithm).toMatchObject({ remaining: 4 });
        expect(await limiter.consume("bob"), algorithm).toMatchObject({ allowed: false });
        expect(await limiter.consume("cy"), algorithm).toMatchObject({ limit: 2, remaining: 1 });
        const inCode = kit.limiter(`${algorithm} in code`, { algorithm, limits: [LIMITS[0]] });
        expect(await inCode.consume("ann"), algorithm).toMatchObject({ allowed: true, remaining: 0 });
      }
    },
  },

  "channels and followers": {
    async write({ notifications, followers }) {
      const { id } = await notifications.publish("ann", "read");
      await notifications.publish("ann", AWKWARD);
      await notifications.markRead("ann", id);
      for (const user of ["ann", "bob"]) await followers.follow("RYE", user);
      return id;
    },
    read: (kit) => Promise.all([kit.notifications.history("ann"), kit.followers.list("RYE")]),
    async carryOn({ notifications, followers }, after) {
      const heard = [];
      await notifications.subscribe("ann", ({ data }) => heard.push(data), { after });
      await notifications.publish("ann", "new");
      await expect.poll(() => heard).toEqual([AWKWARD, "new"]);
      expect((await notifications.history("ann")).unread).toBe(2);
      expect([await followers.follow("RYE", "ann"), await followers.unfollow("RYE", "bob")]).toEqual([
        false,
        true,
      ]);
    },
  },

  "cache entries": {
    write: (kit) => readCache(kit, (key) => CACHED[key]),
    read: (kit) => readCache(kit, () => "loaded again"),
    async carryOn(kit) {
      await kit.cache.invalidateTag("tag of object");
      await kit.cache.invalidate("text");
      expect(await readCache(kit, () => "new")).toEqual({ ...CACHED, object: "new", text: "new" });
    },
  },
};

async function repeatableCalls(kit) {
  const [one, many] = [{ idempotencyKey: "one" }, { idempotencyKey: "many" }];
  const [queue, board] = [kit.queue("mail", { maxAttempts: 5 }), kit.leaderboard("points", { mode: "add" })];
  return [
    await queue.add(AWKWARD, { ...one, priority: 1 }),
    await queue.addMany([{ data: 1 }, { data: 2 }], many),
    await board.submit("ann", 5, one),
    await board.submitMany([{ member: "ann", score: 7 }], many),
    await kit.notifications.publish("ann", AWKWARD, one),
  ];
}

async function countsOfRepeatable(kit) {
  return [
    (await kit.queue("mail").status()).counts.waiting,
    (await kit.leaderboards.existing("points").get("ann")).score,
    (await kit.notifications.history("ann")).items.length,
  ];
}

async function readCache(kit, load: (key: string) => unknown) {
  const entries = Object.keys(CACHED).map(async (key) => [
    key,
    await kit.cache.getOrLoad(key, async () => load(key), { ttlMs: HOUR_MS, tags: [`tag of ${key}`] }),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

/** The members that both replies have are equal. That none has gone is the part of `surface.slow.ts`. */
function expectAlike(one, other) {
  const shared = (value, by) => {
    if (Array.isArray(value)) return value.map((item, index) => shared(item, by?.[index]));
    if (!value || !by || typeof value !== "object") return value;
    const keys = Object.keys(value).filter((key) => key in by);
    return Object.fromEntries(keys.map((key) => [key, shared(value[key], by[key])]));
  };
  expect(shared(one, other)).toEqual(shared(other, one));
}
