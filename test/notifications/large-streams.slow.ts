import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { openKit, startRedis } from "../support/stores.js";
import { repliesOf, send } from "./listen.js";

const STREAM = "/v1/notifications/ann/stream";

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
