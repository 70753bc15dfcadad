import { gzipSync } from "node:zlib";
import express from "express";
import request from "supertest";
import { expect, test } from "vitest";
import { createApp } from "../../routes/index.js";
import { API_KEY, SESSION_SECRET, startApp } from "../support/app.js";
import { startShop } from "../support/shop.js";
import { openKit } from "../support/stores.js";

const KEY = { Authorization: `Bearer ${API_KEY}` };
const corral = (options = {}) =>
  createApp({ kit: openKit(), apiKeys: API_KEY, sessionSecret: SESSION_SECRET, ...options });
const mounted = (options = {}, host = express()) => request(host.use("/corral", corral(options)));

test("the host decides on HSTS, and keeps the paths that are not Corral's", async () => {
  const hsts = async (reply) => (await reply.expect(200)).headers["strict-transport-security"];
  expect(await hsts((await startApp()).guest.get("/healthz"))).toBe("max-age=31536000; includeSubDomains");
  expect(await hsts((await startApp({ hsts: false })).guest.get("/healthz"))).toBeUndefined();
  expect(await hsts(mounted().get("/corral/healthz"))).toBeUndefined();
  expect(await hsts(mounted({ hsts: "max-age=60" }).get("/corral/healthz"))).toBe("max-age=60");

  const host = request(
    express()
      .use(corral())
      .use((_req, res) => res.send("mine")),
  );
  for (const path of ["/about", "/100%", "/v1/queues/"])
    expect((await host.get(path).expect(200, "mine")).headers["content-security-policy"]).toBeUndefined();
});

test("a reply has the same headers directly and behind a host, whose own headers stay", async () => {
  const setOwn = (_req, res, next) => {
    res.setHeader("RateLimit", '"host";r=1;t=1');
    next();
  };
  const { url, signIn, kit } = await startApp();
  const { cookie } = await signIn("ann");
  const doors = [request(url), request(express().use(setOwn, corral({ kit, hsts: true })))];
  for (const path of ["/v1/session", "/v1/queues", "/openapi.yaml"]) {
    const [direct, hosted] = await Promise.all(doors.map((door) => door.get(path).set({ cookie })));
    expect(direct.headers).toMatchObject({ "x-content-type-options": "nosniff" });
    expect(direct.headers["content-length"]).toBe(hosted.headers["content-length"]);
    expect(Object.keys(hosted.headers).sort()).toEqual(
      Object.keys({ ...direct.headers, ratelimit: 1 }).sort(),
    );
    expect(hosted.headers.ratelimit).toMatch(path.startsWith("/v1") ? /^"host".*, "api"/ : /^"host"/);
  }
});

test("the host's trust in proxies and its parsed body are used", async () => {
  const host = mounted({ rateLimit: { limit: 1 } }, express().set("trust proxy", true).use(express.json()));
  const from = (address: string) => host.get("/corral/v1/session").set("X-Forwarded-For", address);
  await from("192.0.2.1").expect(401);
  await from("192.0.2.2").expect(401);
  await from("192.0.2.1").expect(429);
  await host
    .post("/corral/v1/queues/mail/jobs")
    .set(KEY)
    .send({ data: 7 })
    .expect(201, /"data":7/);
});

test("X-Forwarded-For counts only from a trusted proxy", async () => {
  for (const [trustProxy, second] of [
    [false, 429],
    [1, 401],
  ]) {
    const { guest } = await startApp({ trustProxy, rateLimit: { limit: 1 } });
    await guest.get("/v1/session").set("X-Forwarded-For", "192.0.2.1").expect(401);
    await guest.get("/v1/session").set("X-Forwarded-For", "192.0.2.2").expect(second);
  }
});

test("a body may be compressed, chunked or start with a byte order mark", async () => {
  const { url } = await startApp();
  const text = '{"data":"çay"}';
  for (const [body, more] of [
    [gzipSync(text), { "Content-Encoding": "gzip" }],
    [new Blob([text]).stream(), {}],
    [`\ufeff${text}`, {}],
    [Buffer.from(text, "utf16le"), { "Content-Type": "application/json; charset=utf-16le" }],
  ]) {
    const headers = { ...KEY, "Content-Type": "application/json", ...more };
    const reply = await fetch(`${url}/v1/queues/mail/jobs`, {
      method: "POST",
      headers,
      body,
      duplex: "half",
    });
    expect(await reply.json()).toMatchObject({ data: "çay" });
  }
});

test("users of the host's own login reach their own things, and no more", async () => {
  const login = (req, _res, next) => {
    req.user = { "Bearer token-of-7": { id: 7 }, broken: {} }[req.get("authorization")];
    next();
  };
  const authenticate = async (req) => (req.user ? { userId: req.user.id } : null);
  const host = mounted({ authenticate }, express().use(login));
  const get = (path: string, as = "Bearer token-of-7") =>
    host.get(`/corral/v1${path}`).set("Authorization", as);
  await get("/notifications/7").expect(200);
  await get("/notifications/8").expect(403);
  await get("/queues").expect(403);
  await get("/session").expect(401);
  await get("/notifications/7", "Bearer other").expect(401);
  await get("/notifications/8", KEY.Authorization).expect(200);
  await get("/notifications/7", "broken").expect(500, /authenticate.*userId/);
});

test("a private catalog needs a session or a key, and is cached by Corral but by no proxy", async () => {
  const { api, guest, signIn } = await startShop(
    {},
    {
      catalogPublic: false,
      apiKeys: [API_KEY, "other:queues:read", "shop:products:read"],
    },
  );
  await api.put("/v1/products/RYE").send({ name: "Rye", price: 10, category: "flour" }).expect(201);
  const dealer = await signIn("dealer");
  for (const path of ["/v1/products?category=flour", "/v1/products/RYE", "/v1/categories"]) {
    await guest.get(path).expect(401);
    await guest.get(path).auth("other", { type: "bearer" }).expect(403);
    await guest.get(path).auth("shop", { type: "bearer" }).expect(200);
    await dealer
      .get(path)
      .expect(200)
      .expect("Cache-Status", /hit/)
      .expect("Cache-Control", "private, no-cache");
  }
  await guest.get("/healthz").expect(200);
});

test("a page on another site can get the cookie, and read the headers that it needs", async () => {
  const origin = "https://shop.example";
  const { api, url } = await startApp({
    corsOrigins: [origin],
    cookie: { sameSite: "none", domain: "api.example" },
  });
  const login = await api.post("/v1/sessions").set("Origin", origin).send({ userId: "ann" }).expect(201);
  const logout = await request(url).delete("/v1/session").set("Cookie", login.body.cookie).expect(204);
  for (const { headers } of [login, logout])
    expect(headers["set-cookie"][0].split("; ")).toEqual(
      expect.arrayContaining(["Domain=api.example", "Secure", "SameSite=None"]),
    );
  expect(login.headers["access-control-expose-headers"]).toContain("Content-Disposition");
});

test("sessionFields limits what a user sees of their session, and not what a backend does", async () => {
  const { api, signIn } = await startApp({ sessionFields: ["role"] });
  const ann = await signIn("ann");
  const data = { role: "dealer", csrfSecret: "s3" };
  expect((await api.patch(`/v1/sessions/${ann.sessionId}`).send({ data })).body.data).toEqual(data);
  expect((await ann.get("/v1/session")).body.data).toEqual({ role: "dealer" });
  expect((await ann.patch("/v1/session").send({})).body.data).toEqual({ role: "dealer" });
});

test.each([
  [{ hsts: "a year" }, "hsts"],
  [{ cookie: { sameSite: "loose" } }, "sameSite"],
  [{ cookie: { domain: "https://example.com" } }, "domain"],
  [{ cookie: { secure: true } }, "cookie.secure"],
  [{ catalogPublic: "false" }, "catalogPublic"],
  [{ sessionFields: "role" }, "sessionFields"],
  [{ authenticate: true }, "authenticate"],
])("the option %j is refused by name", (options, name) => {
  expect(() => corral(options)).toThrow(new RegExp(`INVALID_SETTING.*${name}`));
});
