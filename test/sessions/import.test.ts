import { RedisStore } from "connect-redis";
import { expect, test } from "vitest";
import { write } from "../../src/sessions/write-scripts.js";
import { newPrefix } from "../support/stores.js";
import {
  command,
  cookieFor,
  holdBefore,
  keyOf,
  MINUTE,
  msLeft,
  openClient,
  openKit,
  openKits,
  openStore,
  startSite,
} from "./support.js";

function setUp(options = {}) {
  const prefix = `${newPrefix()}[x]:`;
  const client = openClient();
  const stock = new RedisStore({ client, prefix, ...options });
  return { prefix, client, stock, store: openStore({ prefix, ...options }), kit: openKit() };
}

test("switching logs nobody out, and each session keeps the time it had left", async () => {
  const { prefix, client, stock, store, kit } = setUp({ userIdField: "passport.user" });
  const cookie = await (await startSite(stock)).login({ passport: { user: 7 }, cart: [] });
  await Promise.all(
    Array.from({ length: 600 }, (_, n) => stock.set(`s${n}`, { cookie: cookieFor(60 * MINUTE), n })),
  );
  await stock.set("large", { cookie: cookieFor(MINUTE), text: "x".repeat(100_000) });
  await client.pexpire(`${prefix}s1`, 5 * MINUTE);
  await client.persist(`${prefix}s2`);
  await client.set(`${prefix}junk`, "not json");
  await client.set(`${prefix}count`, "12");
  await client.hset(`${prefix}hash`, "a", 1);

  const options = { prefix, userIdField: "passport.user" };
  const counts = { imported: 602, withUser: 1, skipped: 0, invalid: 2 };
  expect(await kit.sessions.importFromConnectRedis({ ...options, dryRun: true })).toEqual(counts);
  expect(await store.length()).toBe(0);
  expect(await kit.sessions.importFromConnectRedis(options)).toEqual(counts);

  expect(await (await startSite(store)).read(cookie)).toEqual({ passport: { user: 7 }, cart: [] });
  expect(await store.get("s1")).toEqual(await stock.get("s1"));
  expect(await msLeft(store, store.sessions.idOf("s1"))).toSatisfy(
    (ms) => ms > 4 * MINUTE && ms <= 5 * MINUTE,
  );
  expect(await msLeft(store, store.sessions.idOf("s2"))).toBe(-1);
  await store.set("large", Object.assign(await store.get("large"), { text: "x".repeat(90_000) }));
  expect(await store.sessions.destroyAll("7")).toBe(1);
});

test("a second run brings only what is new: it undoes no logout and no change", async () => {
  const { prefix, stock, store, kit } = setUp();
  const session = (userId) => ({ cookie: cookieFor(MINUTE), userId });
  for (const name of ["ann", "bo", "cy", "di"]) await stock.set(name, session(name));
  await store.set("di", { ...session("di"), newer: true });
  expect(await kit.sessions.importFromConnectRedis({ prefix })).toMatchObject({ imported: 3, skipped: 1 });
  await store.destroy("ann");
  await store.sessions.destroyAll("bo");
  await store.set("cy", Object.assign(await store.get("cy"), { newer: true }));
  expect(await store.get("di")).toMatchObject({ newer: true });
  await store.destroy("di");
  await stock.set("ed", session("ed"));

  expect(await kit.sessions.importFromConnectRedis({ prefix })).toMatchObject({
    imported: 1,
    skipped: 4,
    invalid: 0,
  });
  expect((await store.ids()).sort()).toEqual(["cy", "ed"]);
  expect(await store.get("cy")).toMatchObject({ newer: true });
});

test("a slow import does not undo the logout that followed a fast one", async () => {
  const { prefix, stock, store } = setUp();
  const [slow, fast] = openKits(2);
  await stock.set("sid", { cookie: cookieFor(MINUTE) });
  const held = holdBefore(slow, write);
  const importing = slow.sessions.importFromConnectRedis({ prefix });
  await held.entered;
  await fast.sessions.importFromConnectRedis({ prefix });
  await store.destroy("sid");
  held.open();
  expect(await importing).toMatchObject({ imported: 0, skipped: 1 });
  expect(await store.get("sid")).toBeNull();
});

test("targetPrefix brings the sessions into a toolkit", async () => {
  const { prefix, stock } = setUp();
  const targetPrefix = newPrefix();
  const { sessions } = openKit({ prefix: targetPrefix });
  await stock.set("sid", { cookie: cookieFor(MINUTE), userId: "ann", role: "dealer" });
  await sessions.importFromConnectRedis({ prefix, targetPrefix });
  expect((await sessions.list("ann")).items).toMatchObject([{ userId: "ann", data: { role: "dealer" } }]);
});

test("sessions of a custom serializer come over with it", async () => {
  const serializer = {
    stringify: (session) => btoa(JSON.stringify(session)),
    parse: (text) => JSON.parse(atob(text)),
  };
  const { prefix, stock, store, kit } = setUp({ serializer });
  await stock.set("sid", { cookie: cookieFor(MINUTE), userId: "ann" });
  await kit.sessions.importFromConnectRedis({ prefix, serializer });
  expect(await store.get("sid")).toEqual(await stock.get("sid"));
});

test("a second run with the right userIdField gives the sessions their user, and changes nothing else", async () => {
  const { prefix, client, stock, store, kit } = setUp({ userIdField: "passport.user" });
  await stock.set("sid", { cookie: cookieFor(60 * MINUTE), passport: { user: "ann" } });
  await client.pexpire(`${prefix}sid`, 5 * MINUTE);
  expect(await kit.sessions.importFromConnectRedis({ prefix })).toMatchObject({ imported: 1, withUser: 0 });
  const id = store.sessions.idOf("sid");
  const state = async () => [await store.get("sid"), await command(store, "PEXPIRETIME", keyOf(store, id))];
  const before = await state();

  const again = (dryRun) =>
    kit.sessions.importFromConnectRedis({ prefix, userIdField: "passport.user", dryRun });
  for (const dryRun of [true, false]) expect(await again(dryRun)).toMatchObject({ imported: 1, withUser: 1 });
  expect(await again(false)).toMatchObject({ imported: 0, skipped: 1 });
  expect(await state()).toEqual(before);
  expect(await store.sessions.destroyAll("ann")).toBe(1);
});

test("a second run does not give a session to a user who has just signed out of it", async () => {
  const { prefix, stock, store, kit } = setUp({ userIdField: "passport.user" });
  await stock.set("sid", { cookie: cookieFor(MINUTE), passport: { user: "ann" } });
  await kit.sessions.importFromConnectRedis({ prefix });
  const held = holdBefore(kit, write);
  const importing = kit.sessions.importFromConnectRedis({ prefix, userIdField: "passport.user" });
  await held.entered;
  await store.set("sid", Object.assign(await store.get("sid"), { passport: {} }));
  held.open();
  expect(await importing).toMatchObject({ imported: 0, skipped: 1 });
  expect(await store.sessions.get(store.sessions.idOf("sid"))).toMatchObject({ userId: null });
});
