import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { keysMatching, newPrefix, openKit, openKits, startRedis } from "../support/stores.js";

const HOUR = 3_600_000;
const brief = [{ limit: 2, windowMs: 50 }];
const hourly = [{ limit: 2, windowMs: HOUR }];
const burst = (limiter, count) => Promise.all(Array.from({ length: count }, () => limiter.consume("ann")));

describe.each(["fixed-window", "sliding-window", "token-bucket"] as const)("%s", (algorithm) => {
  test("a refusal blocks on every instance, past the window, until a reset", async () => {
    const prefix = newPrefix();
    const kits = openKits(2, { prefix });
    const [a, b] = kits.map((kit) => kit.limiter("login", { algorithm, limits: brief, blockMs: HOUR }));
    const [, second, first] = await burst(a, 3);
    expect(second.allowed).toBe(true);
    expect(first).toMatchObject({ allowed: false, remaining: 0, resetMs: HOUR, retryAfterMs: HOUR });
    await expect
      .poll(() => keysMatching(kits[0].connections.state, `${prefix}:v1:limiter:{login}*`))
      .toEqual([`${prefix}:v1:limiter:{login}::block:{ann}`]);

    const [later, other] = await Promise.all([b.consume("ann"), b.consume("bo")]);
    expect([later.allowed, later.remaining, other.allowed]).toEqual([false, 0, true]);
    expect(later.chargedAt + later.retryAfterMs).toBe(first.chargedAt + HOUR);
    await a.reset("ann");
    expect(await b.consume("ann")).toMatchObject({ allowed: true, remaining: 1 });
  });
});

test("a refusal during a block does not lengthen it", async () => {
  const limiter = openKit().limiter("login", { limits: hourly, blockMs: 9 * HOUR });
  await burst(limiter, 3);
  await expect
    .poll(async () => (await limiter.consume("ann")).retryAfterMs)
    .toSatisfy((ms) => ms > 8 * HOUR && ms < 9 * HOUR);
});

test("a block shorter than the window gives no new allowance", async () => {
  const limiter = openKit().limiter("login", { limits: hourly, blockMs: 1 });
  expect((await burst(limiter, 3))[2].retryAfterMs).toBe(HOUR);
});

test("neither a look nor a cost that could never pass starts a block", async () => {
  const limiter = openKit().limiter("login", { limits: hourly, blockMs: 9 * HOUR });
  await expect(limiter.consume("ann", 3)).rejects.toMatchObject({ code: "COST_TOO_HIGH" });
  await limiter.consume("ann", 2);
  expect((await limiter.peek("ann")).allowed).toBe(false);
  await limiter.refund("ann");
  expect((await limiter.consume("ann")).allowed).toBe(true);
});

test("block() shuts a subject out, charges nothing meanwhile, and can be shortened", async () => {
  const [a, b] = openKits(2).map((kit) => kit.limiter("login", { limits: hourly, blockMs: 0 }));
  await a.block("ann", HOUR);
  expect(await b.consume("ann")).toMatchObject({ allowed: false, remaining: 0 });
  await a.block("ann", 20);
  await expect.poll(async () => (await b.peek("ann")).remaining).toBe(2);
  await burst(b, 3);
  await b.refund("ann");
  expect((await b.consume("ann")).allowed).toBe(true);
});

test("block() needs blockMs, and finds it when another instance has just added it", async () => {
  const [a, b] = openKits(2);
  await a.limiters.define("login", { limits: hourly });
  await expect(a.limiter("login").block("ann", HOUR)).rejects.toThrow(/has no blockMs/);
  await b.limiters.define("login", { limits: hourly, blockMs: 0 });
  await a.limiter("login").block("ann", HOUR);
  expect((await b.limiter("login").consume("ann")).allowed).toBe(false);
  await expect(a.limiter("login").block("ann", 0)).rejects.toThrow(/blockMs must/);
  expect(() => a.limiter("login", { limits: hourly, blockMs: -1 })).toThrow(/blockMs must/);
});

test("a look tells why a subject is blocked, and unblock keeps what was spent", async () => {
  const limiter = openKit().limiter("login", { limits: hourly, blockMs: 9 * HOUR });
  await burst(limiter, 3);
  const { block } = await limiter.peek("ann");
  expect([block.reason, block.remainingMs > 8 * HOUR]).toEqual(["over-limit", true]);
  await limiter.block("ann", HOUR);
  expect((await limiter.peek("ann")).block.reason).toBe("manual");
  await limiter.unblock("ann");
  const after = await limiter.peek("ann");
  expect([after.block, after.remaining]).toEqual([undefined, 0]);
});

test("over HTTP a subject is blocked and unblocked, and a limiter without blocks says so", async () => {
  const { api, kit } = await startApp();
  await kit.limiters.define("api", { limits: hourly, blockMs: 0 });
  await kit.limiters.define("plain", { limits: hourly });
  const path = (name) => `/v1/limiters/${name}/subjects/ann/block`;
  const consume = () => api.post("/v1/limiters/api/consume").send({ subject: "ann" });
  await api.put(path("api")).send({ blockMs: HOUR }).expect(204);
  await consume().expect(429);
  expect((await api.get("/v1/limiters/api/subjects/ann")).body.block.reason).toBe("manual");
  await api.delete(path("api")).expect(204);
  await consume().expect(200);
  await api.put(path("api")).send({ blockMs: 0 }).expect(400);
  await api
    .put(path("plain"))
    .send({ blockMs: HOUR })
    .expect(400, /has blockMs/);
  await api.put(path("none")).send({ blockMs: HOUR }).expect(404);
});

test("the local fallback blocks too", async () => {
  const server = await startRedis();
  await server.kill();
  const limiter = openKit({ redis: server.url, timeoutMs: 50 }).limiter("login", {
    limits: hourly,
    blockMs: 9 * HOUR,
    onOutage: "local",
  });
  expect((await burst(limiter, 3))[2]).toMatchObject({ retryAfterMs: 9 * HOUR, fallback: "local" });
  expect((await limiter.consume("ann")).retryAfterMs).toBeGreaterThan(8 * HOUR);
});
