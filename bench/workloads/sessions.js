import assert from "node:assert/strict";
import { SESSION_MS } from "../fixtures/data.js";
import { fillSessions, readAndTouch, sessionStores } from "../fixtures/session-stores.js";
import { costs, faster } from "../harness/goals.js";
import { throughput, trialsOf } from "../harness/measure.js";

const SESSIONS = 2_000;
const PEERS = Object.keys(sessionStores).filter((name) => name !== "Corral");

const requests = (inFlight) =>
  trialsOf(`${inFlight} in flight`, sessionStores, async (context, open) => {
    const store = await open(context, inFlight);
    await fillSessions(store, SESSIONS);
    // Every key's life is cut short, so that a long one afterwards shows a touch.
    const keys = await context.redis.keys("*");
    const forEachKey = (command, ...args) =>
      context.redis.pipeline(keys.map((key) => [command, key, ...args])).exec();
    await forEachKey("pexpire", SESSION_MS / 3);
    return throughput(context, inFlight, {
      ...readAndTouch(store, SESSIONS),
      async verify(calls) {
        const renewed = (await forEachKey("pttl")).filter(([, ms]) => ms > SESSION_MS / 3);
        assert(renewed.length >= Math.min(calls, SESSIONS), "some sessions were not renewed");
      },
    });
  });

export const trials = [...requests(100), ...requests(1)];

export const goals = [
  ...PEERS.map((peer) => faster("Session read and touch, 100 in flight", "100 in flight", peer, 1.5)),
  costs("Redis CPU per session read and touch", "100 in flight", "redisUs", PEERS[0], 1.5),
  faster("Session read and touch, 1 in flight", "1 in flight", PEERS, 0.9),
];
