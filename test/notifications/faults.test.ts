import { expect, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { listen, send, sendUnheard, UNCHECKED } from "./listen.js";

const DURABLE = { appendonly: "yes", appendfsync: "always" };

async function connected(kit) {
  await expect.poll(async () => (await kit.health()).state).toBe("up");
  return kit;
}

/** A reader behind a faulty network, and a writer with a sound one. */
async function behindProxy(config = {}) {
  const redis = await startRedis(config);
  const proxy = await startProxy(redis.url);
  const options = { prefix: newPrefix(), notifications: UNCHECKED };
  const reader = await connected(openKit({ ...options, redis: proxy.url }));
  const writer = openKit({ ...options, redis: redis.url, timeoutMs: 10_000 });
  return { redis, proxy, reader, writer, stream: `${options.prefix}:v1:notifications:{ann}` };
}

test.for([
  ["keeps its data", DURABLE, ["m1", "m2", "m3"]],
  ["comes back empty", {}, ["m1", "reset", "m2", "m3"]],
])("messages flow again, once each, after a Redis that %s restarts", async ([, config, expected]) => {
  const { redis, reader, writer } = await behindProxy(config);
  const { gets } = await listen(reader, "ann");
  await send(writer, "ann", "m1");
  await gets("m1");
  await redis.restart();
  await send(await connected(writer), "ann", "m2", "m3");
  await gets(...expected);
});

test.for(["cut", "drop"])(
  "what was sent during a network %s arrives after it, without a reset",
  async (fault) => {
    const { proxy, reader, writer } = await behindProxy();
    const { gets } = await listen(reader, "ann");
    await send(writer, "ann", "m1");
    await gets("m1");
    proxy[fault]();
    await send(writer, "ann", "m2", "m3");
    proxy.heal();
    await gets("m1", "m2", "m3");
    await send(writer, "ann", "m4");
    await gets("m1", "m2", "m3", "m4");
  },
);

test("what was sent while only the subscriber was away arrives when it is back", async () => {
  const { redis, reader, writer, stream } = await behindProxy();
  const { gets } = await listen(reader, "ann");
  await sendUnheard(writer, stream, "m1");
  await redis.call("CLIENT", "KILL", "TYPE", "pubsub");
  await gets("m1");
});

test("a read that failed is made again on the next connection", async () => {
  const { proxy, reader, writer, stream } = await behindProxy();
  const { gets } = await listen(reader, "ann");
  await sendUnheard(writer, stream, "m1");
  const lost = proxy.swallowReply();
  await send(writer, "ann", "m2");
  await lost;
  await gets("m1", "m2");
});

test("a failover that lost the tail resets those who saw it, and nobody else", async () => {
  const { redis, reader, writer } = await behindProxy();
  const { gets } = await listen(reader, "ann");
  const [m1] = await send(writer, "ann", "m1");
  // A server that restarts from this snapshot is in the state of a replica that lagged.
  await redis.call("SAVE");
  const [m2] = await send(writer, "ann", "m2");
  await gets("m1", "m2");
  await redis.restart();
  await send(await connected(writer), "ann", "n2");
  await gets("m1", "m2", "reset", "n2");
  await (await listen(writer, "ann", { after: m2 })).gets("reset", "n2");
  await (await listen(writer, "ann", { after: m1 })).gets("n2");
});

test("a publish whose reply was lost is sent once when retried with its key", async () => {
  const { proxy, reader, writer } = await behindProxy();
  const publish = () => reader.notifications.publish("ann", "m1", { idempotencyKey: "k" });
  proxy.swallowReply();
  await expect(publish()).rejects.toMatchObject({ code: "REDIS_NO_REPLY" });
  await connected(reader);
  const { id } = await publish();
  expect((await writer.notifications.history("ann")).items).toMatchObject([{ id, data: "m1" }]);
});

test("every call rejects while Redis is frozen, and a refused subscription leaves nothing behind", async () => {
  const { redis, reader } = await behindProxy();
  const { notifications, followers } = reader;
  redis.freeze();
  const results = await Promise.allSettled([
    notifications.publish("bo", 1),
    listen(reader, "ann"),
    notifications.history("ann"),
    notifications.markRead("ann", "1-1"),
    followers.follow("flour", "ann"),
    followers.list("flour"),
  ]);
  expect(results.map(({ reason }) => reason?.status)).toEqual(Array(6).fill(503));
  redis.thaw();
  await listen(await connected(reader), "cy");
  expect(await redis.call("PUBSUB", "CHANNELS")).toEqual([expect.stringContaining("{cy}")]);
});

test("a full server refuses a message whole, and still serves readers", async () => {
  const { redis, writer } = await behindProxy();
  const [m1, m2] = await send(writer, "ann", "m1", "m2");
  // Redis 8 refuses SUBSCRIBE when it is full, so the channel is already being heard.
  await listen(writer, "ann");
  await redis.call("CONFIG", "SET", "maxmemory", 1);
  await redis.call("SCRIPT", "FLUSH");
  await expect(send(writer, "ann", "m3")).rejects.toMatchObject({ code: "REDIS_FULL" });
  await (await listen(writer, "ann", { after: m1 })).gets("m2");
  expect((await writer.notifications.history("ann")).unread).toBe(2);
  expect(await writer.notifications.markRead("ann", m2)).toEqual({ unread: 0 });
});

test("without channel rights a kept message is stored and found by the next check, and a live-only one is refused", async () => {
  const redis = await startRedis();
  await redis.call("ACL", "SETUSER", "mute", "on", ">secret", "~*", "+@all", "resetchannels");
  const options = { prefix: newPrefix(), timeoutMs: 10_000, notifications: { checkEveryMs: 40 } };
  const mute = openKit({ ...options, redis: redis.url.replace("//", "//mute:secret@") });
  const { gets } = await listen(openKit({ ...options, redis: redis.url }), "ann");
  const [id] = await send(mute, "ann", "m1");
  await gets("m1");
  expect(await mute.notifications.markRead("ann", id)).toEqual({ unread: 0 });
  const publishLive = () =>
    mute.notifications.publish("ann", "typing", { liveOnly: true, idempotencyKey: "k" });
  await expect(publishLive()).rejects.toMatchObject({ code: "REDIS_DENIED" });
  await redis.call("ACL", "SETUSER", "mute", "allchannels");
  await publishLive();
  await gets("m1", "typing");
});

test("closing the toolkit ends its subscriptions, and refuses one that is opening", async () => {
  const kit = openKit();
  let closes = 0;
  await listen(kit, "ann", { onClose: () => closes++ });
  const opening = expect(listen(kit, "bo")).rejects.toMatchObject({ code: "CLOSED" });
  await kit.close();
  await opening;
  expect(closes).toBe(1);
  await expect(listen(kit, "ann")).rejects.toMatchObject({ code: "CLOSED" });
});
