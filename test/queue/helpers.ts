import { expect } from "vitest";
import type { Queue, Toolkit } from "../../src/index.js";
import { reportAndReserve } from "../../src/queue/store/reserve.js";
import { gate } from "../support/gate.js";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";

export const NONE = { waiting: 0, delayed: 0, active: 0, completed: 0, dead: 0 };

export const countsOf = async (queue: Queue) => (await queue.status()).counts;

export const untilCounts = (queue: Queue, counts: Partial<typeof NONE>) =>
  expect.poll(() => countsOf(queue)).toEqual({ ...NONE, ...counts });

export const numbered = (count: number, options = {}) =>
  Array.from({ length: count }, (_, data) => ({ data, ...options }));

export const dataOf = (jobs: { data: unknown }[]) => jobs.map((job) => job.data);

/** Resolves once a consumer sleeps on the queue, which must have had a job. */
export const untilAsleep = (kit: Toolkit, prefix: string, name = "q") =>
  expect
    .poll(() => kit.connections.state.command("HGET", `${prefix}:v1:queue:{${name}}:meta`, "idle"))
    .toBe("1");

/** Has the queue been used, and be empty. */
export const use = async (queue: Queue) => queue.removeJob((await queue.add(null)).id);

/** Passes the reply of each script call through `delay`, which may hold it as a slow network would. */
export function holdReplies(kit: Toolkit, delay: (reply: unknown, script: unknown) => unknown) {
  const { state } = kit.connections;
  for (const method of ["run", "runBatched"] as const) {
    const call = state[method].bind(state);
    state[method] = async (script, ...rest) => {
      const reply = await call(script, ...rest);
      await delay(reply, script);
      return reply;
    };
  }
}

/** Holds the reply of the `nth` reserve from now, and makes its sleep so long that only a hint can end it. */
export function holdEmptyReply(kit: Toolkit, nth: number) {
  const slow = gate();
  let calls = 0;
  holdReplies(kit, (reply, script) => {
    if (script !== reportAndReserve || ++calls !== nth) return;
    reply[2] = 3_600_000;
    return slow.wait();
  });
  return slow;
}

/** Resolves once `listener` has heard all that `sender` has published, since one socket brings it in order. */
export async function untilHeard(listener: Toolkit, sender: Toolkit) {
  const heard = gate();
  const subscription = await listener.notifications.subscribe("heard", () => heard.open());
  await sender.notifications.publish("heard", null);
  await heard.wait();
  subscription.close();
}

/** The queue `q` on a toolkit of its own, with what tests of its storage need. */
export function openQueue(defaults = {}) {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const root = `${prefix}:v1:queue:{q}:`;
  return {
    kit,
    prefix,
    queue: kit.queue("q", defaults),
    /** The last parts of the queue's keys. */
    storedKeys: async () =>
      (await keysMatching(kit.connections.state, `${root}*`)).map((key) => key.slice(root.length)).sort(),
    /** Has a lease run out now. */
    lapse: (id: string) => kit.connections.state.command("ZADD", `${root}active`, "XX", 1, id),
  };
}

export const takeAll = (queue: Queue) => queue.reserve({ count: 1_000, leaseMs: 600_000 });

export const finish = (queue: Queue, job, result?: unknown) => queue.complete(job.id, job.token, result);

export const bury = (queue: Queue, job, error = "broken") =>
  queue.fail(job.id, job.token, error, { retry: false });

export const untilState = (queue: Queue, id: string, state: string) =>
  expect.poll(async () => (await queue.getJob(id))?.state).toBe(state);

export const invalid = (field: string) =>
  expect.objectContaining({ code: "INVALID_INPUT", facts: { errors: [expect.objectContaining({ field })] } });

export const code = (code: string) => expect.objectContaining({ code });
