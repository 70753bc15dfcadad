import { expect } from "vitest";
import type { Queue, Toolkit } from "../../src/index.js";
import { reportAndReserve } from "../../src/queue/store/reserve.js";
import { gate } from "../support/gate.js";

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

export const code = (code: string) => expect.objectContaining({ code });
