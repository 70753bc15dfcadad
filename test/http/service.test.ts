import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { openKit, startRedis } from "../support/stores.js";

test("/readyz names what is away or full, and is 503 only when nothing can serve", async () => {
  const [state, cache] = await Promise.all([startRedis(), startRedis()]);
  const { guest } = await startApp({ kit: openKit({ redis: state.url, cacheRedis: cache.url }) });
  const expectReadiness = (code: number, status: string, [state, cache]: string[]) => {
    const store = (condition: string) => (condition === "away" ? "down" : "up");
    const stores = { state: store(state), cache: store(cache) };
    return guest.get("/readyz").expect(code, { status, stores, conditions: { state, cache } });
  };
  await expectReadiness(200, "ok", ["ok", "ok"]);
  await state.call("CONFIG", "SET", "maxmemory", 1);
  await expectReadiness(200, "degraded", ["full", "ok"]);
  await state.call("CONFIG", "SET", "maxmemory", 0);
  await cache.kill();
  await expectReadiness(200, "degraded", ["ok", "away"]);
  await state.kill();
  await expectReadiness(503, "unavailable", ["away", "away"]);
  await guest.get("/healthz").expect(200, { status: "ok" });
});

test("/readyz is 503 once the service begins to stop", async () => {
  const { guest, stopping } = await startApp();
  stopping.abort();
  expect((await guest.get("/readyz").expect(503)).body.status).toBe("stopping");
});

test("an unknown path or method gets a problem that carries the request id", async () => {
  const { guest } = await startApp();
  const missing = await guest.get("/v1/nothing").set("X-Request-Id", "trace-7").expect(404);
  expect(missing.type).toBe("application/problem+json");
  expect(missing.body).toMatchObject({ status: 404, code: "NOT_FOUND", requestId: "trace-7" });
  await guest.post("/healthz").expect(405).expect("Allow", "GET, HEAD");
  await guest.get("/docs/").expect(308).expect("Location", "../docs");
});
