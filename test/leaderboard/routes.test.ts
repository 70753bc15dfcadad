import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { openKits } from "../support/stores.js";

const BOARD = "/v1/leaderboards/season";
const DEFAULTS = { order: "desc", mode: "set", period: "all", timeZone: "UTC", keepPeriods: 12 };
const members = ({ body }) => body.items.map(({ member }) => member);

async function startSeason(definition = {}) {
  const app = await startApp();
  await app.api.put(BOARD).send(definition).expect(201);
  const items = [
    { member: "alice", score: 9500 },
    { member: "bob", score: 8200, data: { country: "TR" } },
    { member: "charlie", score: 7100 },
  ];
  await app.api.post(`${BOARD}/scores/batch`).send({ items }).expect(200);
  return app;
}

test("alice, bob and charlie are the top three, bob is second, and 500 more puts charlie at 7600", async () => {
  const { api } = await startSeason();
  const top = await api.get(`${BOARD}/entries?limit=3`).expect(200);
  expect(members(top)).toEqual(["alice", "bob", "charlie"]);
  expect(top.body).toMatchObject({ total: 3, next: null });
  const bob = { member: "bob", score: 8200, rank: 2, position: 2, data: { country: "TR" } };
  await api.get(`${BOARD}/entries/bob`).expect(200, { ...bob, percentile: 200 / 3 });
  await api
    .post(`${BOARD}/scores`)
    .send({ member: "charlie", score: 500, mode: "add" })
    .expect(200, { member: "charlie", score: 7600, rank: 3, position: 3, data: null });
});

test("a board is 404 until it is defined, and again once it is deleted", async () => {
  const { api } = await startApp();
  const expectMissing = async () => {
    for (const path of ["", "/entries", "/entries/ann", "/entries/ann/around"]) {
      await api.get(BOARD + path).expect(404);
    }
    await api.post(`${BOARD}/scores`).send({ member: "ann", score: 1 }).expect(404);
    await api.post(`${BOARD}/scores/batch`).send({ items: [] }).expect(404);
    await api.delete(`${BOARD}/entries/ann`).expect(204);
    await api.get("/v1/leaderboards").expect(200, { items: [], next: null });
  };
  await expectMissing();
  const board = { name: "season", ...DEFAULTS };
  await api.put(BOARD).expect(201, board);
  await api.get(BOARD).expect(200, board);
  await api.get("/v1/leaderboards").expect(200, { items: [board], next: null });
  await api.get(`${BOARD}/entries`).expect(200, { items: [], next: null, total: 0 });
  await api.post(`${BOARD}/scores/batch`).send({ items: [] }).expect(200, { items: [] });
  await api.delete(BOARD).expect(204);
  await api.delete(BOARD).expect(204);
  await expectMissing();
});

test("a board that the library submits to is served, also after it was deleted", async () => {
  const [kit, shop] = openKits(2);
  const { api } = await startApp({ kit });
  for (const idempotencyKey of ["order-1", "order-2"]) {
    await shop.leaderboard("season", { mode: "add" }).submit("flour", 3, { idempotencyKey });
    expect((await api.get(`${BOARD}/entries`).expect(200)).body.items).toMatchObject([{ score: 3 }]);
    expect((await api.get("/v1/leaderboards")).body.items).toMatchObject([{ name: "season", mode: "add" }]);
    await api.delete(BOARD).expect(204);
  }
});

test("a used board takes a new mode, but a new order or period is 409", async () => {
  const { api } = await startSeason();
  await api.put(BOARD).send({ order: "asc" }).expect(409);
  await api.put(BOARD).send({ period: "day" }).expect(409);
  await api.put(BOARD).send({ mode: "add" }).expect(200);
  const { body } = await api.post(`${BOARD}/scores`).send({ member: "bob", score: 1 }).expect(200);
  expect(body.score).toBe(8201);
});

test("entries can be paged, skipped, picked by member, seen among neighbours and removed", async () => {
  const { api } = await startSeason();
  const first = await api.get(`${BOARD}/entries?limit=2`).expect(200);
  expect(members(await api.get(`${BOARD}/entries?cursor=${first.body.next}`))).toEqual(["charlie"]);
  expect(members(await api.get(`${BOARD}/entries?offset=1`))).toEqual(["bob", "charlie"]);
  expect(members(await api.get(`${BOARD}/entries?member=bob`))).toEqual(["bob"]);
  const friends = await api.get(`${BOARD}/entries?member=charlie&member=nobody&member=alice&member=alice`);
  expect(friends.body).toMatchObject({ items: [{ rank: 1 }, { rank: 3 }], total: 3 });
  expect(members(await api.get(`${BOARD}/entries/alice/around?radius=1`))).toEqual(["alice", "bob"]);
  await api.delete(`${BOARD}/entries/bob`).expect(204);
  await api.get(`${BOARD}/entries/bob`).expect(404);
  await api.get(`${BOARD}/entries/bob/around`).expect(404);
  expect(members(await api.get(`${BOARD}/entries/alice/around`))).toEqual(["alice", "charlie"]);
});

test("at picks the period on every read", async () => {
  const { api } = await startSeason({ period: "month" });
  await api.get(`${BOARD}/entries?at=2020-01-01`).expect(200, {
    items: [],
    next: null,
    total: 0,
    period: "2020-01-01",
    startsAt: "2020-01-01T00:00:00.000Z",
    endsAt: "2020-02-01T00:00:00.000Z",
  });
  await api.get(`${BOARD}/entries/bob?at=2020-01-01T10:00:00%2B03:00`).expect(404);
  await api.get(`${BOARD}/entries/bob/around?at=2020-01-01`).expect(404);
  await api.delete(`${BOARD}/entries/bob?at=2020-01-01`).expect(204);
  await api.get(`${BOARD}/entries/bob?at=${new Date().toISOString()}`).expect(200);
});

test("a repeated Idempotency-Key gets the first reply, and with another body is 422", async () => {
  const { api } = await startSeason({ mode: "add" });
  const post = (path, key, body) =>
    api
      .post(BOARD + path)
      .set("Idempotency-Key", key)
      .send(body);
  const first = await post("/scores", "k1", { member: "di", score: 1, data: { a: 1, b: [] } }).expect(200);
  await post("/scores", '"k1"', { data: { b: [], a: 1 }, score: 1, member: "di" }).expect(200, first.body);
  await post("/scores", "k1", { member: "di", score: 2 }).expect(422);
  const items = [{ member: "di", score: 10 }];
  const batch = await post("/scores/batch", "k2", { items }).expect(200);
  await post("/scores/batch", "k2", { items }).expect(200, batch.body);
  expect((await api.get(`${BOARD}/entries/di`)).body.score).toBe(11);
});

test("bad input is refused, and changes nothing", async () => {
  const { api } = await startSeason();
  const before = await api.get(`${BOARD}/entries`);
  const submit = (body) => api.post(`${BOARD}/scores`).type("json").send(body);
  await submit('{"member": "bob", "score": 9007199254740993}').expect(422);
  await submit({ member: "bob", score: "1" }).expect(400);
  await submit({ member: "", score: 1 }).expect(400);
  await submit({ member: "bob", score: 1, data: "x".repeat(20_000) }).expect(413);
  const items = [
    { member: "bob", score: 1 },
    { member: "alice", score: Number.MAX_SAFE_INTEGER, mode: "add" },
  ];
  const refused = await api.post(`${BOARD}/scores/batch`).send({ items }).expect(422);
  expect(refused.body.detail).toContain("items.1.score");
  await api.put(BOARD).send({ timeZone: "Mars/Olympus" }).expect(400);
  for (const query of ["at=2026-02-30", "at=2026-01-01T10:00", "at=today", "cursor=abc", "limit=1001"]) {
    await api.get(`${BOARD}/entries?${query}`).expect(400);
  }
  await api.get(`${BOARD}/entries`).expect(200, before.body);
});
