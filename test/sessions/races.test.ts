import { once } from "node:events";
import { RedisStore } from "connect-redis";
import { describe, expect, test } from "vitest";
import { addEntry } from "../../src/sessions/scripts.js";
import { write } from "../../src/sessions/write-scripts.js";
import { newPrefix } from "../support/stores.js";
import {
  DAY,
  holdBefore,
  keysOf,
  msLeft,
  near,
  openClient,
  openKits,
  openStore,
  startApp,
  startSite,
} from "./support.js";

const ours = (prefix) => openStore({ prefix });
const stock = (prefix) => new RedisStore({ client: openClient(), prefix });

/** What the session holds after `meanwhile` ran on one instance, during a slow request on another. */
async function afterSlowRequest(makeStore, meanwhile) {
  const prefix = `${newPrefix()}:`;
  const [a, b] = [await startSite(makeStore(prefix)), await startSite(makeStore(prefix))];
  const cookie = await a.login({ userId: "ann", coupon: "X" });
  const slow = a.post("/?slow", cookie, { theme: "dark" }).then();
  await a.slow.entered;
  await meanwhile(b, cookie);
  a.slow.open();
  await slow;
  return b.read(cookie);
}

describe("during a slow request that changes the session", () => {
  const logOut = (site, cookie) => site.post("/logout", cookie);
  const change = (site, cookie) => site.post("/", cookie, { lang: "tr", coupon: null });

  test("a logout stays", async () => {
    expect(await afterSlowRequest(ours, logOut)).toEqual({});
  });

  test("another request's changes and removals stay", async () => {
    expect(await afterSlowRequest(ours, change)).toEqual({ userId: "ann", theme: "dark", lang: "tr" });
  });

  test("stock connect-redis loses both", async () => {
    const slowRequestsCopy = { userId: "ann", coupon: "X", theme: "dark" };
    expect(await afterSlowRequest(stock, logOut)).toEqual(slowRequestsCopy);
    expect(await afterSlowRequest(stock, change)).toEqual(slowRequestsCopy);
  });
});

describe.each([
  ["changes the session", { theme: "dark" }],
  ["only renews it", {}],
])("a slow request that %s", (_, slowChange) => {
  test.each([
    ["a longer maxAge", 30 * DAY, { remember: true }],
    ["a shorter maxAge", 40_000, { remember: false }],
    ["a maxAge that was the only change", 30 * DAY, {}],
  ])("does not undo %s", async (_, maxAge, change) => {
    const prefix = `${newPrefix()}:`;
    const store = ours(prefix);
    const [a, b] = [await startSite(store), await startSite(ours(prefix))];
    const cookie = await a.login({ userId: "ann" });
    const [{ id }] = (await store.sessions.list("ann")).items;
    const slow = a.post("/?slow", cookie, slowChange).then();
    await a.slow.entered;
    await b.post(`/?maxAge=${maxAge}`, cookie, change);
    a.slow.open();
    await slow;
    expect(await msLeft(store, id)).toEqual(near(maxAge));
    expect(await b.maxAge(cookie)).toEqual(near(maxAge));
    expect(await b.read(cookie)).toEqual({ userId: "ann", ...slowChange, ...change });
    expect(await msLeft(store, id)).toEqual(near(maxAge));
  });
});

describe("during a slow PATCH /session on another instance", () => {
  async function race(meanwhile) {
    const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
    const ann = await a.signIn("ann");
    await ann.patch("/v1/session").send({ userData: { coupon: "X" } });
    const held = holdBefore(a.kit, write);
    const slow = ann
      .patch("/v1/session")
      .send({ userData: { theme: "dark" } })
      .then();
    await held.entered;
    await meanwhile(b.guest, ann.cookie);
    held.open();
    return [await slow, await b.guest.get("/v1/session").set("Cookie", ann.cookie)];
  }

  test("a logout stays", async () => {
    const replies = await race((b, cookie) => b.delete("/v1/session").set("Cookie", cookie).expect(204));
    expect(replies.map(({ status }) => status)).toEqual([401, 401]);
  });

  test("another change stays", async () => {
    const userData = { lang: "tr", coupon: null };
    const replies = await race((b, cookie) =>
      b.patch("/v1/session").set("Cookie", cookie).send({ userData }),
    );
    for (const { body } of replies) expect(body.userData).toEqual({ theme: "dark", lang: "tr" });
  });
});

test("a login is not answered until it is written, so any instance knows it at once", async () => {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  const held = holdBefore(a.kit, write);
  const arrived = once(a.server, "request");
  const login = a.signIn("ann");
  await held.entered;
  await b.api.get("/v1/sessions?userId=ann").expect(200, { items: [], next: null });
  const [, response] = await arrived;
  expect(response.headersSent).toBe(false);
  held.open();
  await b.guest
    .get("/v1/session")
    .set("Cookie", (await login).cookie)
    .expect(200);
});

test("logging out everywhere ends a login that has reached the index", async () => {
  const [a, b] = openKits(2);
  const held = holdBefore(a, write);
  const login = a.sessions.create({ userId: "ann" });
  await held.entered;
  await b.sessions.destroyAll("ann");
  held.open();
  expect(await b.sessions.exists((await login).id)).toBe(false);
  expect(await keysOf(b)).toEqual([]);
});

test.each([
  ["a logout everywhere before it reaches the index", addEntry, "destroyAll"],
  ["a listing, which removes dead entries", write, "list"],
])("a login that meets %s is usable and listed", async (_, step, call) => {
  const [a, b] = openKits(2);
  const held = holdBefore(a, step);
  const login = a.sessions.create({ userId: "ann" });
  await held.entered;
  await b.sessions[call]("ann");
  held.open();
  const { id } = await login;
  expect((await b.sessions.list("ann")).items).toMatchObject([{ id }]);
});

test("parallel logins on two instances leave exactly the cap, all listed", async () => {
  const kits = openKits(2, { sessions: { maxPerUser: 3 } });
  const made = await Promise.all(
    Array.from({ length: 20 }, (_, n) => kits[n % 2].sessions.create({ userId: "ann" })),
  );
  const { sessions } = kits[0];
  const alive = (await Promise.all(made.map(({ id }) => sessions.get(id)))).filter(Boolean);
  expect(alive).toHaveLength(3);
  expect((await sessions.list("ann")).items).toEqual(expect.arrayContaining(alive));
});

test("parallel changes cannot take a session past its size together", async () => {
  const kits = openKits(2);
  const { id } = await kits[0].sessions.create({ userId: "ann" });
  const outcomes = await Promise.allSettled(
    Array.from({ length: 10 }, (_, n) =>
      kits[n % 2].sessions.update(id, { data: { [n]: "x".repeat(20_000) } }),
    ),
  );
  expect(outcomes.filter(({ reason }) => reason?.code === "TOO_LARGE")).toHaveLength(7);
  expect(Object.keys((await kits[0].sessions.get(id)).data)).toHaveLength(3);
});
