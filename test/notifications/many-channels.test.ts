import { AsyncLocalStorage } from "node:async_hooks";
import { expect, test } from "vitest";
import { CorralError } from "../../src/index.js";
import { API_KEY, clientFor, startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { gate } from "../support/gate.js";
import { openKit, openKits } from "../support/stores.js";
import { send } from "./listen.js";

const pathFor = (...channels: string[]) =>
  `/v1/streams?${new URLSearchParams(channels.map((name) => ["channel", name]))}`;
const on = (channel: string, data: unknown) => ({ channel, data });
const withdrawn = (channel: string) => ({ channel, type: "withdrawn" });

/** Two instances, and a way to sign in with grants. */
async function startTeam() {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  const member = async (userId: string) => {
    const user = await a.signIn(userId);
    const grant = (channels) => a.api.patch(`/v1/sessions/${user.sessionId}`).send({ channels }).expect(200);
    await grant(["team"]);
    const open = (path, headers = {}) => openStream(b.url + path, { Cookie: user.cookie, ...headers });
    return { ...user, grant, open };
  };
  return { kit: a.kit, api: a.api, member };
}

test("any event's id resumes every channel, in any order, and a gap resets its own channel alone", async () => {
  const { kit, url } = await startApp({ kit: openKit({ notifications: { historyLength: 2 } }) });
  const first = await openStream(url + pathFor("a", "b&c", "a"));
  await expect.poll(() => first.lastId).toBeDefined();
  const start = first.lastId;
  await send(kit, "a", "a1");
  await send(kit, "b&c", "b1");
  await first.gets(on("a", "a1"), on("b&c", "b1"));
  await send(kit, "new", "too early");

  const second = await openStream(url + pathFor("new", "b&c", "a"), { "Last-Event-ID": first.events[0].id });
  await second.gets(on("b&c", "b1"));
  await send(kit, "a", "a2", "a3");
  await second.gets(on("b&c", "b1"), on("a", "a2"), on("a", "a3"));

  const late = await openStream(`${url}${pathFor("a", "b&c")}&lastEventId=${start}`);
  const of = (name) => late.events.map(({ data }) => data).filter(({ channel }) => channel === name);
  await expect
    .poll(() => [of("a"), of("b&c")])
    .toEqual([[{ channel: "a", type: "reset" }, on("a", "a2"), on("a", "a3")], [on("b&c", "b1")]]);
});

test("100 channels replay more than the byte limit to a client that pauses, each in order", async () => {
  const { kit, url, api } = await startApp({
    kit: openKit({ notifications: { maxUnsentBytes: 4 * 2 ** 20 } }),
  });
  const channels = Array.from({ length: 100 }, (_, n) => `room${n}`);
  const first = await openStream(url + pathFor(...channels));
  await expect.poll(() => first.lastId).toBeDefined();
  first.close();
  await Promise.all(channels.map((channel) => send(kit, channel, [1, "x".repeat(150_000)], [2])));
  const stream = await openStream(url + pathFor(...channels), { "Last-Event-ID": first.lastId });
  stream.response.pause();
  for (let step = 0; step < 150; step++) await kit.health();
  stream.response.resume();
  await expect.poll(() => stream.events.length).toBe(200);
  for (const name of channels) {
    expect(
      stream
        .received()
        .filter(({ channel }) => channel === name)
        .map(({ data }) => data[0]),
    ).toEqual([1, 2]);
  }
  await api.get(pathFor(...channels, "one more")).expect(400);
});

test("a grant lets a user read and mark a channel, and nothing more", async () => {
  const { kit, api, member } = await startTeam();
  const [ann, bo] = [await member("ann"), await member("bo")];
  const [id] = await send(kit, "team", "m1");
  const feed = "/v1/notifications/team";
  await ann.put(`${feed}/read`).send({ id }).expect(200, { unread: 0 });
  expect((await bo.get(feed).expect(200)).body).toMatchObject({ items: [{ read: false }], unread: 1 });
  expect((await api.get(`${feed}?userId=ann`).expect(200)).body).toMatchObject({
    items: [{ read: true }],
    unread: 0,
  });
  await ann.put(`${feed}/read`).send({ id, userId: "bo" }).expect(403);
  await ann.get(`${feed}?userId=bo`).expect(403);
  await ann.delete(feed).expect(403);
  await ann.delete(`${feed}/messages/${id}`).expect(403);
  await ann.get(pathFor("ann", "bo")).expect(403);
  await ann
    .patch("/v1/session")
    .send({ channels: ["bo"] })
    .expect(400);
});

test("nothing sent after a channel was withdrawn arrives, and the stream goes on and resumes without it", async () => {
  const { kit, member } = await startTeam();
  const ann = await member("ann");
  const [both, single] = [
    await ann.open(pathFor("ann", "team")),
    await ann.open("/v1/notifications/team/stream"),
  ];
  await send(kit, "team", "t1");
  await Promise.all([both.gets(on("team", "t1")), single.gets("t1")]);
  await ann.grant([]);
  await send(kit, "team", "t2");
  await send(kit, "ann", "m1");
  await Promise.all([both.gets(on("team", "t1"), withdrawn("team"), on("ann", "m1")), single.ended]);
  expect(single.received()).toEqual(["t1", { type: "withdrawn" }]);

  await send(kit, "ann", "m2");
  const resumed = await ann.open(pathFor("ann", "team"), { "Last-Event-ID": both.events[2].id });
  await resumed.gets(withdrawn("team"), on("ann", "m2"));
  await ann.get(pathFor("team")).set("Last-Event-ID", both.lastId).expect(403);
});

test("an event that comes during a check of access waits for a later check", async () => {
  const check = gate();
  let answer = () => ({ userId: "ann", channels: ["team"] });
  const { kit, url } = await startApp({ authenticate: () => answer() });
  const stream = await openStream(url + pathFor("ann", "team"), { Cookie: "own=login" });
  const witness = await openStream(url + pathFor("team"));
  answer = check.wait;
  await send(kit, "ann", "m1");
  await check.entered;
  answer = () => ({ userId: "ann" });
  await send(kit, "team", "secret");
  await witness.gets(on("team", "secret"));
  check.open({ userId: "ann", channels: ["team"] });
  await stream.gets(on("ann", "m1"), withdrawn("team"));

  answer = () => Promise.reject(new Error("the token has expired"));
  await send(kit, "ann", "m2");
  await stream.ended;
  expect(stream.events).toHaveLength(2);
});

test("events wait while Redis cannot answer the check of access, and a withdrawn channel's never arrive", async () => {
  const check = gate();
  let answer = () => ({ userId: "ann", channels: ["team"] });
  const { kit, url } = await startApp({ authenticate: () => answer() });
  const stream = await openStream(url + pathFor("ann", "team"), { Cookie: "own=login" });
  answer = () => check.wait().then(() => Promise.reject(new CorralError("REDIS_NO_REPLY", "silent.")));
  await send(kit, "team", "secret");
  await check.entered;
  answer = () => ({ userId: "ann" });
  check.open();
  await send(kit, "ann", "m1");
  await stream.gets(withdrawn("team"), on("ann", "m1"));
});

test("with inbox, a user's other tabs hear of their own reads, and of deletions", async () => {
  const { kit, member } = await startTeam();
  const [ann, bo] = [await member("ann"), await member("bo")];
  const tab = await ann.open(`${pathFor("ann", "team")}&inbox=true`);
  const single = await ann.open("/v1/notifications/ann/stream?inbox=true");
  const plain = await ann.open("/v1/notifications/ann/stream");
  const [t1] = await send(kit, "team", "t1");
  await bo.put("/v1/notifications/team/read").send({ id: t1 }).expect(200);
  await ann.put("/v1/notifications/team/read").send({ id: t1 }).expect(200);
  await tab.gets(
    { ...on("team", "t1"), id: t1, createdAt: expect.stringMatching(/^20.*Z$/) },
    { channel: "team", type: "read", id: t1, unread: 0 },
  );
  expect(tab.events[1]).toMatchObject({ event: "read", id: undefined });

  const [m1] = await send(kit, "ann", "m1", "m2");
  await ann.delete(`/v1/notifications/ann/messages/${m1}`).expect(204);
  await ann.delete("/v1/notifications/ann").expect(204);
  await single.gets("m1", "m2", { type: "deleted", id: m1 }, "reset");
  await send(kit, "ann", "m3");
  await plain.gets("m1", "m2", "reset", "m3");
});

test("a key reaches only the channels of its scope, and a malformed id is named", async () => {
  const { url, api } = await startApp({ apiKeys: [API_KEY, "rooms:notifications:read:room*"] });
  await openStream(url + pathFor("room1", "room2"), { Authorization: "Bearer rooms" });
  await clientFor(url, { Authorization: "Bearer rooms" }).get(pathFor("room1", "ann")).expect(403);
  const { body } = await api.get(pathFor("a")).set("Last-Event-ID", "1767225600000-42").expect(400);
  expect(body.errors).toMatchObject([{ field: "Last-Event-ID" }]);
});

test("a long number keeps its digits in the feed, live and in a replay", async () => {
  const { kit, url, api } = await startApp();
  const [before] = await send(kit, "ann", 0);
  const texts = [];
  const record = async (path) => {
    const index = texts.push("") - 1;
    const { body } = await fetch(url + path, { headers: { Authorization: `Bearer ${API_KEY}` } });
    const append = (text) => void texts.splice(index, 1, texts[index] + text);
    body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: append }))
      .catch(() => undefined);
  };
  await record(pathFor("ann"));
  const json = '{"id":1234567890123456789}';
  await api.post("/v1/notifications/ann").type("json").send(`{"data":${json}}`).expect(201);
  await record(`/v1/notifications/ann/stream?lastEventId=${before}`);
  await record("/v1/notifications/ann");
  await expect.poll(() => texts).toEqual(Array(3).fill(expect.stringContaining(json)));
});

test("each stream's periodic check of access runs in its own request's context", async () => {
  const requests = new AsyncLocalStorage();
  const seen = [];
  const authenticate = (req) => {
    seen.push([req.headers.cookie, requests.getStore()]);
    return { userId: "ann" };
  };
  const { url, server } = await startApp({ authenticate });
  const [app] = server.listeners("request");
  server
    .removeAllListeners("request")
    .on("request", (req, res) => requests.run(req.headers.cookie, app, req, res));
  for (const Cookie of ["tab=1", "tab=2"]) await openStream(url + pathFor("ann"), { Cookie });
  await expect.poll(() => seen.length).toBeGreaterThanOrEqual(4);
  for (const [cookie, context] of seen) expect(context).toBe(cookie);
});
