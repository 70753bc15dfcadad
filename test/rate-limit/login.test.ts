import { once } from "node:events";
import express from "express";
import session from "express-session";
import { Passport } from "passport";
import { Strategy } from "passport-local";
import request from "supertest";
import { describe, expect, onTestFinished, test } from "vitest";
import { limitAttempts, SessionStore } from "../../routes/index.js";
import { startApp } from "../support/app.js";
import { exampleIn, runExample } from "../support/docs.js";
import { gate } from "../support/gate.js";
import { openKit, openKits, startRedis } from "../support/stores.js";

const HOUR = 3_600_000;
const rules = (limit, more = {}) => ({ limits: [{ limit, windowMs: HOUR }], blockMs: 9 * HOUR, ...more });

/** Two instances of an app with Passport, and the login route exactly as the page prints it. */
async function startSites(whileChecking = async () => undefined) {
  const kits = openKits(2);
  const checked = [];
  const servers = await Promise.all(
    kits.map(async (kit) => {
      const passport = new Passport();
      passport.serializeUser((user, done) => done(null, user.id));
      passport.use(
        new Strategy(async (id, password, done) => {
          checked.push(password);
          await whileChecking();
          done(null, password === "right" && { id });
        }),
      );
      const store = new SessionStore({ kit });
      const app = express().use(
        express.json(),
        session({ store, secret: "s", resave: false, saveUninitialized: false }),
      );
      await runExample(exampleIn("docs/rate-limits.md", "passport"), { app, kit, passport, limitAttempts });
      const server = app.listen(0, "127.0.0.1");
      await once(server, "listening");
      onTestFinished(() => server.close().closeAllConnections());
      return server;
    }),
  );
  let turn = 0;
  return {
    checked,
    /** Where the login redirects to, or else its status. */
    async logIn(password) {
      const reply = await request(servers[turn++ % 2])
        .post("/login")
        .send({ username: "ann", password });
      return reply.headers.location ?? reply.status;
    },
    standing: async () => (await kits[0].limiters.open("login")).peek("127.0.0.1"),
  };
}

const times = (count, call) => Promise.all(Array.from({ length: count }, call));

describe("the page's login recipe", () => {
  test("blocks after five wrong passwords, though each is a redirect, and a right one between clears none", async () => {
    const { logIn, standing } = await startSites();
    const replies = [];
    for (const password of ["a", "b", "c", "d", "right", "e", "f", "right"])
      replies.push(await logIn(password));
    expect(replies).toEqual(["/login", "/login", "/login", "/login", "/", "/login", 429, 429]);
    expect((await standing()).block.reason).toBe("failed-attempts");
  });

  test("checks five of thirty guesses that come at once", async () => {
    const { logIn, checked, standing } = await startSites();
    const replies = await times(30, () => logIn("wrong"));
    expect([checked.length, replies.filter((reply) => reply === 429).length]).toEqual([5, 25]);
    expect((await standing()).block.reason).toBe("failed-attempts");
  });

  test("lets in more right passwords at once than the limit", async () => {
    const checking = gate();
    const { logIn, checked, standing } = await startSites(checking.wait);
    const replies = times(8, () => logIn("right"));
    await expect.poll(() => checked.length).toBe(5);
    expect((await standing()).remaining).toBe(0);
    checking.open();
    expect(await replies).toEqual(Array(8).fill("/"));
    expect(await standing()).toMatchObject({ allowed: true, remaining: 5 });
  });
});

describe.each(["fixed-window", "sliding-window", "token-bucket"])("%s", (algorithm) => {
  test("a failure starts no block while another attempt may still succeed", async () => {
    const [a, b] = openKits(2).map((kit) => kit.limiter("login", rules(2, { algorithm })));
    const [right, wrong] = [await a.attempt("ann"), await b.attempt("ann")];
    expect((await b.attempt("ann", { timeoutMs: 0 })).allowed).toBe(false);
    await wrong.fail();
    const waiting = b.attempt("ann");
    await right.succeed();
    await a.finishAttempt("ann", right.id, { succeeded: true });
    await a.finishAttempt("ann", wrong.id, { succeeded: true });
    const second = await waiting;
    expect(second).toMatchObject({ allowed: true, remaining: 0 });
    await second.fail();
    expect((await a.attempt("ann")).retryAfterMs).toBeGreaterThan(8 * HOUR);
  });
});

test("one succeed covers two limiters and a skipped request, and one's refusal is no failure under the other", async () => {
  const kit = openKit();
  const [byAddress, byAccount] = [kit.limiter("address", rules(9)), kit.limiter("account", rules(1))];
  const skip = (req) => "skip" in req.query;
  const client = request(
    express().post(
      "/:password",
      limitAttempts(byAddress, { key: () => "here", skip }),
      limitAttempts(byAccount, { key: () => "ann", skip }),
      async (req, res) => {
        if (req.params.password === "right") await res.locals.attempt.succeed();
        res.end();
      },
    ),
  );
  for (const path of ["/right", "/right", "/wrong", "/right?skip"]) await client.post(path).expect(200);
  await client.post("/right").expect(429);
  expect((await byAddress.peek("here")).remaining).toBe(8);
  expect(() => limitAttempts(byAddress, { key: "ip" })).toThrow(/key must be a function/);
  expect(() => limitAttempts(byAddress, { refundIf: () => true })).toThrow(/refundIf is not one of/);
});

test("with Redis away, the local count keeps only failures", async () => {
  const server = await startRedis();
  await server.kill();
  const limiter = openKit({ redis: server.url, timeoutMs: 50 }).limiter(
    "login",
    rules(1, { onOutage: "local" }),
  );
  const allowed = [];
  for (const outcome of ["succeed", "succeed", "fail", "succeed", "succeed"]) {
    const attempt = await limiter.attempt("ann");
    allowed.push(attempt.allowed);
    await attempt[outcome]();
  }
  expect(allowed).toEqual([true, true, true, false, false]);
});

test("over HTTP an attempt is begun and finished", async () => {
  const { api, kit } = await startApp();
  await kit.limiters.define("login", rules(1));
  const begin = () => api.post("/v1/limiters/login/attempts").send({ subject: "ann" });
  for (const succeeded of [true, false]) {
    const { id } = (await begin().expect(200)).body;
    await api.post("/v1/limiters/login/attempts/finish").send({ subject: "ann", id, succeeded }).expect(204);
  }
  expect((await begin().expect(429)).body.retryAfterMs).toBeGreaterThan(8 * HOUR);
});
