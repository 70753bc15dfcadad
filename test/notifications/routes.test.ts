import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { openKit, openKits, startRedis } from "../support/stores.js";
import { send } from "./listen.js";

const FEED = "/v1/notifications/user123";
const STREAM = `${FEED}/stream`;

test("a message reaches a stream on another instance, which starts now", async () => {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  await a.api.post(FEED).send({ data: "before" }).expect(201);
  const stream = await openStream(b.url + STREAM);
  const data = { type: "alert", text: "two\n\ndata: lines" };
  const { body } = await a.api.post(FEED).send({ data }).expect(201);
  await a.api.post(FEED).send({ data: null, liveOnly: true }).expect(201, { id: null });
  await stream.gets(data, null);
  expect(stream.events.map(({ id }) => id)).toEqual([body.id, undefined]);
  expect(stream.response.headers["content-type"]).toBe("text/event-stream");
});

test("a stream resumes after the header's id, or else the query's, and tells of a gap", async () => {
  const { kit, url } = await startApp({ kit: openKit({ notifications: { historyLength: 2 } }) });
  const [m1, m2, m3] = await send(kit, "user123", "m1", "m2", "m3", "m4");
  await (await openStream(`${url}${STREAM}?lastEventId=${m2}`)).gets("m3", "m4");
  await (await openStream(`${url}${STREAM}?lastEventId=${m1}`, { "Last-Event-ID": m3 })).gets("m4");
  const late = await openStream(url + STREAM, { "Last-Event-ID": m1 });
  await late.gets("reset", "m3", "m4");
  expect(late.events[0]).toEqual({ event: "reset", id: m2, data: { type: "reset" } });
});

test("a stream that drops before its first message still has an id to resume from", async () => {
  const { kit, url } = await startApp();
  const first = await openStream(url + STREAM);
  await expect.poll(() => first.lastId).toBeDefined();
  first.close();
  await send(kit, "user123", "m1");
  await (await openStream(url + STREAM, { "Last-Event-ID": first.lastId })).gets("m1");
});

test("the feed has an unread count and a read mark, and a repeated key sends once", async () => {
  const { api } = await startApp();
  const post = (data) => api.post(FEED).set("Idempotency-Key", "k").send({ data });
  const first = (await post(1).expect(201)).body;
  await post(1).expect(201, first);
  await post(2).expect(422);
  const second = (await api.post(FEED).send({ data: 2 }).expect(201)).body;
  await api.put(`${FEED}/read`).send(first).expect(200, { unread: 1 });
  const { body } = await api.get(`${FEED}?limit=1`).expect(200);
  expect(body).toMatchObject({ items: [{ ...second, data: 2 }], unread: 1 });
  const rest = await api.get(`${FEED}?cursor=${body.next}`).expect(200);
  expect(rest.body).toMatchObject({ items: [{ ...first, data: 1, read: true }], next: null, unread: 1 });
});

test("a malformed request names its field", async () => {
  const { api } = await startApp();
  const calls = {
    data: api.post(FEED).send({}),
    id: api.put(`${FEED}/read`).send({ id: "newest" }),
    cursor: api.get(`${FEED}?cursor=x`),
    lastEventId: api.get(`${STREAM}?lastEventId=99999999999999999999-0`),
    "Last-Event-ID": api.get(STREAM).set("Last-Event-ID", "$"),
  };
  for (const [field, call] of Object.entries(calls))
    expect((await call.expect(400)).body.errors).toMatchObject([{ field }]);
});

test("a stream is refused with 503 while Redis is away", async () => {
  const redis = await startRedis();
  const { api } = await startApp({ kit: openKit({ redis: redis.url }) });
  await redis.kill();
  await api.get(STREAM).expect(503).expect("Retry-After", "1");
});
