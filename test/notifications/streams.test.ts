import { once } from "node:events";
import compression from "compression";
import express from "express";
import { expect, onTestFinished, test, vi } from "vitest";
import { createApp } from "../../routes/index.js";
import { API_KEY, SESSION_SECRET, startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { openKit, startRedis } from "../support/stores.js";
import { send } from "./listen.js";

const STREAM = "/v1/notifications/ann/stream";

/** The server's side of each stream, in the order they were opened. */
function repliesOf(server) {
  const replies = [];
  server.on("request", (_req, res) => replies.push(res));
  return replies;
}

test("a silent stream gets heartbeats", async () => {
  const { url } = await startApp({ kit: openKit({ notifications: { heartbeatMs: 40 } }) });
  const stream = await openStream(url + STREAM);
  await expect.poll(() => stream.heartbeats).toBeGreaterThan(1);
  expect(stream.events).toEqual([]);
});

test("events pass at once through compression middleware, and ask proxies not to buffer", async () => {
  const kit = openKit();
  const corral = createApp({ kit, apiKeys: API_KEY, sessionSecret: SESSION_SECRET });
  const server = express()
    .use(compression({ threshold: 0 }))
    .use("/corral", corral)
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const stream = await openStream(`http://127.0.0.1:${server.address().port}/corral${STREAM}`, {
    "Accept-Encoding": "gzip, br",
  });
  await send(kit, "ann", "m1");
  await stream.gets("m1");
  expect(stream.response.headers["x-accel-buffering"]).toBe("no");
});

test("of 100 MB, a client that reads gets all, and one that does not is cut off at the limit", async () => {
  const { kit, url, server } = await startApp({ kit: openKit({ notifications: { historyLength: 20 } }) });
  const replies = repliesOf(server);
  (await openStream(url + STREAM)).response.pause();
  const reading = await openStream(url + STREAM);
  const padding = "x".repeat(100_000);
  let mostUnsent = 0;
  for (let n = 0; n < 1_000; n++) {
    await send(kit, "ann", [n, padding]);
    while (reading.events.length === 0) await once(reading.response, "data");
    expect(reading.events.pop().data[0]).toBe(n);
    if (!replies[0].destroyed) mostUnsent = Math.max(mostUnsent, replies[0].writableLength);
  }
  expect(replies.map(({ destroyed }) => destroyed)).toEqual([true, false]);
  expect(mostUnsent).toBeLessThanOrEqual(kit.notifications.settings.maxUnsentBytes);
});

test("a replay larger than the byte limit waits for its client", async () => {
  const { kit, url, server } = await startApp({
    kit: openKit({ notifications: { maxUnsentBytes: 4 * 2 ** 20 } }),
  });
  const replies = repliesOf(server);
  const padding = "x".repeat(200_000);
  const [first] = await send(kit, "ann", ...Array.from({ length: 101 }, (_, n) => [n, padding]));
  const stream = await openStream(url + STREAM, { "Last-Event-ID": first });
  stream.response.pause();
  // Each of these round trips would let a replay that does not wait take a step.
  for (let step = 0; step < 150; step++) await kit.health();
  expect(replies[0].destroyed).toBe(false);
  stream.response.resume();
  await expect.poll(() => stream.events.map(({ data }) => data[0] - 1)).toEqual([...Array(100).keys()]);
});

test("stopping ends every stream, a stalled one too, so that the server closes", async () => {
  const { kit, url, server, stopping } = await startApp();
  server.keepAliveTimeout = 3_600_000;
  const replies = repliesOf(server);
  (await openStream(url + STREAM)).response.pause();
  while (replies[0].writableLength < 500_000) await send(kit, "ann", "x".repeat(200_000));
  const idle = await openStream(url + STREAM, { Connection: "keep-alive" });
  const closed = once(server.close(), "close");
  stopping.abort();
  await Promise.all([closed, idle.ended]);
  expect(idle.response.complete).toBe(true);
});

test("closing the toolkit ends its streams", async () => {
  const { kit, url } = await startApp();
  const stream = await openStream(url + STREAM);
  await kit.close();
  await stream.ended;
  expect(stream.response.complete).toBe(true);
});

test("HEAD answers at once", async () => {
  const { url } = await startApp();
  const reply = await fetch(url + STREAM, {
    method: "HEAD",
    headers: { Authorization: `Bearer ${API_KEY}` },
  });
  expect(reply.headers.get("content-type")).toBe("text/event-stream");
});

test("5,000 streams share one subscriber and one encoding of a message, and leave nothing behind", {
  timeout: 180_000,
}, async () => {
  const redis = await startRedis();
  const { kit, url, server } = await startApp({ kit: openKit({ redis: redis.url, timeoutMs: 10_000 }) });
  const streams = [];
  for (let wave = 0; wave < 10; wave++) {
    const channels = Array.from({ length: 500 }, (_, n) => (n % 2 ? "all" : `user${wave}-${n}`));
    streams.push(
      ...(await Promise.all(channels.map((name) => openStream(`${url}/v1/notifications/${name}/stream`)))),
    );
  }
  expect(await redis.call("INFO", "clients")).toContain("connected_clients:3\r");

  const stringify = vi.spyOn(JSON, "stringify");
  onTestFinished(() => stringify.mockRestore());
  await Promise.all([send(kit, "all", "to all"), send(kit, "user9-498", "to one")]);
  const count = (data) => streams.filter(({ received }) => received().join() === data).length;
  await expect.poll(() => [count("to all"), count("to one")]).toEqual([2_500, 1]);
  // Only to publish it: streams pass its text on.
  expect(stringify.mock.calls.filter(([value]) => value === "to all")).toHaveLength(1);

  server.closeAllConnections();
  await expect.poll(() => redis.call("PUBSUB", "CHANNELS")).toEqual([]);
});
