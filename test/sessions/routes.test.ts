import { sign } from "cookie-signature";
import express from "express";
import session from "express-session";
import request from "supertest";
import { expect, onTestFinished, test, vi } from "vitest";
import { createApp } from "../../routes/index.js";
import { API_KEY, clientFor, SESSION_SECRET } from "../support/app.js";
import { newPrefix } from "../support/stores.js";
import { DAY, keyOf, keysOf, MINUTE, msLeft, openKit, startApp } from "./support.js";

test("a session is a hash with a TTL, read by id or by cookie, and over after logout", async () => {
  const { api, url, kit } = await startApp();
  const made = await api
    .post("/v1/sessions")
    .send({ userId: "ann", data: { role: "dealer" } })
    .expect(201);
  const { cookie, ...stored } = made.body;
  expect(stored).toMatchObject({ userId: "ann", data: { role: "dealer" }, userData: {} });
  expect(made.headers["set-cookie"]).toEqual([
    expect.stringMatching(/; Path=\/; Expires=[^;]+; HttpOnly; SameSite=Lax$/),
  ]);
  expect(made.headers["set-cookie"][0].split(";")[0]).toBe(cookie);
  expect(await kit.connections.state.command("TYPE", keyOf(kit, stored.id))).toBe("hash");
  expect(await msLeft(kit, stored.id)).toBeGreaterThan(29 * MINUTE);
  expect(await msLeft(kit, stored.id)).toBeLessThanOrEqual(30 * MINUTE);
  await api.get(`/v1/sessions/${stored.id}`).expect(200, stored);

  const ann = clientFor(url, { Cookie: `other=1; ${cookie}` });
  expect((await ann.get("/v1/session").expect(200)).body).toMatchObject({ id: stored.id, data: stored.data });
  const out = await ann.delete("/v1/session").expect(204);
  expect(out.headers["set-cookie"]).toEqual([expect.stringMatching(/^corral\.sid=; .*1970/)]);
  await ann.get("/v1/session").expect(401);
  await ann
    .patch("/v1/session")
    .send({ userData: { a: 1 } })
    .expect(401);
  await api.get(`/v1/sessions/${stored.id}`).expect(404);
  await api
    .patch(`/v1/sessions/${stored.id}`)
    .send({ data: { a: 1 } })
    .expect(404);
  await api.delete(`/v1/sessions/${stored.id}`).expect(204);
  expect(await keysOf(kit)).toEqual([]);
});

test("PATCH sets and removes top-level fields, and the user writes only userData", async () => {
  const { api, signIn } = await startApp();
  const ann = await signIn("ann");
  const path = `/v1/sessions/${ann.sessionId}`;
  await api
    .patch(path)
    .send({ data: { role: "dealer", trial: true }, userData: { coupon: "X" } })
    .expect(200);
  const own = await ann
    .patch("/v1/session")
    .send({ userData: { role: "admin", cart: [], coupon: null } })
    .expect(200);
  expect(own.headers["set-cookie"]).toBeUndefined();
  expect(own.body.userData).toEqual({ role: "admin", cart: [] });
  await ann
    .patch("/v1/session")
    .send({ data: { role: "admin" } })
    .expect(400);
  await ann
    .patch(path)
    .send({ data: { role: "admin" } })
    .expect(403);
  const { body } = await api
    .patch(path)
    .send({ data: { trial: null } })
    .expect(200);
  expect([body.data, body.userData]).toEqual([{ role: "dealer" }, { role: "admin", cart: [] }]);
});

test("any field name is only data: it reaches neither the user id, the cookie nor the store's own fields", async () => {
  const { api, url, kit } = await startApp();
  const names = ["userId", "cookie", "id", "save", "own", "joining:x", "__proto__", "constructor"];
  names.push("toJSON", "corral:life", "corral:userData:x", "", 'a"b\\', "\0\n", "😀", "\ud800");
  const fields = (value) => Object.fromEntries(names.map((name) => [name, value]));
  const made = await api
    .post("/v1/sessions")
    .send({ userId: "ann", data: fields("bo") })
    .expect(201);
  expect(Object.entries(made.body.data).sort()).toEqual(Object.entries(fields("bo")).sort());
  const ann = clientFor(url, { Cookie: made.body.cookie });
  await api
    .patch(`/v1/sessions/${made.body.id}`)
    .send({ data: fields(1) })
    .expect(200);
  await ann
    .patch("/v1/session")
    .send({ userData: fields({ ttlMs: 1 }) })
    .expect(200);

  const { body } = await ann.get("/v1/session").expect(200);
  expect(body.userId).toBe("ann");
  expect(Object.entries(body.data).sort()).toEqual(Object.entries(fields(1)).sort());
  expect(Object.entries(body.userData).sort()).toEqual(Object.entries(fields({ ttlMs: 1 })).sort());
  expect(await msLeft(kit, body.id)).toBeGreaterThan(29 * MINUTE);
  await api
    .patch(`/v1/sessions/${body.id}`)
    .send({ data: fields(null), userData: fields(null) })
    .expect(200);
  const after = (await ann.get("/v1/session").expect(200)).body;
  expect([after.userId, after.data, after.userData]).toEqual(["ann", {}, {}]);
});

test("using the cookie renews the idle time, looking by id does not, and the cookie outlasts both", async () => {
  const { api, url, kit } = await startApp();
  const { body, headers } = await api.post("/v1/sessions").send({ userId: "ann", ttlMs: 10 * MINUTE });
  const expires = Date.parse(/Expires=([^;]+)/.exec(headers["set-cookie"][0])[1]);
  expect(expires).toBeGreaterThanOrEqual(Date.parse(body.createdAt) + 30 * DAY);
  await kit.connections.state.command("PEXPIRE", keyOf(kit, body.id), MINUTE);
  await api.get(`/v1/sessions/${body.id}`).expect(200);
  expect(await kit.sessions.exists(body.id)).toBe(true);
  expect(await msLeft(kit, body.id)).toBeLessThanOrEqual(MINUTE);
  await clientFor(url, { Cookie: body.cookie })
    .patch("/v1/session")
    .send({ userData: { a: 1 } })
    .expect(200);
  expect(await msLeft(kit, body.id)).toBeGreaterThan(9 * MINUTE);
  expect(await msLeft(kit, body.id)).toBeLessThanOrEqual(10 * MINUTE);
});

test("a session in constant use still ends at its absolute deadline", async () => {
  const { api, url } = await startApp();
  const { body } = await api.post("/v1/sessions").send({ userId: "ann", absoluteTtlMs: 300 }).expect(201);
  const ann = clientFor(url, { Cookie: body.cookie });
  await expect.poll(async () => (await ann.get("/v1/session")).status).toBe(401);
});

test("a user's sessions are listed in pages and ended together, and a listed id is no cookie", async () => {
  const { api, url, signIn } = await startApp();
  const [first, second, third, bo] = [
    await signIn("a{n}n"),
    await signIn("a{n}n"),
    await signIn("a{n}n"),
    await signIn("bo"),
  ];
  const page = (await api.get("/v1/sessions").query({ userId: "a{n}n", limit: 2 }).expect(200)).body;
  expect(page.items.map(({ id }) => id)).toEqual([third.sessionId, second.sessionId]);
  const rest = (await api.get("/v1/sessions").query({ userId: "a{n}n", cursor: page.next }).expect(200)).body;
  expect(rest).toMatchObject({ items: [{ id: first.sessionId }], next: null });
  for (const value of [first.sessionId, `s:${sign(first.sessionId, SESSION_SECRET)}`]) {
    await clientFor(url, { Cookie: `corral.sid=${encodeURIComponent(value)}` })
      .get("/v1/session")
      .expect(401);
  }

  await api.delete("/v1/sessions").expect(400);
  await api.delete("/v1/sessions").query({ userId: "a{n}n" }).expect(204);
  for (const each of [first, second, third]) await each.get("/v1/session").expect(401);
  await bo.get("/v1/session").expect(200);
  await api.get("/v1/sessions").query({ userId: "a{n}n" }).expect(200, { items: [], next: null });
});

test("signing out the other devices keeps the named session", async () => {
  const { api, signIn, kit } = await startApp();
  const [here, other] = [await signIn("ann"), await signIn("ann")];
  await api.delete("/v1/sessions").query({ userId: "ann", except: here.sessionId }).expect(204);
  await other.get("/v1/session").expect(401);
  await here.get("/v1/session").expect(200);
  await expect(kit.sessions.destroyAll("ann", { except: null })).rejects.toThrow(/except must be/);
  expect(await kit.sessions.destroyAll("ann")).toBe(1);
});

test("the cookie has a Max-Age, so a clock that is behind does not expire it", async () => {
  const { api } = await startApp();
  vi.useFakeTimers({ now: Date.now() - 10 * MINUTE, toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { headers } = await api.post("/v1/sessions").send({ userId: "ann", absoluteTtlMs: 5 * MINUTE });
  expect(headers["set-cookie"][0]).toContain("; Max-Age=301;");
});

test("signing in gives a new id, whatever cookie comes with the request", async () => {
  const { api, signIn } = await startApp();
  const ann = await signIn("ann");
  const { body } = await api
    .post("/v1/sessions")
    .set("Cookie", ann.cookie)
    .send({ userId: "bo" })
    .expect(201);
  expect(body.id).not.toBe(ann.sessionId);
  expect((await ann.get("/v1/session").expect(200)).body.userId).toBe("ann");
});

test("bad input and a session past 64 kB are refused, and change nothing", async () => {
  const { api, signIn, kit } = await startApp();
  for (const bad of [
    { userId: "" },
    { ttlMs: 0 },
    { absoluteTtlMs: 400 * DAY },
    { data: [] },
    { data: null },
    { x: 1 },
  ]) {
    await api
      .post("/v1/sessions")
      .send({ userId: "ann", ...bad })
      .expect(400);
  }
  await api.get("/v1/sessions?userId=ann&cursor=abc").expect(400);
  const big = await api
    .post("/v1/sessions")
    .send({ userId: "ann", data: { a: "é".repeat(33_000) } })
    .expect(413);
  expect(big.headers["set-cookie"]).toBeUndefined();
  expect(await keysOf(kit)).toEqual([]);

  const ann = await signIn("ann");
  await ann
    .patch("/v1/session")
    .send({ userData: { a: "x".repeat(64_000) } })
    .expect(200);
  await ann
    .patch("/v1/session")
    .send({ userData: { small: 1, b: "x".repeat(2_000) } })
    .expect(413);
  expect(Object.keys((await ann.get("/v1/session")).body.userData)).toEqual(["a"]);
  await ann
    .patch("/v1/session")
    .send({ userData: { a: null, b: "x".repeat(64_000) } })
    .expect(200);
});

test("a cookie of an older secret works while that secret is listed, and a malformed one is 401", async () => {
  const prefix = newPrefix();
  const start = (sessionSecret) => startApp({ kit: openKit({ prefix }), sessionSecret });
  const [before, during, after] = [await start("old"), await start(["new", "old"]), await start("new")];
  const { cookie } = await before.signIn("ann");
  await during.guest
    .patch("/v1/session")
    .set("Cookie", cookie)
    .send({ userData: { a: 1 } })
    .expect(200);
  await after.guest.get("/v1/session").set("Cookie", cookie).expect(401);
  await after.guest
    .get("/v1/session")
    .set("Cookie", (await during.signIn("bo")).cookie)
    .expect(200);
  for (const value of ["", "s:", "s:.", "%", "s%3Aé.é", `${cookie.split("=")[1]}x`]) {
    await during.guest.get("/v1/session").set("Cookie", `corral.sid=${value}`).expect(401);
  }
});

test.each([undefined, "", " ", [], ["good", ""]])("the secret %j is refused", (sessionSecret) => {
  expect(() => createApp({ kit: openKit(), apiKeys: API_KEY, sessionSecret })).toThrow(
    /INVALID_SETTING.*sessionSecret/,
  );
});

test("behind a TLS proxy the cookie is Secure, or else the error names TRUST_PROXY", async () => {
  const login = ({ api }) =>
    api.post("/v1/sessions").set("X-Forwarded-Proto", "https").send({ userId: "ann" });
  const trusted = await login(await startApp({ trustProxy: true })).expect(201);
  expect(trusted.headers["set-cookie"][0]).toContain("; Secure");
  const untrusted = await login(await startApp()).expect(400);
  expect(untrusted.body).toMatchObject({
    code: "INSECURE_CONNECTION",
    detail: expect.stringContaining("TRUST_PROXY"),
  });
});

test("mounted in an app with its own express-session, each keeps its own session", async () => {
  const host = express()
    .use(session({ secret: "the host's", resave: false, saveUninitialized: false }))
    .use((req, _res, next) => {
      req.session.visits = (req.session.visits ?? 0) + 1;
      next();
    })
    .use("/corral", createApp({ kit: openKit(), apiKeys: API_KEY, sessionSecret: SESSION_SECRET }))
    .get("/visits", (req, res) => res.json({ ...req.session, cookie: undefined }));
  const browser = request.agent(host);
  await browser
    .post("/corral/v1/sessions")
    .auth(API_KEY, { type: "bearer" })
    .send({ userId: "ann" })
    .expect(201);
  const { body } = await browser
    .patch("/corral/v1/session")
    .send({ userData: { a: 1 } })
    .expect(200);
  expect([body.userId, body.data, body.userData]).toEqual(["ann", {}, { a: 1 }]);
  await browser.delete("/corral/v1/session").expect(204);
  await browser.get("/corral/v1/session").expect(401);
  await browser.get("/visits").expect(200, { visits: 5 });
});
