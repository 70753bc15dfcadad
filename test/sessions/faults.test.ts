import { expect, test } from "vitest";
import { printed, stopChild } from "../support/child.js";
import { startProxy } from "../support/fault-proxy.js";
import { startNode } from "../support/processes.js";
import { keysMatching, newPrefix, startRedis, stores } from "../support/stores.js";
import { command, openKit, startApp } from "./support.js";

test("a process killed amid logins leaves no key without a TTL, and no session outside its index", async () => {
  const prefix = newPrefix();
  const child = startNode("test/sessions/log-in-forever.js", [stores.redis, prefix]);
  await printed(child, /2000 logins/);
  await stopChild(child);

  const kit = openKit({ prefix });
  const keys = await keysMatching(kit.connections.state, `${prefix}:*`);
  expect(keys.length).toBeGreaterThan(2_000);
  expect(await Promise.all(keys.map((key) => command(kit, "PTTL", key)))).not.toContain(-1);
  await Promise.all(Array.from({ length: 500 }, (_, n) => kit.sessions.destroyAll(`user${n}`)));
  const ids = keys.flatMap((key) => /session:\{(.*)\}$/.exec(key)?.[1] ?? []);
  expect(await Promise.all(ids.map((id) => kit.sessions.exists(id)))).not.toContain(true);
});

test("with Redis stopped or frozen the answer is 503, never 401, and the same cookie works afterwards", async () => {
  const redis = await startRedis({ appendonly: "yes", appendfsync: "always" });
  const { api, signIn, kit } = await startApp({ kit: openKit({ redis: redis.url }) });
  await expect.poll(() => kit.connections.state.isUp).toBe(true);
  const ann = await signIn("ann");
  for (const [fail, recover] of [
    [redis.kill, redis.start],
    [redis.freeze, redis.thaw],
  ]) {
    await fail();
    await ann.get("/v1/session").expect(503).expect("Retry-After", "1");
    await ann.delete("/v1/session").expect(503);
    const login = await api.post("/v1/sessions").send({ userId: "bo" }).expect(503);
    expect(login.headers["set-cookie"]).toBeUndefined();
    await recover();
    await expect
      .poll(
        async () =>
          (await ann.get("/v1/session").expect(({ status }) => expect(status).not.toBe(401))).status,
      )
      .toBe(200);
  }
});

test("a script flush between calls fails none of them", async () => {
  const redis = await startRedis();
  const { sessions } = openKit({ redis: redis.url, timeoutMs: 10_000 });
  const flushed = (call) => redis.call("SCRIPT", "FLUSH").then(call);
  for (const round of [1, 2]) {
    const { id } = await flushed(() => sessions.create({ userId: "ann" }));
    await flushed(() => sessions.update(id, { data: { round } }));
    expect(await flushed(() => sessions.touch(id))).toEqual({ userId: "ann" });
    expect((await flushed(() => sessions.list("ann"))).items).toMatchObject([{ id, data: { round } }]);
    expect(await flushed(() => sessions.destroyAll("ann"))).toBe(1);
  }
});

test("a full server refuses logins and changes, and still reads, renews and logs out", async () => {
  const redis = await startRedis();
  const { api, signIn } = await startApp({ kit: openKit({ redis: redis.url, timeoutMs: 10_000 }) });
  const [ann, bo, cy] = [await signIn("ann"), await signIn("bo"), await signIn("cy")];
  await redis.call("CONFIG", "SET", "maxmemory", "1");
  await redis.call("SCRIPT", "FLUSH");

  expect((await api.post("/v1/sessions").send({ userId: "di" }).expect(503)).body.code).toBe("REDIS_FULL");
  await ann
    .patch("/v1/session")
    .send({ userData: { a: 1 } })
    .expect(503);
  await ann.get("/v1/session").expect(200);
  await api.get("/v1/sessions?userId=ann").expect(200);
  await ann.delete("/v1/session").expect(204);
  await api.delete(`/v1/sessions/${bo.sessionId}`).expect(204);
  await api.delete("/v1/sessions?userId=cy").expect(204);
  await cy.get("/v1/session").expect(401);
  expect(await redis.call("KEYS", "*:session:*")).toEqual([]);
});

test("a login whose reply is lost sets no cookie, and leaves nothing that logging out everywhere misses", async () => {
  const redis = await startRedis();
  const proxy = await startProxy(redis.url);
  const { api, kit } = await startApp({ kit: openKit({ redis: proxy.url, timeoutMs: 10_000 }) });
  void proxy.swallowReply(/maxBytes/);
  const login = await api.post("/v1/sessions").send({ userId: "ann" }).expect(503);
  expect([login.body.code, login.headers["set-cookie"]]).toEqual(["REDIS_NO_REPLY", undefined]);
  await expect.poll(() => kit.connections.state.isUp).toBe(true);
  expect(await kit.sessions.destroyAll("ann")).toBe(1);
  expect(await redis.call("KEYS", "*:session:*")).toEqual([]);
});
