import { expect, test } from "vitest";
import { command, keyOf, keysOf, MINUTE, openKit, rootOf, startApp } from "./support.js";

const indexOf = (kit, userId) => `${rootOf(kit)}user:{${userId}}`;

test("a session ends after its idle time, and then no call makes a key", async () => {
  const kit = openKit();
  const { sessions } = kit;
  const { id } = await sessions.create({ userId: "ann", ttlMs: 50 });
  await expect.poll(() => sessions.exists(id)).toBe(false);
  const calls = [
    sessions.get(id),
    sessions.touch(id),
    sessions.update(id, { data: { a: 1 } }),
    sessions.destroy(id),
  ];
  expect(await Promise.all(calls)).toEqual([null, null, null, false]);
  expect((await sessions.list("ann")).items).toEqual([]);
  expect(await keysOf(kit)).toEqual([]);
});

test("a hash that has lost the store's own field is no session", async () => {
  const { kit, api, signIn } = await startApp();
  const ann = await signIn("ann");
  await command(kit, "HDEL", keyOf(kit, ann.sessionId), "own");
  await ann.get("/v1/session").expect(401);
  await api.get(`/v1/sessions/${ann.sessionId}`).expect(404);
  await api
    .patch(`/v1/sessions/${ann.sessionId}`)
    .send({ data: { a: 1 } })
    .expect(404);
  await api.get("/v1/sessions?userId=ann").expect(200, { items: [], next: null });
  expect(await kit.sessions.exists(ann.sessionId)).toBe(false);
});

test("the cap ends the oldest live session, and counts no dead one", async () => {
  const kit = openKit({ sessions: { maxPerUser: 2 } });
  const login = async () => (await kit.sessions.create({ userId: "ann" })).id;
  const [first, expired] = [await login(), await login()];
  await command(kit, "PEXPIRE", keyOf(kit, expired), 0);
  const third = await login();
  expect(await kit.sessions.touch(first)).toEqual({ userId: "ann" });
  const fourth = await login();
  expect((await kit.sessions.list("ann")).items.map(({ id }) => id)).toEqual([fourth, third]);
  expect(await kit.sessions.exists(first)).toBe(false);
});

test("an index lasts as long as its longest session can, and logins clear out its dead entries", async () => {
  const kit = openKit();
  for (const minutes of [10, 60, 5])
    await kit.sessions.create({ userId: "ann", absoluteTtlMs: minutes * MINUTE });
  expect(await command(kit, "PTTL", indexOf(kit, "ann"))).toSatisfy(
    (ms) => ms > 59 * MINUTE && ms <= 60 * MINUTE,
  );
  for (let n = 0; n < 30; n++) {
    await command(kit, "PEXPIRE", keyOf(kit, (await kit.sessions.create({ userId: "bo" })).id), 0);
  }
  expect(await command(kit, "ZCARD", indexOf(kit, "bo"))).toBe(1);
});

test("hundreds of one user's sessions are all listed and all ended", async () => {
  const { sessions } = openKit();
  const userId = 'a"n\n{n}😀';
  const made = await Promise.all(Array.from({ length: 450 }, () => sessions.create({ userId })));
  const first = await sessions.list(userId, { limit: 300 });
  const rest = await sessions.list(userId, { limit: 300, cursor: first.next });
  expect([...first.items, ...rest.items].map(({ id }) => id).sort()).toEqual(made.map(({ id }) => id).sort());
  expect(await sessions.destroyAll(userId)).toBe(450);
  expect(await Promise.all(made.map(({ id }) => sessions.exists(id)))).not.toContain(true);
});

test("thousands of small fields fit in one write", async () => {
  const { sessions } = openKit();
  const data = Object.fromEntries(Array.from({ length: 8_500 }, (_, n) => [n, 1]));
  const { id } = await sessions.create({ userId: "ann", data });
  expect((await sessions.get(id)).data).toEqual(data);
});

test("bad input is rejected by name", async () => {
  const { sessions } = openKit();
  await expect(sessions.create()).rejects.toThrow(/userId must be/);
  await expect(sessions.create({ userId: "ann", ttlMs: 1.5 })).rejects.toThrow(/ttlMs must be/);
  await expect(sessions.create({ userId: "ann", data: new Map() })).rejects.toThrow(/data must be an object/);
  await expect(sessions.update("id", { data: { a: 1n } })).rejects.toThrow(/cannot be written as JSON/);
  await expect(sessions.destroyAll("")).rejects.toThrow(/userId must be/);
  expect(() => openKit({ sessions: { maxPerUser: 0 } })).toThrow(/maxPerUser must be/);
});
