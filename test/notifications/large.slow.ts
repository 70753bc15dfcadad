import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { startProxy } from "../support/fault-proxy.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { listen, send } from "./listen.js";

const MEGABYTE = "x".repeat(1_000_000);

test("two messages of 1 MB and five small ones all cross a link of 1 MB/s, live and in a replay", async () => {
  const redis = await startRedis();
  const proxy = await startProxy(redis.url);
  const prefix = newPrefix();
  const [reader, writer] = [proxy.url, redis.url].map((url) => openKit({ prefix, redis: url }));
  const live = await listen(reader, "ann");
  const after = live.subscription.lastId;
  proxy.throttle(1_000_000, 50);
  const messages = [`1${MEGABYTE}`, `2${MEGABYTE}`, "3", "4", "5", "6", "7"];
  const arrives = ({ got }) =>
    expect.poll(() => got.map((data) => data.slice(0, 1)).join(""), { timeout: 20_000 }).toBe("1234567");
  await send(writer, "ann", ...messages);
  await arrives(live);
  await arrives(await listen(reader, "ann", { after }));
});

test("32 channels resume 8 MB each, and no script returns much more than one message", async () => {
  const redis = await startRedis();
  const kit = openKit({ redis: redis.url, timeoutMs: 10_000 });
  const channels = Array.from({ length: 32 }, (_, n) => `room${n}`);
  const starts = [];
  for (const channel of channels) starts.push((await send(kit, channel, "", ...Array(8).fill(MEGABYTE)))[0]);
  await redis.call("CONFIG", "RESETSTAT");
  let received = 0;
  await Promise.all(
    channels.map((name, n) => kit.notifications.subscribe(name, () => received++, { after: starts[n] })),
  );
  await expect.poll(() => received, { timeout: 60_000 }).toBe(256);
  const stats = await redis.call("INFO", "commandstats");
  const callsOf = (command) => Number(new RegExp(`cmdstat_${command}:calls=(\\d+)`).exec(stats)[1]);
  expect(callsOf("xrange")).toBe(256);
  expect(callsOf("evalsha") + callsOf("eval")).toBeGreaterThan(256);
});

test("200 parallel reads of 1,000 messages fail none of another user's calls", async () => {
  const redis = await startRedis();
  const { kit, signIn } = await startApp({ kit: openKit({ redis: redis.url }) });
  const [ann, bo] = [await signIn("ann"), await signIn("bo")];
  await Promise.all(
    Array.from({ length: 1_000 }, (_, n) => kit.notifications.publish("ann", { n, text: "Shipped" })),
  );
  const flood = Array.from({ length: 200 }, () => ann.get("/v1/notifications/ann?limit=1000").expect(200));
  const done = Promise.all(flood);
  for (let n = 0; n < 46; n++) await bo.get("/v1/session").expect(200);
  for (const { body } of await done) expect(body.items).toHaveLength(1_000);
});
