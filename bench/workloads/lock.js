import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { openIoredis, openKit } from "../fixtures/clients.js";
import { faster } from "../harness/goals.js";
import { throughput, trialsOf } from "../harness/measure.js";

const LEASE_MS = 10_000;
const WAIT_MS = 60_000;
const DISTINCT = 256;
const RIVALS = 50;
const PEERS = ["redis-semaphore", "Verrou"];

/** Each gives `(name, work) => work's result`. The peers ask again every 10 ms, as redis-semaphore does by default. */
const lockers = {
  async Corral(context) {
    const kit = await openKit(context);
    return (name, work) => kit.lock(name).run(work, { leaseMs: LEASE_MS, waitMs: WAIT_MS });
  },

  async "redis-semaphore"(context, inFlight) {
    const { Mutex } = await import("redis-semaphore");
    const client = await openIoredis(context, inFlight);
    return async (name, work) => {
      const mutex = new Mutex(client, name, { lockTimeout: LEASE_MS, acquireTimeout: WAIT_MS });
      await mutex.acquire();
      try {
        return await work();
      } finally {
        await mutex.release();
      }
    };
  },

  async Verrou(context, inFlight) {
    const { LockFactory } = await import("@verrou/core");
    const { redisStore } = await import("@verrou/core/drivers/redis");
    const store = redisStore({ connection: await openIoredis(context, inFlight) }).factory();
    const factory = new LockFactory(store, { retry: { delay: 10, timeout: WAIT_MS } });
    return async (name, work) => (await factory.createLock(name, LEASE_MS).run(work))[1];
  },
};

const distinct = (inFlight) =>
  trialsOf(`${inFlight} in flight, each its own lock`, lockers, async (context, open) => {
    const withLock = await open(context, inFlight);
    return throughput(context, inFlight, {
      call: (number) => withLock(`order:${number}`, () => number),
      accept: (result, number) => result === number,
    });
  });

/** The work reads, yields and writes, so two holders at once would lose a count. */
const contended = trialsOf(`one lock, ${RIVALS} callers`, lockers, async (context, open) => {
  const withLock = await open(context, RIVALS);
  let count = 0;
  let longestWaitMs = 0;
  const figures = await throughput(context, RIVALS, {
    call() {
      const askedAt = performance.now();
      return withLock("stock", async () => {
        longestWaitMs = Math.max(longestWaitMs, performance.now() - askedAt);
        const seen = count;
        await setImmediate();
        count = seen + 1;
        return true;
      });
    },
    accept: (result) => result,
    onWarm() {
      longestWaitMs = 0;
    },
    verify: (calls) => assert.equal(count, calls),
  });
  return { ...figures, slowestMs: longestWaitMs };
});

export const trials = [...distinct(DISTINCT), ...distinct(1), ...contended];

export const goals = [
  faster(`Locks, ${DISTINCT} distinct at once`, `${DISTINCT} in flight, each its own lock`, PEERS, 1.5),
  faster(`One lock that ${RIVALS} callers want`, `one lock, ${RIVALS} callers`, PEERS, 2),
];
