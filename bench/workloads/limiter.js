import assert from "node:assert/strict";
import { openKit, openNodeRedis } from "../fixtures/clients.js";
import { faster } from "../harness/goals.js";
import { throughput, times, trialsOf } from "../harness/measure.js";
import { sum } from "../harness/statistics.js";

const SUBJECTS = Array.from({ length: 10_000 }, (_, number) => `user${number}`);
const LIMIT = 1_000_000;
const WINDOW_MS = 3_600_000;

const limiters = {
  async Corral(context) {
    const limiter = (await openKit(context)).limiter("api", {
      limits: [{ limit: LIMIT, windowMs: WINDOW_MS }],
    });
    return {
      consume: (subject) => limiter.consume(subject),
      accept: (decision) => decision.allowed,
      used: async (subject) => LIMIT - (await limiter.peek(subject)).remaining,
    };
  },

  async "rate-limiter-flexible"(context) {
    const { RateLimiterRedis } = await import("rate-limiter-flexible");
    const storeClient = await openNodeRedis(context);
    const limiter = new RateLimiterRedis({
      storeClient,
      useRedisPackage: true,
      points: LIMIT,
      duration: WINDOW_MS / 1_000,
    });
    return {
      consume: (subject) => limiter.consume(subject),
      accept: (decision) => decision.remainingPoints > 0,
      used: async (subject) => (await limiter.get(subject))?.consumedPoints ?? 0,
    };
  },

  async "rate-limit-redis"(context) {
    const { RedisStore } = await import("rate-limit-redis");
    const client = await openNodeRedis(context);
    const store = new RedisStore({ sendCommand: (...args) => client.sendCommand(args) });
    await store.init({ windowMs: WINDOW_MS });
    return {
      consume: (subject) => store.increment(subject),
      accept: (decision) => decision.totalHits <= LIMIT,
      used: async (subject) => (await store.get(subject))?.totalHits || 0,
    };
  },
};

const deciding = (inFlight) =>
  trialsOf(`${inFlight} in flight`, limiters, async (context, open) => {
    const { consume, accept, used } = await open(context);
    return throughput(context, inFlight, {
      call: (number) => consume(SUBJECTS[number % SUBJECTS.length]),
      accept,
      async verify(calls) {
        const counts = await times(Math.min(calls, SUBJECTS.length), (number) => used(SUBJECTS[number]));
        assert.equal(sum(counts), calls);
      },
    });
  });

export const trials = [...deciding(256), ...deciding(1)];

export const goals = [
  faster("Limiter decisions, 256 in flight", "256 in flight", "rate-limiter-flexible", 3.5),
  faster("Limiter decisions, 256 in flight", "256 in flight", "rate-limit-redis", 3),
  faster(
    "Limiter decisions, 1 in flight",
    "1 in flight",
    ["rate-limiter-flexible", "rate-limit-redis"],
    0.95,
  ),
];
