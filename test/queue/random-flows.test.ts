// Flows, groups, keys and retention together, under every call in a random order.
import fc from "fast-check";
import { expect, test } from "vitest";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";

const HOUR = 3_600_000;
const STATES = ["waiting", "delayed", "active", "completed", "dead"];

function unlessRefused(error) {
  if (!["NOT_FOUND", "WRONG_JOB_STATE", "LEASE_LOST", "JOB_CANCELLED"].includes(error.code)) throw error;
}

function randomCalls(kit, prefix: string, names: string[], seed: number) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 5_000 });
  let drawn = 0;
  const pick = (...choices) => choices[numbers[drawn++ % numbers.length] % choices.length];
  const added = [];
  const leased = [];
  const options = () => ({
    group: pick(undefined, "g", "h"),
    priority: pick(0, 0, 1, -1),
    maxAttempts: pick(1, 2, 3),
    backoffMs: pick(0, HOUR),
  });
  const tree = (depth) => ({
    ...options(),
    queue: pick(...names),
    delayMs: pick(0, 0, HOUR),
    onChildFailure: pick("fail", "continue"),
    children: Array.from({ length: depth && pick(0, 1, 2, 3) }, () => tree(depth - 1)),
  });
  const flatten = (node) => [node, ...node.children.flatMap(flatten)];
  const onOneOf = (jobs, recent) => (call) => async () => {
    const job = pick(...jobs.slice(-recent));
    if (job) await call(kit.queue(job.queue), job.id, job.token);
  };
  const [onAdded, onLeased] = [onOneOf(added, 25), onOneOf(leased, 6)];
  const reserve = async (queue = pick(...names)) => {
    const jobs = await kit.queue(queue).reserve({ count: pick(1, 3), leaseMs: HOUR });
    leased.push(...jobs.map((job) => ({ ...job, queue })));
  };
  const calls = [
    async () => added.push(...flatten(await kit.flows.add(tree(2)))),
    async (queue = pick(...names)) => {
      const keyed = { ...options(), key: pick("k", "l"), debounceMs: pick(undefined, 1, HOUR) };
      added.push({ ...(await kit.queue(queue).add(1, keyed)), queue });
    },
    reserve,
    reserve,
    onAdded((queue, id) => queue.cancelJob(id)),
    onAdded((queue, id) => queue.retryJob(id)),
    onAdded((queue, id) => queue.updateJob(id, { delayMs: pick(0, HOUR, undefined), priority: pick(0, 2) })),
    onAdded((queue, id) => pick(true, false) && queue.removeJob(id)),
    onAdded((queue) => pick(true, false) && queue.retryJobs({ group: pick(undefined, "g") })),
    onAdded((queue) => pick(true, false, false) && queue.removeJobs({ state: pick(...STATES), group: "g" })),
    onAdded((queue) => queue.configure({ groupConcurrency: pick(1, 2, null), keepDead: pick(0, 2, 100) })),
    onLeased((queue, id, token) => queue[pick("complete", "complete", "fail")](id, token)),
    onLeased((queue, id, token) => queue[pick("release", "extend")](id, token)),
    onLeased((queue, id, token) => queue.sleep(id, token, pick("s", "t"), pick(0, HOUR))),
    onLeased(({ name }, id) =>
      kit.connections.state.command("ZADD", `${prefix}:v1:queue:{${name}}:active`, "XX", 1, id),
    ),
  ];
  return { leased, callOne: () => pick(...calls)().catch(unlessRefused) };
}

/** Starts each job that waits only for its time, and gives how many jobs were unfinished. */
async function hurry(queue) {
  const { waiting, delayed, active } = (await queue.status()).counts;
  const { items } = await queue.listJobs({ state: "delayed", limit: 1_000 });
  const timed = items.filter(({ runAt }) => runAt);
  await Promise.all(timed.map(({ id }) => queue.updateJob(id, { delayMs: 0 }).catch(unlessRefused)));
  return waiting + delayed + active;
}

test.each([
  [1, ["a"]],
  [2, ["a", "b"]],
  [3, ["a", "b"]],
])("after random calls every job ends, and nothing is left (seed %i, queues %j)", async (seed, names) => {
  const prefix = newPrefix();
  const errors = [];
  const kit = openKit({ prefix, onError: (error) => errors.push(error) });
  const { leased, callOne } = randomCalls(kit, prefix, names, seed);
  for (let call = 0; call < 300; call++) await callOne();
  for (const { queue, id, token } of leased) await kit.queue(queue).release(id, token).catch(unlessRefused);

  const queues = names.map((name) => kit.queue(name));
  for (const queue of queues) queue.work(() => null, { concurrency: 8 });
  for (const queue of queues) await queue.configure({ keepCompleted: 0, keepDead: 0 });
  const left = async () => {
    const unfinished = await Promise.all(queues.map(hurry));
    const keys = await keysMatching(kit.connections.state, `${prefix}:v1:queue:{*`);
    return [...unfinished.filter(Boolean), ...keys.filter((key) => !/}:(meta|added:\d+)$/.test(key))];
  };
  await expect.poll(left, { interval: 5 }).toEqual([]);
  expect(errors).toEqual([]);
});
