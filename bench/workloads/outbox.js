import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import pg from "pg";
import { createToolkit } from "../../dist/src/index.js";
import { createOutbox } from "../../dist/src/postgres/index.js";
import { ceiling } from "../harness/goals.js";
import { inChunks, measure } from "../harness/measure.js";
import { percentile, sum } from "../harness/statistics.js";

const BACKLOG = 20_000;
const COMMITS = 200;
const TARGETS = 1_000;
const IDLE = "from commit to subscriber, idle";

const kitOf = ({ redisUrl }) => createToolkit({ redis: redisUrl, timeoutMs: 10_000 });

/** Times effects, one at a time, from before the COMMIT of the app's own transaction. */
async function latency(context) {
  const kit = kitOf(context);
  const outbox = await createOutbox({ kit, database: context.databaseUrl });
  const client = new pg.Client(context.databaseUrl);
  await client.connect();
  const arrivals = new EventTarget();
  await kit.notifications.subscribe("ann", () => arrivals.dispatchEvent(new Event("message")));
  const delays = [];
  for (let number = 0; number < COMMITS * context.time; number++) {
    await pause(20);
    await client.query("BEGIN");
    await outbox.record(client, (effects) => effects.publish("ann", number));
    const startedAt = performance.now();
    await Promise.all([once(arrivals, "message"), client.query("COMMIT")]);
    delays.push(performance.now() - startedAt);
  }
  return { p50Ms: percentile(delays, 50), p99Ms: percentile(delays, 99), slowestMs: percentile(delays, 100) };
}

/** Times one relay from the commit of a whole backlog until none of it is pending. */
const draining = (add, countApplied) => async (context) => {
  const kit = kitOf(context);
  const outbox = await createOutbox({ kit, database: context.databaseUrl, databaseTimeoutMs: 10_000 });
  const client = new pg.Client(context.databaseUrl);
  await client.connect();
  const count = Math.ceil(BACKLOG * context.time);
  await client.query("BEGIN");
  await inChunks(count, 1_000, (numbers) =>
    outbox.record(client, (effects) => numbers.map((number) => add(effects, number))),
  );
  const figures = await measure(context, async () => {
    await client.query("COMMIT");
    while ((await outbox.status()).pending > 0) await pause(50);
    return count;
  });
  assert.equal(await countApplied(kit), count);
  return figures;
};

const waitingJobs = async (kit) => (await kit.queue("mail").status()).counts.waiting;

async function unreadMessages(kit) {
  const feeds = Array.from({ length: TARGETS }, (_, user) => kit.notifications.history(`user${user}`));
  return sum((await Promise.all(feeds)).map(({ unread }) => unread));
}

const BACKLOGS = {
  "jobs of one queue": draining((effects, number) => effects.addJob("mail", { number }), waitingJobs),
  "messages to 1,000 channels": draining(
    (effects, number) => effects.publish(`user${number % TARGETS}`, { number }),
    unreadMessages,
  ),
  "scores of new members": draining(
    (effects, number) => effects.submitScore("payers", `user${number}`, 1, { mode: "add" }),
    (kit) => kit.leaderboard("payers").count(),
  ),
};

export const trials = Object.entries({ [IDLE]: latency, ...BACKLOGS }).map(([name, run]) => ({
  case: name,
  contender: "Corral",
  run,
}));

export const needsPostgres = true;

export const goals = [
  ceiling("Outbox: an effect after its commit, p99", IDLE, "p99Ms", 100, " ms"),
  ...Object.keys(BACKLOGS).map((name) => ({
    work: `Outbox: one relay, ${name}`,
    atLeast: 5_000,
    unit: " a second",
    measure: (median) => ({ value: median(name, "Corral", "perSecond") }),
  })),
];
