import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { hasBrowser, openPage } from "../support/browser.js";
import { openStream } from "../support/event-stream.js";
import { startProxy } from "../support/fault-proxy.js";
import { newPrefix, openKit, openKits, startRedis } from "../support/stores.js";
import { send } from "./listen.js";

const STREAM = "/v1/notifications/ann/stream";

test("a user reads and marks their own channel alone, and sends to none", async () => {
  const { kit, signIn } = await startApp();
  const ann = await signIn("ann");
  const [id] = await send(kit, "ann", "m1");
  const { body } = await ann.get("/v1/notifications/ann").expect(200);
  expect(body).toMatchObject({ items: [{ id, data: "m1" }], next: null, unread: 1 });
  await ann.put("/v1/notifications/ann/read").send({ id }).expect(200, { unread: 0 });
  await ann.post("/v1/notifications/ann").send({ data: 1 }).expect(403);
  await ann.get("/v1/notifications/bo").expect(403);
  await ann.get("/v1/notifications/bo/stream").expect(403);
  await ann.put("/v1/notifications/bo/read").send({ id }).expect(403);
});

test("nothing sent after a logout on another instance reaches that session's stream", async () => {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  const [laptop, phone] = [await a.signIn("ann"), await a.signIn("ann")];
  const [ended, staying] = await Promise.all(
    [laptop, phone].map(({ cookie }) => openStream(b.url + STREAM, { Cookie: cookie })),
  );
  await send(a.kit, "ann", "m1");
  await ended.gets("m1");
  await laptop.delete("/v1/session").expect(204);
  await send(a.kit, "ann", "m2");
  await Promise.all([ended.ended, staying.gets("m1", "m2")]);
  expect(ended.received()).toEqual(["m1"]);
});

test("a silent stream ends with its session too", async () => {
  const { url, signIn } = await startApp();
  const ann = await signIn("ann");
  const stream = await openStream(url + STREAM, { Cookie: ann.cookie });
  await ann.delete("/v1/session").expect(204);
  await stream.ended;
  expect(stream.response.complete).toBe(true);
});

test("a Redis outage is not a logout", async () => {
  const redis = await startRedis();
  const proxy = await startProxy(redis.url);
  const options = { prefix: newPrefix(), timeoutMs: 10_000 };
  const { kit, url, signIn } = await startApp({ kit: openKit({ ...options, redis: proxy.url }) });
  const stream = await openStream(url + STREAM, { Cookie: (await signIn("ann")).cookie });
  const { sessions } = kit;

  let failedChecks = 0;
  for (const name of ["get", "peek"]) {
    const check = sessions[name].bind(sessions);
    sessions[name] = (id) => check(id).finally(() => kit.connections.state.isUp || failedChecks++);
  }
  proxy.cut();
  await expect.poll(() => failedChecks).toBeGreaterThan(0);
  await send(openKit({ ...options, redis: redis.url }), "ann", "m1");
  proxy.heal();
  await stream.gets("m1");
});

test("a user's open streams are bounded, and closing one frees its place", async () => {
  const { url, signIn } = await startApp({ kit: openKit({ notifications: { maxStreamsPerUser: 2 } }) });
  const [ann, bo] = [await signIn("ann"), await signIn("bo")];
  const open = () => openStream(url + STREAM, { Cookie: ann.cookie });
  const [first] = await Promise.all([open(), open()]);
  await ann.get(STREAM).expect(429).expect("Retry-After", "5");
  await openStream(`${url}/v1/notifications/bo/stream`, { Cookie: bo.cookie });
  first.close();
  await expect.poll(async () => (await open()).response.statusCode).toBe(200);
});

test.skipIf(!hasBrowser)(
  "a browser's EventSource hears its own channel alone, resumes, and stops at logout",
  async () => {
    const { kit, url, server, signIn } = await startApp();
    const ann = await signIn("ann");
    const page = await openPage();
    const [name, value] = ann.cookie.split("=");
    await page.context().addCookies([{ name, value, url, httpOnly: true }]);
    await page.goto(`${url}/healthz`);
    await page.evaluate(() => {
      window.seen = { ann: [], bo: [] };
      for (const [channel, log] of Object.entries(window.seen)) {
        const source = new EventSource(`/v1/notifications/${channel}/stream`);
        source.onopen = () => log.push("open");
        source.onmessage = ({ data }) => log.push(JSON.parse(data));
        source.onerror = () => source.readyState === EventSource.CLOSED && log.push("closed");
      }
    });
    const sees = (...log) => expect.poll(() => page.evaluate("seen")).toEqual({ ann: log, bo: ["closed"] });
    await sees("open");
    server.closeAllConnections();
    await send(kit, "ann", "while away");
    await sees("open", "open", "while away");
    await ann.delete("/v1/session").expect(204);
    await send(kit, "ann", "too late");
    await sees("open", "open", "while away", "closed");
  },
);
