import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import request from "supertest";
import { describe, expect, test } from "vitest";
import { requireProgram } from "../../src/local-servers/programs.js";
import { API_KEY, SESSION_SECRET } from "../support/app.js";
import { printed, stopChild } from "../support/child.js";
import { tempFolder } from "../support/command.js";
import { PATIENT_TIMEOUTS, startNode } from "../support/processes.js";
import { hasRelease, releaseFile } from "../support/release.js";
import { newDatabase, newPrefix, stores } from "../support/stores.js";

const RELEASED = releaseFile("dist/cli/main.js");
const CURRENT = "dist/cli/main.js";
/** The release cannot see a Redis in the checkout's own tools folder. */
const PATH = dirname(requireProgram("redis")) + delimiter + process.env.PATH;

async function serve(program: string, env: Record<string, string>) {
  const child = startNode(program, ["serve"], { PATH, PORT: "0", ...PATIENT_TIMEOUTS, ...env });
  const [, url] = await printed(child, /(http:\/\/127\.0\.0\.1:\d+)\D/);
  const key = env.API_KEYS ?? readFileSync(join(env.DATA_DIR, "api-key"), "utf8").trim();
  const client = (headers) => request.agent(url).set(headers);
  const bearer = { Authorization: `Bearer ${key}` };
  async function signIn(userId: string) {
    const { headers } = await client(bearer).post("/v1/sessions").send({ userId }).expect(201);
    return headers["set-cookie"][0].split(";")[0];
  }
  return { child, key, signIn, api: client(bearer), user: (Cookie: string) => client({ Cookie }) };
}

const order = (api, key: string) =>
  api
    .post("/v1/orders")
    .set("Idempotency-Key", key)
    .send({ userId: "ann", items: [{ sku: "RYE", quantity: 2 }] });

/** Stores something in each store, and gives what a client would keep. */
async function visit({ api, signIn }) {
  await api
    .put("/v1/products/RYE")
    .send({ name: "Rye", price: "9.50", category: "rye", stock: 10 })
    .expect(201);
  await api.put("/v1/leaderboards/season").send({ mode: "add" }).expect(201);
  await api.post("/v1/leaderboards/season/scores").send({ member: "ann", score: 5 }).expect(200);
  return { cookie: await signIn("ann"), orderId: (await order(api, "first").expect(201)).body.id };
}

/** The `count`th service to take over finds all that came before, and places one more order. */
async function takeOver({ api, user }, { cookie, orderId }, count: number) {
  expect((await user(cookie).get("/v1/session").expect(200)).body.userId).toBe("ann");
  await user(cookie)
    .patch("/v1/session")
    .send({ userData: { [`visit${count}`]: true } })
    .expect(200);
  expect(Object.keys((await user(cookie).get("/v1/session")).body.userData)).toHaveLength(count);
  expect((await order(api, "first")).body).toMatchObject({ id: orderId, total: "19.00" });
  await order(api, `order ${count}`).expect(201);
  expect((await api.get("/v1/products/RYE")).body.stock).toBe(8 - 2 * count);
  expect((await user(cookie).get("/v1/orders")).body.items).toHaveLength(count + 1);
  await expect.poll(async () => (await api.get("/v1/queues/fulfilment")).body.counts.waiting).toBe(count + 1);
  const scored = await api.post("/v1/leaderboards/season/scores").send({ member: "ann", score: 5 });
  expect(scored.body.score).toBe(5 + 5 * count);
}

describe.skipIf(!hasRelease)("the service", { timeout: 240_000 }, () => {
  test("opens the release's data folder, which the release then opens again", async () => {
    const env = { DATA_DIR: tempFolder() };
    const first = await serve(RELEASED, env);
    const kept = await visit(first);
    await first.api.put("/v1/eviction/cache").send({ policy: "allkeys-lfu" }).expect(200);
    await stopChild(first.child, "SIGTERM");

    for (const [index, program] of [CURRENT, RELEASED, CURRENT].entries()) {
      const service = await serve(program, env);
      expect(service.key).toBe(first.key);
      expect((await service.api.get("/v1/eviction")).body.cache.policy).toBe("allkeys-lfu");
      await takeOver(service, kept, index + 1);
      await stopChild(service.child, "SIGTERM");
    }
  });

  test("shares one Redis and one Postgres with the release", async () => {
    const env = {
      REDIS_URL: stores.redis,
      CACHE_REDIS_URL: stores.cacheRedis,
      DATABASE_URL: await newDatabase(),
      KEY_PREFIX: newPrefix(),
      API_KEYS: API_KEY,
      SESSION_SECRET,
    };
    const released = await serve(RELEASED, env);
    const kept = await visit(released);
    const current = await serve(CURRENT, env);
    for (const [index, service] of [current, released, current].entries())
      await takeOver(service, kept, index + 1);

    await current.user(kept.cookie).delete("/v1/session").expect(204);
    await released.user(kept.cookie).get("/v1/session").expect(401);
    await released
      .user(await current.signIn("bob"))
      .get("/v1/session")
      .expect(200);
  });
});
