import { once } from "node:events";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { createToolkit } from "../../src/index.js";
import { startProxy } from "../support/fault-proxy.js";
import { finished, startNode } from "../support/processes.js";
import { openKit, startRedis, stores } from "../support/stores.js";
import { codeOf, connected, count } from "./support.js";

test("a frozen server fails the calls in flight, then fails new ones unsent, then recovers", async () => {
  const server = await startRedis();
  const redis = await connected(server.url);
  server.freeze();
  expect(await codeOf(redis.command("PING"))).toBe("REDIS_NO_REPLY");
  expect(await codeOf(redis.run(count, ["n"], []))).toBe("REDIS_UNAVAILABLE");
  server.thaw();
  await once(redis, "up");
  expect(await redis.run(count, ["n"], [])).toBe(1);
});

test.each([true, false])(
  "a database that cannot be selected is refused, and never swapped for 0 (ready check: %s)",
  async (enableReadyCheck) => {
    const server = await startRedis({ databases: 2, user: "app on >secret ~* +@all -select" });
    const open = (options) =>
      openKit({ redis: { host: "127.0.0.1", port: server.port, enableReadyCheck, ...options } }).connections
        .state;
    const [missing, forbidden] = [open({ db: 2 }), open({ db: 1, username: "app", password: "secret" })];
    const write = (redis) => redis.command("SET", "key", "value").catch((error) => error.message);
    await expect.poll(() => write(missing)).toMatch(/^REDIS_DENIED.*no such database/);
    await expect.poll(() => write(forbidden)).toMatch(/^REDIS_DENIED.*ACL/);

    await server.call("ACL", "SETUSER", "app", "+select");
    await expect.poll(() => write(forbidden)).toBe("OK");
    expect(String(await server.call("INFO", "keyspace")).match(/db\d/g)).toEqual(["db1"]);
  },
);

test("a link that silently drops everything is replaced", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const redis = await connected(proxy.url);
  proxy.drop();
  expect(await codeOf(redis.command("PING"))).toBe("REDIS_NO_REPLY");
  await expect.poll(() => redis.client.status).toBe("connect");
  proxy.heal();
  await expect.poll(() => codeOf(redis.command("PING"))).toBe("ok");
});

test.each([
  ["a URL", (url: string) => url],
  ["a caller's client on ioredis's defaults", (url: string) => new Redis(url, { lazyConnect: true })],
])("a script whose reply was lost is not run again, given %s", async (_, target) => {
  const proxy = await startProxy((await startRedis()).url);
  const redis = await connected(target(proxy.url));
  proxy.swallowReply();
  expect(await codeOf(redis.run(count, ["n"], []))).toBe("REDIS_NO_REPLY");
  await expect.poll(() => redis.isUp).toBe(true);
  expect(await redis.command("GET", "n")).toBe("1");
});

test("a busy event loop is not mistaken for a dead server", async () => {
  const redis = await connected((await startRedis()).url);
  // From a timer, so that other timers come due before any socket is read.
  const reply = await new Promise((resolve) =>
    setTimeout(() => {
      resolve(redis.command("PING"));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 * redis.timeoutMs);
    }),
  );
  expect(reply).toBe("PONG");
});

test("a server that is away at start is found when it comes", async () => {
  const server = await startRedis();
  await server.kill();
  const redis = openKit({ redis: server.url }).connections.state;
  expect(await codeOf(redis.command("PING"))).toBe("REDIS_UNAVAILABLE");
  await server.start();
  await expect.poll(() => codeOf(redis.command("PING"))).toBe("ok");
});

test("a full, read-only or forbidding server is named as such", async () => {
  const server = await startRedis();
  const redis = await connected(server.url);
  const write = () => Promise.all([1, 2].map(() => codeOf(redis.runBatched(count, ["n"], []))));

  await server.call("CONFIG", "SET", "maxmemory", "1");
  expect(await write()).toEqual(["REDIS_FULL", "REDIS_FULL"]);
  await server.call("CONFIG", "SET", "maxmemory", "0");
  await server.call("REPLICAOF", "127.0.0.1", (await startRedis()).port);
  expect(await write()).toEqual(["REDIS_READ_ONLY", "REDIS_READ_ONLY"]);
  await server.call("REPLICAOF", "NO", "ONE");
  await server.call("ACL", "SETUSER", "default", "-incr");
  expect(await write()).toEqual(["REDIS_DENIED", "REDIS_DENIED"]);
});

test("a wrong password is named, and not repeated", async () => {
  const server = await startRedis({ requirepass: "right" });
  const redis = openKit({ redis: `redis://:mistyped@127.0.0.1:${server.port}` }).connections.state;
  const error = await redis.command("PING").catch((thrown) => thrown);
  expect(error.code).toBe("REDIS_DENIED");
  expect(JSON.stringify([error.message, error.cause, error.cause.message])).not.toContain("mistyped");
});

test("closing lets earlier calls finish, refuses later ones, and leaves a caller's client open", async () => {
  const client = new Redis((await startRedis()).url);
  onTestFinished(() => client.disconnect());
  const kit = createToolkit({ redis: client });
  const earlier = kit.connections.state.runBatched(count, ["n"], []);
  await kit.close();
  expect(await earlier).toBe(1);
  expect(await codeOf(kit.connections.state.command("PING"))).toBe("CLOSED");
  expect(await client.get("n")).toBe("1");
});

test("the copy of a caller's client ends when that client does", async () => {
  const client = new Redis((await startRedis()).url);
  const redis = await connected(client);
  await client.quit();
  await expect.poll(() => redis.client.status).toBe("end");
});

test.each([{ keyPrefix: "app:" }, { stringNumbers: true }, { replyMapping: "resp3" }])(
  "a client with %j is refused",
  (options) => {
    expect(() => createToolkit({ redis: new Redis({ ...options, lazyConnect: true }) })).toThrow(
      "INVALID_SETTING",
    );
  },
);

test("a toolkit that is closed before it connects lets its process exit, whatever its timeout", async () => {
  const code = `const { createToolkit } = await import("redis-corral");
    for (const turns of [0, 1, 2, 3, 5, 8]) {
      const kit = createToolkit({ redis: process.env.REDIS_URL, timeoutMs: 60_000 });
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      await kit.close();
    }`;
  const child = startNode("--input-type=module", ["-e", code], { REDIS_URL: stores.redis });
  expect(await finished(child)).toEqual({ status: 0, stdout: "", stderr: "" });
}, 30_000);
