import fastifyCookie from "@fastify/cookie";
import fastifySession from "@fastify/session";
import fastify from "fastify";
import { createClient, createCluster, createSentinel } from "redis";
import { expect, onTestFinished, test } from "vitest";
import { SessionStore } from "../../routes/index.js";
import { parseRedisUrl } from "../../src/redis/address.js";
import { startRedis, stores } from "../support/stores.js";
import { keysOf, openStore } from "./support.js";

const shared = parseRedisUrl(stores.redis);

test("a node-redis client lends its address, login and database, and the store ends and resumes with it", async () => {
  const { port } = await startRedis({ requirepass: "p@ss" });
  for (const options of [
    { url: `redis://:p%40ss@127.0.0.1:${port}/3` },
    { socket: { host: "127.0.0.1", port }, password: "p@ss", database: 4 },
  ]) {
    const client = createClient(options);
    const store = openStore({ client });
    const read = () => store.get("sid").catch(({ code }) => code);
    await client.connect();
    await store.set("sid", { a: 1 });
    expect(await client.dbSize()).toBe(1);
    await client.close();
    await expect.poll(read).toBe("REDIS_UNAVAILABLE");
    await client.connect();
    await expect.poll(read).toEqual({ a: 1 });
    await client.close();
  }
});

test.runIf("nodes" in shared)("a node-redis Cluster lends its nodes", async () => {
  const client = createCluster({
    rootNodes: shared.nodes.map(({ host, port }) => ({ url: `redis://${host}:${port}` })),
  });
  const store = openStore({ client });
  await client.connect();
  await store.set("sid", { userId: "ann" });
  expect(await keysOf(store)).toHaveLength(2);
  await client.close();
  await expect.poll(() => store.get("sid").catch(({ code }) => code)).toBe("REDIS_UNAVAILABLE");
});

test("a node-redis client that cannot be copied is refused with the remedy", () => {
  const open = (client) => () => new SessionStore({ client });
  const credentialsProvider = { type: "async-credentials-provider", credentials: async () => ({}) };
  expect(open(createClient({ keyPrefix: "app:" }))).toThrow(/keyPrefix.*start of prefix/);
  expect(open(createClient({ credentialsProvider }))).toThrow(/credentialsProvider/);
  expect(open(createSentinel({ name: "main", sentinelRootNodes: [] }))).toThrow(/redis\+sentinel:/);
});

test("@fastify/session 11.1, under which a logout could be undone, is refused with the reason", async () => {
  const store = openStore();
  const app = fastify()
    .register(fastifyCookie)
    .register(fastifySession, { store, secret: "s".repeat(32), cookie: { secure: false } })
    .get("/", async () => "hello");
  onTestFinished(() => app.close());
  const reply = await app.inject("/");
  expect([reply.statusCode, reply.body]).toEqual([
    500,
    expect.stringMatching(/@fastify\/session.*kit\.sessions/),
  ]);
  expect(await keysOf(store)).toEqual([]);
});
