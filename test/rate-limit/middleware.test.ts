import express from "express";
import { rateLimit as expressRateLimit } from "express-rate-limit";
import request from "supertest";
import { expect, test } from "vitest";
import { ipKey, RateLimitStore, rateLimit } from "../../routes/index.js";
import { printed } from "../support/child.js";
import { startNode } from "../support/processes.js";
import { newPrefix, openKit, openKits, stores } from "../support/stores.js";

const perMinute = (limit) => ({ limits: [{ limit, windowMs: 60_000 }] });

/** A client of an app that answers with the status in its path. */
function behind(...middleware) {
  const app = express().use(...middleware);
  return request(app.get("/:status", (req, res) => res.status(Number(req.params.status)).json(res.locals)));
}

test("an address has one key however it is written, and an IPv6 subnet shares one", () => {
  for (const address of ["192.0.2.1", "::ffff:192.0.2.1", "::ffff:c000:201", "192.0.2.1:5000"]) {
    expect(ipKey(address)).toBe("192.0.2.1");
  }
  expect(ipKey("::ffff:192.0.2.2")).toBe("192.0.2.2");
  for (const address of [
    "2001:db8:0:1::1",
    "2001:DB8:0:ff:a:b:c:d",
    "[2001:db8::2]:443",
    "2001:db8::3%eth0",
  ]) {
    expect(ipKey(address)).toBe("2001:db8::/56");
  }
  expect(ipKey("2001:db8:0:100::1")).toBe("2001:db8:0:100::/56");
  expect(ipKey("2001:db8:0:1::1", 64)).toBe("2001:db8:0:1::/64");
  expect([ipKey(undefined), ipKey("nonsense")]).toEqual(["unknown", "unknown"]);
});

test("IPv4 callers that arrive inside IPv6 are counted apart", () => {
  const carriers = [
    "64:ff9b::808:808",
    "::ffff:0:808:808",
    "2002:808:808:1::1",
    "2001:0:4136:e378:8000:63bf:f7f7:f7f7",
  ];
  for (const address of carriers) expect(ipKey(address)).toBe("8.8.8.8");
  expect(ipKey("64:ff9b::909:909")).toBe("9.9.9.9");
  expect(ipKey("64:ff9b:1::808:808")).not.toBe(ipKey("64:ff9b:1::909:909"));
});

test("legacyHeaders tell the limiter with the least left, and are off by default", async () => {
  const kit = openKit();
  const legacy = (name, limit) => rateLimit(kit.limiter(name, perMinute(limit)), { legacyHeaders: true });
  const client = behind(legacy("a", 9), legacy("b", 1), legacy("c", 5));
  const { headers, body } = await client
    .get("/200")
    .expect("X-RateLimit-Limit", "1")
    .expect("X-RateLimit-Remaining", "0");
  expect(Math.abs(headers["x-ratelimit-reset"] - body.rateLimit.chargedAt / 1_000 - 60)).toBeLessThan(10);
  await client.get("/200").expect(429).expect("X-RateLimit-Limit", "1");
  const plain = await behind(rateLimit(kit.limiter("d", perMinute(1)))).get("/200");
  expect(plain.headers["x-ratelimit-limit"]).toBeUndefined();
});

test("a function picks the limiter for each request", async () => {
  const kit = openKit();
  const plans = { free: kit.limiter("free", perMinute(1)), pro: kit.limiter("pro", perMinute(9)) };
  const client = behind(rateLimit(async (req) => plans[req.query.plan]));
  await client.get("/200?plan=free").expect(200);
  await client.get("/200?plan=free").expect(429);
  await client.get("/200?plan=pro").expect(200).expect("RateLimit-Policy", '"pro";q=9;w=60');
  await client.get("/200?plan=none").expect(500, /takes a limiter/);
});

test.each(["60000", 200_000 / 3])("the store takes a windowMs of %j, and resets all", async (windowMs) => {
  const kit = openKit();
  const [store, other] = ["api", "api2"].map((name) => new RateLimitStore({ kit, name }));
  const client = behind(expressRateLimit({ store, windowMs, limit: 1 }));
  other.init({ windowMs });
  await other.increment("bo");
  await client.get("/200").expect(200);
  await client.get("/200").expect(429);
  await store.resetAll();
  await client.get("/200").expect(200);
  expect((await other.get("bo")).totalHits).toBe(1);
});

test("a window that the store cannot keep is named in every call", async () => {
  const store = new RateLimitStore({ kit: openKit() });
  expect(() => store.init({ windowMs: "15m" })).toThrow(/windowMs from 1/);
  await expect(store.increment("ann")).rejects.toThrow(/windowMs from 1.*not 15m/);
});

test("the middleware sets the standard headers, and refuses with a problem", async () => {
  const client = behind(rateLimit(openKit().limiter("api", perMinute(1))));
  const { body } = await client.get("/200").expect(200).expect("RateLimit", '"api";r=0;t=60');
  expect(body.rateLimit).toMatchObject({ allowed: true, remaining: 0 });
  const refused = await client.get("/200").expect(429).expect("Retry-After", /^\d+$/);
  expect([refused.type, refused.body.code]).toEqual(["application/problem+json", "RATE_LIMITED"]);
});

test("key, skip, cost and onLimited choose who pays, how much, and the answer", async () => {
  const client = behind(
    rateLimit(openKit().limiter("api", perMinute(4)), {
      key: async (req) => req.get("x-token"),
      skip: (req) => "free" in req.query,
      cost: (req) => Number(req.query.cost ?? 1),
      onLimited: (_req, res) => res.send("slow down"),
    }),
  );
  const long = "t".repeat(900);
  await client.get("/200?cost=4").set("x-token", long).expect(200);
  await client.get("/200").set("x-token", long).expect(429, "slow down");
  await client.get("/200?free").set("x-token", long).expect(200, {});
  await client.get("/200").set("x-token", `${long}2`).expect(200);
  await client.get("/200").expect("RateLimit", '"api";r=3;t=60');
  await client.get("/200?cost=5").expect(422);
});

test("two limiters on one request are both told", async () => {
  const kit = openKit();
  const inner = rateLimit(kit.limiter("b", perMinute(2)), { policy: "login" });
  await behind(rateLimit(kit.limiter("a", perMinute(9))), inner)
    .get("/200")
    .expect("RateLimit-Policy", '"a";q=9;w=60, "login";q=2;w=60');
});

test("refundIf counts only failed logins, and its own failure goes to onError", async () => {
  const errors = [];
  const limiter = openKit({ onError: (error) => errors.push(error.message) }).limiter("login", perMinute(5));
  const refundIf = (_req, res) => {
    if (res.statusCode === 418) throw new Error("no tea");
    return res.statusCode < 400;
  };
  const client = behind(rateLimit(limiter, { key: () => 7, refundIf }));
  for (const status of [401, 418, 200, 200]) await client.get(`/${status}`).expect(status);
  await expect.poll(async () => (await limiter.peek("7")).remaining).toBe(3);
  expect(errors).toEqual(["no tea"]);
});

test("express-rate-limit counts over two instances with the store", async () => {
  const limiters = openKits(2).map((kit) =>
    expressRateLimit({
      store: new RateLimitStore({ kit }),
      windowMs: 60_000,
      limit: async () => 2,
      keyGenerator: () => "ann",
      skipFailedRequests: true,
    }),
  );
  const [a, b] = limiters.map((limiter) => behind(limiter));
  const untilHits = (hits) =>
    expect.poll(async () => (await limiters[0].getKey("ann"))?.totalHits).toBe(hits);
  await a.get("/200").expect(200).expect("X-RateLimit-Remaining", "1");
  await b.get("/404").expect(404);
  await untilHits(1);
  await b.get("/200").expect(200);
  await a.get("/200").expect(429);
  await untilHits(2);
  await limiters[1].resetKey("ann");
  await untilHits(undefined);
});

test("with the store from redis-corral/express, two processes admit 5 of 40 parallel requests", async () => {
  const args = [stores.redis, newPrefix()];
  const start = async () =>
    (await printed(startNode("test/rate-limit/built-app.js", args), /(\S+) is ready/))[1];
  const urls = await Promise.all([start(), start()]);
  const replies = await Promise.all(Array.from({ length: 40 }, (_, n) => request(urls[n % 2]).get("/")));
  expect(replies.map(({ status }) => status).sort()).toEqual([...Array(5).fill(200), ...Array(35).fill(429)]);
});

test("another package's options and an impossible cost are refused at set-up", () => {
  const kit = openKit();
  const limiter = kit.limiter("api", perMinute(1));
  expect(() => rateLimit(limiter, { keyGenerator: () => "ann" })).toThrow(/keyGenerator is not one of/);
  expect(() => rateLimit(limiter, { cost: 0 })).toThrow(/cost must be/);
  expect(() => kit.limiter("api", { ...perMinute(1), blockDuration: 60 })).toThrow(/blockDuration is not/);
});

test("the store still refuses a subject whose own limit stops its count", async () => {
  const kit = openKit();
  await kit.limiter("api", perMinute(9)).setLimits("ann", perMinute(1).limits);
  const store = new RateLimitStore({ kit, name: "api" });
  const client = behind(expressRateLimit({ store, windowMs: 60_000, limit: 2, keyGenerator: () => "ann" }));
  await client.get("/200").expect(200);
  await client.get("/200").expect(429);
});
