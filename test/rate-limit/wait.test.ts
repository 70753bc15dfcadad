import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { openKit, openKits } from "../support/stores.js";

const HOUR = 3_600_000;
const hourly = (limit, more = {}) => ({ limits: [{ limit, windowMs: HOUR }], ...more });

test.each(["fixed-window", "sliding-window", "token-bucket"])(
  "%s admits waiters in order, a cheap one behind a costly one, and no faster than the limit",
  async (algorithm) => {
    const limiter = openKit().limiter("api", { algorithm, limits: [{ limit: 3, windowMs: 40 }] });
    const costs = [2, 3, 1, 1, 3, 1, 2];
    const order = [];
    const decisions = await Promise.all(
      costs.map((cost, n) => limiter.wait("ann", { cost }).finally(() => order.push(n))),
    );
    expect(order).toEqual([0, 1, 2, 3, 4, 5, 6]);
    expect(decisions.map(({ cost }) => cost)).toEqual(costs);
    expect(decisions.at(-1).chargedAt - decisions[0].chargedAt).toBeGreaterThanOrEqual(3 * 40);
  },
);

test("waits that all have room do not run out behind each other, and each gets its own decision", async () => {
  const limiter = openKit().limiter("api", hourly(4_000));
  const decisions = await Promise.all(
    Array.from({ length: 2_000 }, () => limiter.wait("ann", { cost: 2, timeoutMs: 0 })),
  );
  expect(decisions.map(({ remaining }) => remaining)).toEqual(decisions.map((_, n) => 3_998 - 2 * n));
  await limiter.refund("ann", decisions[7]);
  expect((await limiter.peek("ann")).remaining).toBe(2);
});

test.each([
  ["another call takes some of the room", (limiter) => limiter.consume("ann", 6)],
  ["the limit is lowered", (limiter) => limiter.setLimits("ann", [{ limit: 4, windowMs: HOUR }])],
])("if %s, the waits that still fit are admitted in order", async (_, meanwhile) => {
  const limiter = openKit().limiter("api", hourly(10));
  await limiter.peek("ann");
  const leaving = new AbortController();
  const waits = [1, 2, 2, 1].map((cost) => limiter.wait("ann", { cost, signal: leaving.signal }));
  const outcomes = Promise.allSettled(waits);
  await meanwhile(limiter);
  await waits[1];
  expect((await limiter.peek("ann")).remaining).toBe(1);
  leaving.abort();
  expect((await outcomes).map(({ value }) => value?.cost)).toEqual([1, 2, undefined, undefined]);
});

test("a wait that runs out or is aborted costs nothing, starts no block, and lets the next one by", async () => {
  const limiter = openKit().limiter("api", hourly(2, { blockMs: HOUR }));
  await limiter.consume("ann");
  const leaving = new AbortController();
  const aborted = limiter.wait("ann", { cost: 2, signal: leaving.signal });
  const late = limiter.wait("ann", { timeoutMs: 30 });
  const last = limiter.wait("ann");
  await expect(late).rejects.toMatchObject({ code: "WAIT_TIMEOUT" });
  expect(await limiter.wait("bo", { timeoutMs: 0 })).toMatchObject({ allowed: true });
  leaving.abort(new Error("left"));
  await expect(aborted).rejects.toThrow("left");
  expect(await last).toMatchObject({ allowed: true, remaining: 0 });
  await expect(limiter.wait("ann", { timeoutMs: 0 })).rejects.toMatchObject({ code: "WAIT_TIMEOUT" });
  expect((await limiter.peek("ann")).block).toBeUndefined();
});

test("an admission that arrives after the abort is given back", async () => {
  const limiter = openKit().limiter("api", hourly(1));
  const leaving = new AbortController();
  const aborted = limiter.wait("ann", { signal: leaving.signal });
  leaving.abort();
  await expect(aborted).rejects.toMatchObject({ name: "AbortError" });
  expect(await limiter.wait("ann", { timeoutMs: 10_000 })).toMatchObject({ allowed: true });
});

test("a waiter notices a reset on another instance, and the toolkit's closing", async () => {
  const kits = openKits(2);
  const [a, b] = kits.map((kit) => kit.limiter("api", hourly(1)));
  await Promise.all([a.consume("ann"), a.consume("bo")]);
  const [reset, closed] = [a.wait("ann"), b.wait("bo").catch(({ code }) => code)];
  await a.peek("ann");
  await b.reset("ann");
  await kits[1].close();
  expect([(await reset).allowed, await closed]).toEqual([true, "CLOSED"]);
});

test("bad input is named, and the number of waiters has a bound", async () => {
  const limiter = openKit().limiter("api", hourly(1));
  await expect(limiter.wait("ann", { timeout: 5 })).rejects.toThrow(/timeout is not one of/);
  await expect(limiter.wait("ann", { timeoutMs: -1 })).rejects.toThrow(/timeoutMs must/);
  await expect(limiter.wait("ann", { signal: {} })).rejects.toThrow(/signal must/);
  await expect(limiter.wait("ann", { cost: 2 })).rejects.toMatchObject({ code: "COST_TOO_HIGH" });
  await limiter.consume("ann");
  const waits = Array.from({ length: 10_001 }, () =>
    limiter.wait("ann", { timeoutMs: 1 }).catch(({ code }) => code),
  );
  expect((await Promise.all(waits)).slice(-2)).toEqual(["WAIT_TIMEOUT", "BUSY"]);
});

test("over HTTP a call waits for its turn, or runs out", async () => {
  const { api, kit } = await startApp();
  await kit.limiters.define("api", hourly(1));
  const wait = (timeoutMs?) => api.post("/v1/limiters/api/wait").send({ subject: "ann", timeoutMs });
  await wait().expect(200).expect("RateLimit", /r=0/);
  await wait(20).expect(503, /WAIT_TIMEOUT/);
  const waiting = wait().then();
  await kit.limiter("api").reset("ann");
  expect((await waiting).status).toBe(200);
});
