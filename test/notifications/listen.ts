import { expect } from "vitest";
import { gate } from "../support/gate.js";

/** Subscribes, and records each message's data, or "reset", in the order given. */
export async function listen(kit, channel: string, options = {}) {
  const got: unknown[] = [];
  const subscription = await kit.notifications.subscribe(channel, ({ data }) => got.push(data), {
    onReset: () => got.push("reset"),
    ...options,
  });
  const gets = (...expected: unknown[]) => expect.poll(() => got).toEqual(expected);
  return { got, gets, subscription };
}

/** Publishes in order, and gives the ids. */
export async function send(kit, channel: string, ...messages: unknown[]): Promise<string[]> {
  const ids = [];
  for (const data of messages) ids.push((await kit.notifications.publish(channel, data)).id);
  return ids;
}

/** Turns the periodic check off, so that it cannot hide a fault in what a test is about. */
export const UNCHECKED = { checkEveryMs: 3_600_000 };

/** Keeps a message without announcing it, as when a Cluster's bus loses a PUBLISH. */
export async function sendUnheard(kit, stream: string, data: unknown) {
  const redis = kit.connections.state;
  const previous = await redis.command("HGET", `${stream}:marks`, "head");
  const id = previous.replace(/\d+$/, (serial) => Number(serial) + 1);
  const script = `
    redis.call('XADD', KEYS[1], ARGV[1], 'previous', ARGV[2], 'data', ARGV[3])
    redis.call('HSET', KEYS[2], 'head', ARGV[1])`;
  await redis.client.eval(script, 2, stream, `${stream}:marks`, id, previous, JSON.stringify(data));
}

/** Lets the toolkit's next script run on Redis, and keeps its reply until the gate opens. */
export function holdNextReply(kit) {
  const held = gate();
  const { state } = kit.connections;
  state.runBatched = async (...args) => {
    delete state.runBatched;
    const reply = await state.runBatched(...args);
    await held.wait();
    return reply;
  };
  return held;
}

/** The server's side of each stream, in the order they were opened. */
export function repliesOf(server) {
  const replies = [];
  server.on("request", (_req, res) => replies.push(res));
  return replies;
}
