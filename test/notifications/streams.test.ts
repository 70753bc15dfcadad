import { once } from "node:events";
import compression from "compression";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { createApp } from "../../routes/index.js";
import { API_KEY, SESSION_SECRET, startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { openKit } from "../support/stores.js";
import { repliesOf, send } from "./listen.js";

const STREAM = "/v1/notifications/ann/stream";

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
