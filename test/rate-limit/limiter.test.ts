import { setTimeout as pause } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { keysMatching, newPrefix, openKit, openKits } from "../support/stores.js";

const HOUR = 3_600_000;
const perHour = (limit) => [{ limit, windowMs: HOUR }];
const burst = (limiter, count, subject = "ann") =>
  Promise.all(Array.from({ length: count }, () => limiter.consume(subject)));
const admitted = (decisions) => decisions.filter(({ allowed }) => allowed).length;
const untilRemaining = (limiter, remaining) =>
  expect.poll(async () => (await limiter.peek("ann")).remaining).toBe(remaining);

describe.each(["fixed-window", "sliding-window", "token-bucket"] as const)("%s", (algorithm) => {
  test("of 100 parallel calls over two instances, a limit of 5 admits 5", async () => {
    const limiters = openKits(2).map((kit) => kit.limiter("api", { algorithm, limits: perHour(5) }));
    const decisions = (await Promise.all(limiters.map((limiter) => burst(limiter, 50)))).flat();
    const left = decisions.filter(({ allowed }) => allowed).map(({ remaining }) => remaining);
    expect(left.sort()).toEqual([0, 1, 2, 3, 4]);
    expect(await limiters[0].consume("bo")).toMatchObject({ allowed: true, remaining: 4, retryAfterMs: 0 });
  });

  test("with two limits, 50 calls are 5 served and 5 charged", async () => {
    const kit = openKit();
    const loose = { limit: 100, windowMs: 1_000 * HOUR };
    const decisions = await burst(kit.limiter("api", { algorithm, limits: [loose, ...perHour(5)] }), 50);
    expect(admitted(decisions)).toBe(5);
    expect(decisions[49]).toMatchObject({ remaining: 0, limit: 5, windowMs: HOUR, cost: 0 });
    expect((await kit.limiter("api", { algorithm, limits: [loose] }).peek("ann")).remaining).toBe(95);
  });

  test("a refused cost takes nothing, and one above the limit fails alone", async () => {
    const limiter = openKit().limiter("api", { algorithm, limits: perHour(10) });
    const results = await Promise.allSettled([7, 4, 11, 3].map((cost) => limiter.consume("ann", cost)));
    expect(results).toMatchObject([
      { value: { allowed: true, remaining: 3 } },
      { value: { allowed: false, remaining: 3 } },
      { reason: { code: "COST_TOO_HIGH" } },
      { value: { allowed: true, remaining: 0 } },
    ]);
  });

  test("the largest limit and window still count single requests", async () => {
    const limiter = openKit().limiter("bytes", {
      algorithm,
      limits: [{ limit: 1e12, windowMs: 8_784 * HOUR }],
    });
    const decisions = await Promise.all([1, 1e12 - 1, 1].map((cost) => limiter.consume("ann", cost)));
    expect(decisions.map(({ allowed, remaining }) => [allowed, remaining])).toEqual([
      [true, 1e12 - 1],
      [true, 0],
      [false, 0],
    ]);
    expect((await limiter.peek("ann")).remaining).toBeLessThan(1e9);
  });

  test("a look charges nothing, a refund gives back no more than was spent, and a reset forgets", async () => {
    const limiter = openKit().limiter("api", { algorithm, limits: perHour(3) });
    expect(await limiter.peek("ann")).toMatchObject({ allowed: true, remaining: 3, resetMs: 0 });
    const [first, , , refused] = await burst(limiter, 4);
    await limiter.refund("ann", refused);
    expect(await limiter.peek("ann")).toMatchObject({ allowed: false, remaining: 0 });
    await limiter.refund("ann", first);
    expect((await limiter.peek("ann")).remaining).toBe(1);
    await limiter.refund("ann", 50);
    expect(admitted(await burst(limiter, 9))).toBe(3);
    await limiter.reset("ann");
    expect(admitted(await burst(limiter, 9))).toBe(3);
  });

  test("after a refund for a window that has ended, the next admits exactly its limit", async () => {
    const limiter = openKit().limiter("api", { algorithm, limits: [{ limit: 3, windowMs: 50 }] });
    await limiter.consume("ann");
    await untilRemaining(limiter, 3);
    await limiter.refund("ann");
    expect(admitted(await burst(limiter, 9))).toBe(3);
  });

  test("a charge of an earlier window is not given back to the open one", async () => {
    const limiter = openKit().limiter("api", { algorithm, limits: perHour(3) });
    const [{ chargedAt }] = await burst(limiter, 3);
    await limiter.refund("ann", { cost: 1, chargedAt: chargedAt - HOUR });
    expect((await limiter.peek("ann")).remaining).toBe(0);
  });

  test("a request passes after its retryAfterMs, and the keys then expire", async () => {
    const prefix = newPrefix();
    const kit = openKit({ prefix });
    const limiter = kit.limiter("api", { algorithm, limits: [{ limit: 2, windowMs: 120 }] });
    const { allowed, retryAfterMs } = (await burst(limiter, 3))[2];
    expect([allowed, retryAfterMs]).toEqual([false, algorithm === "token-bucket" ? 60 : 120]);
    await pause(retryAfterMs + 2);
    expect((await limiter.consume("ann")).allowed).toBe(true);
    await expect.poll(() => keysMatching(kit.connections.state, `${prefix}:*`)).toEqual([]);
  });

  test("a subject's own limits hold at once on another instance, and keep what was spent", async () => {
    const [a, b] = openKits(2).map((kit) => kit.limiter("api", { algorithm, limits: perHour(2) }));
    await burst(b, 2);
    await a.setLimits("ann", perHour(5));
    const [ann, bo] = await Promise.all([burst(b, 9), burst(b, 9, "bo")]);
    expect([admitted(ann), admitted(bo)]).toEqual([3, 2]);
    await a.setLimits("ann", [
      { limit: 50, windowMs: 2 * HOUR },
      { limit: 20, windowMs: 3 * HOUR },
    ]);
    expect(await b.consume("ann", 10)).toMatchObject({ allowed: true, remaining: 10, limit: 20 });
    await a.removeLimits("ann");
    expect(await b.consume("ann")).toMatchObject({ allowed: false, remaining: 0, limit: 2 });
  });
});

test("a fixed window is a plain counter, and one without a TTL heals within a window", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const limiter = kit.limiter("api", { limits: [{ limit: 5, windowMs: 100 }] });
  await kit.connections.state.command("SET", `${prefix}:v1:limiter:{api}::fixed100:{ann}`, 99);
  expect(await limiter.consume("ann")).toMatchObject({ allowed: false, retryAfterMs: 100 });
  await untilRemaining(limiter, 5);
});

test("an aligned window ends on the clock", async () => {
  const limiter = openKit().limiter("api", { aligned: true, limits: perHour(5) });
  const { chargedAt, resetMs } = await limiter.consume("ann");
  expect((chargedAt + resetMs) % HOUR).toBe(0);
  expect(resetMs).toBeLessThanOrEqual(HOUR);
});

test("a sliding window's log stays small under a large limit", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const limiter = kit.limiter("api", { algorithm: "sliding-window", limits: perHour(10_000) });
  for (let round = 0; round < 30; round++) await Promise.all([burst(limiter, 10), pause(2)]);
  expect((await limiter.peek("ann")).remaining).toBe(9_700);
  const [key] = await keysMatching(kit.connections.state, `${prefix}:*`);
  expect(await kit.connections.state.command("STRLEN", key)).toBeLessThan(50);
});

test("two limits with one window count a request once", async () => {
  const limiter = openKit().limiter("api", { limits: [...perHour(9), ...perHour(4)] });
  expect(admitted(await burst(limiter, 9))).toBe(4);
});

test("different names and subjects never share a count or own limits", async () => {
  const kit = openKit();
  const names = ["a", "a:b", "a}:{b", "{a}", "%7Ba%7D", "*", "definition", "__proto__", "日本🙂", "a\0\n"];
  const limiters = names.map((name) => kit.limiter(name, { limits: perHour(1) }));
  await Promise.all(limiters.map((limiter, index) => limiter.setLimits(names[index], perHour(2))));
  const counts = await Promise.all(
    limiters.map((limiter) => Promise.all(names.map((subject) => burst(limiter, 3, subject).then(admitted)))),
  );
  expect(counts).toEqual(names.map((name) => names.map((subject) => (subject === name ? 2 : 1))));
});

test("bad input is refused by field, and calls reject", async () => {
  const kit = openKit();
  const limits = perHour(1);
  expect(() => kit.limiter("api", { limit: 5, windowMs: 10 })).toThrow(/limits must list/);
  expect(() => kit.limiter("api", { limits: perHour(0) })).toThrow(/limits.0.limit must/);
  expect(() => kit.limiter("api", { limits, algorithm: "leaky" })).toThrow(/algorithm must/);
  expect(() => kit.limiter("api", { limits, algorithm: "token-bucket", aligned: true })).toThrow(
    /aligned must/,
  );
  const limiter = kit.limiter("api", { limits });
  await expect(limiter.consume("")).rejects.toThrow(/subject must/);
  await expect(limiter.consume("ann", 0.5)).rejects.toThrow(/cost must/);
  await expect(limiter.refund("ann", -1)).rejects.toThrow(/cost must/);
  await expect(limiter.setLimits("ann", [])).rejects.toThrow(/limits must/);
  await expect(kit.limiter("unknown").consume("ann")).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("consume, reset and consume in one tick keep their order, however the rules are learnt", async () => {
  const [kit, other] = openKits(2);
  const limits = [{ limit: 5, windowMs: 60_000 }];
  const remainingAfter = async (limiter) => {
    const calls = [
      limiter.consume("ann"),
      limiter.consume("ann", 2),
      limiter.reset("ann"),
      limiter.consume("ann"),
    ];
    const [, , , last] = await Promise.all(calls);
    return [last.remaining, (await limiter.peek("ann")).remaining];
  };
  expect(await remainingAfter(kit.limiter("in code", { limits }))).toEqual([4, 4]);
  await other.limiters.define("stored", { limits });
  expect(await remainingAfter(kit.limiter("stored"))).toEqual([4, 4]);
  await other.limiters.define("stored", { limits: [{ limit: 9, windowMs: 60_000 }] });
  expect(await remainingAfter(kit.limiter("stored"))).toEqual([8, 8]);
  await other.limiter("stored").setLimits("ann", [{ limit: 20, windowMs: 60_000 }]);
  expect(await remainingAfter(kit.limiter("stored"))).toEqual([19, 19]);
});

test("stats count each name's decisions, and sum the names past a hundred", async () => {
  const kit = openKit();
  const options = { limits: [{ limit: 1, windowMs: 60_000 }] };
  await kit.limiter("looked at", options).peek("ann");
  await Promise.all([1, 2, 3].map(() => kit.limiter("api", options).consume("ann")));
  expect(kit.limiters.stats()).toEqual([{ name: "api", allowed: 1, refused: 2, fallback: 0 }]);
  await Promise.all(Array.from({ length: 105 }, (_, n) => kit.limiter(`n${n}`, options).consume("ann")));
  expect(kit.limiters.stats().slice(100)).toEqual([{ name: "(other)", allowed: 6, refused: 0, fallback: 0 }]);
});
