import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { RedisStore } from "connect-redis";
import { expect, test } from "vitest";
import { SessionStore } from "../../routes/index.js";
import { newPrefix } from "../support/stores.js";
import {
  command,
  cookieFor,
  DAY,
  keyOf,
  keysOf,
  MINUTE,
  msLeft,
  near,
  openClient,
  openKit,
  openStore,
  startSite,
} from "./support.js";

const left = (store, sid) => msLeft(store, store.sessions.idOf(sid));

test.each(["promise", "callback"])("every connect-redis method works in %s form", async (form) => {
  const prefix = newPrefix();
  const [store, neighbour] = [
    openStore({ prefix: `${prefix}*:`, scanCount: 5_000 }),
    openStore({ prefix: `${prefix}x:` }),
  ];
  const call = (name, ...args) =>
    form === "promise" ? store[name](...args) : promisify(store[name]).call(store, ...args);
  const one = { cookie: cookieFor(MINUTE), userId: 7, cart: [], nothing: null };
  expect(store).toBeInstanceOf(RedisStore);
  await neighbour.set("other", { a: 1 });
  await call("set", "one", one);
  await call("set", "{tw\no}", { a: 1, b: 2 });
  await call("set", "{tw\no}", { a: 3 });
  expect(await Promise.all(["one", "{tw\no}", "none"].map((sid) => call("get", sid)))).toEqual([
    one,
    { a: 3 },
    null,
  ]);
  expect(await call("get", "one")).toEqual(one);
  await call("touch", "one", { cookie: cookieFor(10 * MINUTE) });
  expect(await left(store, "one")).toEqual(near(10 * MINUTE));
  expect(await call("length")).toBe(2);
  expect((await call("ids")).sort()).toEqual(["one", "{tw\no}"]);
  await call("destroy", "{tw\no}");
  expect(await call("all")).toEqual([{ ...one, id: "one" }]);
  await call("clear");
  expect([await call("length"), await neighbour.length()]).toEqual([0, 1]);
  await store.close();
  await expect(call("get", "one")).rejects.toMatchObject({ code: "CLOSED" });
});

test("a cookie that has expired, expires now, soon or never gives no life, none, a brief one and the default", async () => {
  const store = openStore();
  await store.set("past", { cookie: cookieFor(MINUTE), userId: "ann" });
  await store.set("past", { cookie: cookieFor(-5_000), userId: "ann" });
  await store.set("now", { cookie: cookieFor(0) });
  expect(await keysOf(store)).toEqual([]);
  await store.set("soon", { cookie: cookieFor(400) });
  expect(await left(store, "soon")).toSatisfy((ms) => ms !== -1 && ms <= 400);
  await store.set("never", { cookie: { originalMaxAge: null, expires: null } });
  expect(await left(store, "never")).toEqual(near(DAY));
  await store.set("long", { cookie: cookieFor(90 * DAY) });
  expect(await left(store, "long")).toEqual(near(90 * DAY));
});

test("ttl, disableTouch and disableTTL mean what they mean in connect-redis", async () => {
  const lifeUnder = async (options, cookie) => {
    const store = openStore(options);
    await store.set("sid", { cookie, minutes: 7 });
    const afterSet = await left(store, "sid");
    await store.touch("sid", { cookie: cookieFor(DAY), minutes: 9 });
    return [afterSet, await left(store, "sid")];
  };
  expect(await lifeUnder({ ttl: 300 }, {})).toEqual([near(5 * MINUTE), near(DAY)]);
  expect(await lifeUnder({ ttl: ({ minutes }) => minutes * 60 }, {})).toEqual([
    near(7 * MINUTE),
    near(9 * MINUTE),
  ]);
  expect(await lifeUnder({ disableTouch: true }, cookieFor(MINUTE))).toEqual([near(MINUTE), near(MINUTE)]);
  expect(await lifeUnder({ disableTTL: true }, cookieFor(MINUTE))).toEqual([-1, -1]);
});

test("no touch or save carries a session past its absolute deadline", async () => {
  const store = openStore({ absoluteTtlMs: 10 * MINUTE });
  await store.set("sid", { cookie: cookieFor(DAY) });
  const deadline = () => command(store, "PEXPIRETIME", keyOf(store, store.sessions.idOf("sid")));
  const first = await deadline();
  expect(await left(store, "sid")).toEqual(near(10 * MINUTE));
  const loaded = await store.get("sid");
  await store.touch("sid", loaded);
  expect(await deadline()).toBe(first);
  await store.set("sid", Object.assign(loaded, { a: 1 }));
  await store.set("sid", { cookie: cookieFor(DAY), userId: "ann" });
  expect(await deadline()).toBe(first);
});

test("many sessions read and touched in one tick each get their own data and life", async () => {
  const store = openStore();
  const numbers = Array.from({ length: 100 }, (_, n) => n + 1);
  await Promise.all(numbers.map((n) => store.set(`s${n}`, { cookie: cookieFor(MINUTE), text: `${n}\n"é` })));
  await command(store, "SET", keyOf(store, store.sessions.idOf("broken")), "text");
  const broken = store.get("broken").catch(({ code }) => code);
  const loaded = await Promise.all(numbers.map((n) => store.get(`s${n}`)));
  expect(await broken).toBe("REDIS_ERROR");
  expect(loaded.map(({ text }) => text)).toEqual(numbers.map((n) => `${n}\n"é`));
  await Promise.all(
    numbers.map((n) => store.touch(`s${n}`, Object.assign(loaded[n - 1], { cookie: cookieFor(n * DAY) }))),
  );
  expect(await Promise.all(numbers.map((n) => left(store, `s${n}`)))).toEqual(
    numbers.map((n) => near(n * DAY)),
  );
});

test("a save writes nested changes and removals, and only those, in the order of the saves", async () => {
  const store = openStore();
  await store.set("sid", {
    cookie: cookieFor(MINUTE),
    cart: { a: 1, b: 2 },
    coupon: "X",
    lang: "en",
    id: "hidden",
  });
  const load = () => promisify(store.load).call(store, "sid");
  const [one, other] = [await load(), await load()];
  other.lang = "tr";
  await store.set("sid", other);
  delete one.cart.b;
  one.coupon = undefined;
  one.flash = "hello";
  const first = store.set("sid", one);
  delete one.flash;
  await Promise.all([first, store.set("sid", one)]);
  expect(await store.get("sid")).toEqual({
    cookie: expect.anything(),
    cart: { a: 1 },
    lang: "tr",
    id: "hidden",
  });
});

test("saving a session that touches have kept alive past its stored cookie's date does not end it", async () => {
  const store = openStore();
  await store.set("sid", { cookie: cookieFor(MINUTE) });
  const stale = JSON.stringify({ ...cookieFor(-5_000), originalMaxAge: MINUTE });
  await command(store, "HSET", keyOf(store, store.sessions.idOf("sid")), '"cookie"', stale);
  const session = await promisify(store.load).call(store, "sid");
  await store.set("sid", Object.assign(session, { a: 1 }));
  expect(await left(store, "sid")).toEqual(near(MINUTE));
});

test("a session kept alive past its stored cookie's date has time left, and a copy of it can be saved", async () => {
  const store = openStore();
  const storeDate = (ms) =>
    command(
      store,
      "HSET",
      keyOf(store, store.sessions.idOf("sid")),
      '"cookie"',
      JSON.stringify({ ...cookieFor(ms), originalMaxAge: 10 * MINUTE }),
    );
  await store.set("sid", { cookie: cookieFor(10 * MINUTE) });
  await storeDate(-5_000);
  expect((await promisify(store.load).call(store, "sid")).cookie.maxAge).toEqual(near(10 * MINUTE));
  for (const [ms, copy] of [
    [-5_000, structuredClone],
    [-5_000, (loaded) => ({ ...loaded })],
    [5_000, (loaded) => ({ ...loaded })],
  ]) {
    await storeDate(ms);
    await store.set("sid", Object.assign(copy(await store.get("sid")), { role: ms }));
    expect([(await store.get("sid")).role, await left(store, "sid")]).toEqual([ms, near(10 * MINUTE)]);
  }
});

test("a changed ttl option applies to sessions that exist", async () => {
  const prefix = `${newPrefix()}:`;
  await openStore({ prefix, ttl: 600 }).set("sid", { cookie: {} });
  const store = openStore({ prefix, ttl: 120 });
  await store.touch("sid", await store.get("sid"));
  expect(await left(store, "sid")).toEqual(near(2 * MINUTE));
});

test("calls on one session take effect in the order made", async () => {
  const store = openStore();
  const [, first, , gone, , second] = await Promise.all([
    store.set("sid", { userId: "ann", n: 1 }),
    store.get("sid"),
    store.destroy("sid"),
    store.get("sid"),
    store.set("sid", { userId: "ann", n: 2 }),
    store.get("sid"),
  ]);
  expect([first?.n, gone, second?.n]).toEqual([1, null, 2]);
});

test("a missing id is no session, and a number is its text", async () => {
  const store = openStore();
  for (const sid of [undefined, null]) {
    expect(await Promise.all([store.get(sid), store.destroy(sid), store.touch(sid, {})])).toEqual([
      null,
      null,
      null,
    ]);
    await expect(store.set(sid, {})).rejects.toThrow(/sid must be text/);
  }
  await store.set(7, { a: 1 });
  expect(await store.get("7")).toEqual({ a: 1 });
});

test("a default that the serializer adds sees the whole session, and undoes no parallel change", async () => {
  const parse = (text) => {
    const session = JSON.parse(text);
    return { theme: "light", isAdmin: session.role === "admin", ...session };
  };
  const store = openStore({ serializer: { stringify: JSON.stringify, parse } });
  await store.set("sid", { cookie: cookieFor(MINUTE), role: "admin", lang: "en" });
  const [one, other] = [await store.get("sid"), await store.get("sid")];
  expect(one).toMatchObject({ theme: "light", isAdmin: true });
  await store.set("sid", Object.assign(one, { theme: "dark" }));
  await store.set("sid", Object.assign(other, { lang: "tr" }));
  expect(await store.get("sid")).toMatchObject({ theme: "dark", lang: "tr" });
});

test.each([
  [
    "text",
    {
      stringify: (session) => Buffer.from(JSON.stringify(session)),
      parse: (text) => JSON.parse(text.trim()),
    },
  ],
  ["bytes", { stringify: serialize, parse: deserialize }],
])("a serializer may give a Buffer of %s", async (_, serializer) => {
  const store = openStore({ serializer });
  await store.set("sid", { cookie: cookieFor(MINUTE), name: "é" });
  await store.set("sid", Object.assign(await store.get("sid"), { a: 1 }));
  expect(await store.get("sid")).toMatchObject({ name: "é", a: 1 });
});

test("a serializer that gives neither text nor bytes is named, and nothing is written", async () => {
  const store = openStore({ serializer: { stringify: async () => "{}", parse: JSON.parse } });
  await expect(store.set("sid", { a: 1 })).rejects.toThrow(/serializer.stringify must return/);
  expect(await keysOf(store)).toEqual([]);
});

test("a save or a touch after the end makes no key", async () => {
  const store = openStore();
  await store.set("sid", { cookie: cookieFor(MINUTE) });
  const loaded = await store.get("sid");
  await command(store, "PEXPIRE", keyOf(store, store.sessions.idOf("sid")), 0);
  await store.touch("sid", loaded);
  await store.touch("sid", { cookie: cookieFor(MINUTE) });
  await store.set("sid", Object.assign(loaded, { a: 1 }));
  await store.set("sid", Object.assign(loaded, { userId: "ann" }));
  expect(await keysOf(store)).toEqual([]);
});

test("a plain object is written whole each time, also after a logout", async () => {
  const store = openStore();
  const plain = { cookie: cookieFor(MINUTE), a: 1 };
  await store.set("sid", plain);
  await store.destroy("sid");
  await store.set("sid", plain);
  expect(await store.get("sid")).toEqual(plain);
});

test("a serializer that never repeats itself still keeps parallel changes", async () => {
  const serializer = {
    stringify: (session) => `${Math.random()}|${btoa(JSON.stringify(session))}`,
    parse: async (text) => JSON.parse(atob(text.split("|")[1])),
  };
  const store = openStore({ serializer });
  await store.set("sid", { cookie: cookieFor(MINUTE), a: "plain", b: 1 });
  const [one, other] = [await store.get("sid"), await store.get("sid")];
  await store.set("sid", Object.assign(one, { a: "secret" }));
  await store.set("sid", Object.assign(other, { b: 2 }));
  expect(await store.get("sid")).toMatchObject({ a: "secret", b: 2 });
  expect(String(await command(store, "HVALS", keyOf(store, store.sessions.idOf("sid"))))).not.toContain(
    "secret",
  );
});

test("the index follows the field that the app names, through login, a change of user and logout", async () => {
  const store = openStore({ userIdField: "passport.user" });
  const site = await startSite(store);
  const count = async (userId) => (await store.sessions.list(userId)).items.length;
  const guest = await site.login({ cart: 1 });
  const cookie = await site.login({ passport: { user: 7 } }, guest);
  expect([await site.read(guest), await count("7")]).toEqual([{}, 1]);
  await site.post("/", cookie, { passport: { user: "bo" } });
  expect([await store.sessions.destroyAll("7"), await count("bo")]).toEqual([0, 1]);
  await site.post("/", cookie, { passport: {} });
  expect(await keysOf(store)).toHaveLength(1);
  await site.post("/", cookie, { passport: { user: "bo" } });
  expect(await store.sessions.destroyAll("bo")).toBe(1);
  expect(await site.read(cookie)).toEqual({});
  await expect(store.set("sid", { passport: { user: { id: 1 } } })).rejects.toThrow(
    /passport.user must be text.*such as passport.user.id/,
  );
});

test("a toolkit and a store with its prefix hold the same sessions", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  for (const store of [new SessionStore({ kit }), openStore({ prefix: `${prefix}:` })]) {
    await store.set("sid", { cookie: cookieFor(MINUTE), userId: "ann", role: "dealer" });
    const id = kit.sessions.idOf("sid");
    const changed = await kit.sessions.update(id, { data: { userId: "bo", cookie: 1, lang: "tr" } });
    expect(changed).toMatchObject({ userId: "ann", data: { role: "dealer", userId: "bo" } });
    expect(await store.get("sid")).toMatchObject({
      userId: "ann",
      cookie: { originalMaxAge: MINUTE },
      lang: "tr",
    });

    const made = await kit.sessions.create({ userId: "cy", data: { role: "clerk" }, ttlMs: 5 * MINUTE });
    const loaded = await promisify(store.load).call(store, made.token);
    expect({ ...loaded }).toMatchObject({ userId: "cy", role: "clerk" });
    await store.touch(made.token, loaded.touch());
    expect(await msLeft(kit, made.id)).toEqual(near(5 * MINUTE));
  }
});

test("the store's connection ends with the client that it was given", async () => {
  const client = openClient();
  const store = openStore({ client });
  await Promise.all([store.get("sid"), client.ping()]);
  await client.quit();
  await expect.poll(() => store.get("sid").catch(({ code }) => code)).toBe("REDIS_UNAVAILABLE");
});

test("wrong options are refused by name", () => {
  expect(() => new SessionStore({})).toThrow(/needs an ioredis client/);
  expect(() => new SessionStore({ kit: openKit(), maxPerUser: 1 })).toThrow(/maxPerUser from the toolkit/);
  expect(() => openStore({ userIdField: "cookie.path" })).toThrow(/userIdField/);
  const nodeRedis = { isOpen: true, options: {}, duplicate: () => nodeRedis };
  expect(() => new SessionStore({ client: nodeRedis })).toThrow(/node-redis client/);
  expect(() => openStore({ absoluteTtlMs: 0 })).toThrow(/absoluteTtlMs/);
});

test("a user's sessions are listed and ended by the id as the app holds it", async () => {
  const store = openStore();
  for (const userId of [7, 0, { toJSON: () => "65f1c0" }]) {
    await store.set("sid", { cookie: cookieFor(MINUTE), userId });
    expect((await store.sessions.list(userId)).items).toHaveLength(1);
    expect(await store.sessions.destroyAll(userId)).toBe(1);
  }
  for (const userId of [undefined, Number.NaN, {}]) {
    await expect(store.sessions.destroyAll(userId)).rejects.toThrow(/userId must be/);
  }
});
