import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { boards, fillBoard } from "../fixtures/boards.js";
import { fillQueue, queues } from "../fixtures/queues.js";
import { fillSessions, read, sessionStores } from "../fixtures/session-stores.js";
import { costs } from "../harness/goals.js";
import { trialsOf } from "../harness/measure.js";
import { redisDataBytes } from "../harness/redis-info.js";

const ITEMS = 50_000;

/** `fill` stores the items, and checks that they are there. */
const sizing = (fill) => async (context, open) => {
  const subject = await open(context, 100);
  // Redis counts its clients' buffers, and finishes resizing its tables, in a task that runs every 100 ms.
  const settled = () => pause(300).then(() => redisDataBytes(context.redis));
  const before = await settled();
  await fill(subject);
  return { bytes: ((await settled()) - before) / ITEMS };
};

const { "connect-redis 8, ioredis": _sameFormat, ...stores } = sessionStores;

const sessionBytes = sizing(async (store) => {
  await fillSessions(store, ITEMS);
  assert.equal((await read(store, ITEMS - 1)).userId, `user${ITEMS - 1}`);
});

/** Runs a trial under the setting that the embedded server and the compose file have. */
function withCompactHashes(trial) {
  return async (context, open) => {
    const [setting, before] = await context.redis.config("GET", "hash-max-listpack-value");
    await context.redis.config("SET", setting, 512);
    return trial(context, open).finally(() => context.redis.config("SET", setting, before));
  };
}

export const trials = [
  ...trialsOf(
    "waiting job",
    queues,
    sizing(async (queue) => {
      await fillQueue(queue, ITEMS);
      assert.equal(await queue.unfinished(), ITEMS);
    }),
  ),
  ...trialsOf("session", stores, sessionBytes),
  ...trialsOf("session, tuned", stores, withCompactHashes(sessionBytes)),
  ...trialsOf(
    "member",
    boards,
    sizing(async (board) => {
      await fillBoard(board, ITEMS);
      assert.equal(await board.count(), ITEMS);
    }),
  ),
];

export const runsOnce = true;

export const goals = [
  costs("Redis bytes per waiting job", "waiting job", "bytes", "bee-queue", 1),
  costs("Redis bytes per session, tuned", "session, tuned", "bytes", "connect-redis 9, node-redis", 1.5),
];
