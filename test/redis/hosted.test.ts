import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { openKit, startRedis } from "../support/stores.js";
import { AS_BEFORE_7, codeOf, connected, count, failSnapshot, freezeWhileClosing } from "./support.js";

const OK = { status: "up", condition: "ok", message: null };

/** One address before a server that is then demoted. It never reaches its successor, and keeps its sockets. */
async function behindOneAddress() {
  const [first, second] = await Promise.all([startRedis(), startRedis()]);
  const [address, nowhere] = await Promise.all([startProxy(first.url), startProxy(second.url)]);
  nowhere.cut();
  return {
    url: address.url,
    second,
    demote: () => first.call("REPLICAOF", "127.0.0.1", new URL(nowhere.url).port),
    move: () => address.moveTo(second.url),
  };
}

test("after a failover behind one address, no write fails, their order holds, and listeners follow", async () => {
  const { url, second, demote, move } = await behindOneAddress();
  const kit = openKit({ redis: url, timeoutMs: 10_000 });
  const heard = [];
  await kit.notifications.subscribe("ann", ({ data }) => heard.push(data));
  await demote();
  move();
  const counts = Array.from({ length: 20 }, () => kit.connections.state.run(count, ["n"], []));
  expect(await Promise.all(counts)).toEqual(counts.map((_, index) => index + 1));
  expect(await second.call("GET", "n")).toBe("20");
  await expect.poll(() => second.call("PUBSUB", "CHANNELS")).toHaveLength(1);
  await kit.notifications.publish("ann", "moved");
  await expect.poll(() => heard).toEqual(["moved"]);
});

test("until the address moves, writes are refused, reads work, and health says read-only", async () => {
  const { url, demote, move } = await behindOneAddress();
  const kit = openKit({ redis: url, timeoutMs: 10_000 });
  const redis = kit.connections.state;
  await redis.run(count, ["n"], []);
  await demote();
  for (let round = 0; round < 20; round++) {
    const calls = [redis.run(count, ["n"], []), redis.command("GET", "n")];
    expect(await Promise.all(calls.map(codeOf))).toEqual(["REDIS_READ_ONLY", "ok"]);
  }
  expect((await kit.healthDetails()).state).toMatchObject({ status: "up", condition: "read-only" });
  move();
  await expect.poll(async () => (await kit.healthDetails()).state).toEqual(OK);
});

test("a caller's reconnectOnError is obeyed, but cannot have a command sent twice", async () => {
  const server = await startRedis();
  const reconnectOnError = ({ message }) => (message.startsWith("WRONGTYPE") ? 2 : false);
  const client = new Redis(server.url, { lazyConnect: true, reconnectOnError });
  onTestFinished(() => client.disconnect());
  const redis = await connected(client, { timeoutMs: 10_000 });
  const before = await redis.command("CLIENT", "ID");
  await server.call("LPUSH", "list", "a");
  expect(await codeOf(redis.command("GET", "list"))).toBe("REDIS_ERROR");
  expect(await redis.command("CLIENT", "ID")).not.toBe(before);
  expect(await server.call("INFO", "commandstats")).toContain("cmdstat_get:calls=1,");
});

test("a connection that closed while the process was frozen costs no call, and is no outage", async () => {
  const server = await startRedis();
  const redis = await connected(server.url, { timeoutMs: 10_000 });
  let outages = 0;
  redis.on("down", () => outages++);
  await redis.run(count, ["n"], []);
  freezeWhileClosing([server]);
  expect(await Promise.all([redis.run(count, ["n"], []), redis.runBatched(count, ["n"], [])])).toEqual([
    2, 3,
  ]);
  expect(outages).toBe(0);
});

test.each([
  ["renamed", { "rename-command": 'INFO ""' }, ""],
  ["denied", { user: "app on >secret ~* &* +@all -info" }, "app:secret@"],
])("a server whose INFO is %s works", async (_, config, login) => {
  const { port } = await startRedis(config);
  const kit = openKit({ redis: `redis://${login}127.0.0.1:${port}`, timeoutMs: 10_000 });
  const queue = kit.queue("doubling");
  queue.work(async ({ data }) => 2 * data);
  expect(await queue.waitForResult((await queue.add(21)).id)).toBe(42);
  expect((await kit.healthDetails()).state).toEqual(OK);
});

test("a missing password is named, told once to onError, and mended without a restart", async () => {
  const server = await startRedis({ requirepass: "secret" });
  const errors = [];
  const kit = openKit({ redis: server.url, onError: (error) => errors.push(error.code) });
  const message = expect.stringMatching(/^The state server refused the login/);
  await expect
    .poll(async () => (await kit.healthDetails()).state)
    .toEqual({ status: "down", condition: "misconfigured", message });
  await server.call("CONFIG", "SET", "requirepass", "");
  await expect.poll(async () => (await kit.health()).state).toBe("up");
  expect(errors).toEqual(["REDIS_DENIED"]);
});

test("a refusal names what the ACL forbids, and admits when a script had begun", async () => {
  const server = await startRedis({ user: "default on nopass ~mine &* +@all -incr -get" });
  const redis = await connected(server.url, { timeoutMs: 10_000 });
  await expect(redis.command("GET", "mine")).rejects.toThrow(/refused the call.*the command GET/);
  await expect(redis.command("SET", "theirs", 1)).rejects.toThrow(/forbid one of Corral's keys\. /);
  await expect(redis.run(count, ["mine"], [])).rejects.toThrow(/part-way.*earlier writes stand/);
});

test("a server before 7.0 is down, and every error gives the version needed", async () => {
  const proxy = await startProxy((await startRedis()).url);
  proxy.rewrite(...AS_BEFORE_7);
  const kit = openKit({ redis: proxy.url, timeoutMs: 10_000 });
  expect(await kit.health()).toEqual({ state: "down", cache: "down" });
  expect((await kit.healthDetails()).state.message).toMatch(/Redis 7\.0 or later/);
  await expect(kit.queue("mail").add({})).rejects.toThrow(/^REDIS_ERROR.*Redis 7\.0 or later/);
});

test("a server that cannot save is up and read-only", async () => {
  const server = await startRedis();
  const kit = openKit({ redis: server.url, timeoutMs: 10_000 });
  const mend = await failSnapshot(server);
  expect(await kit.health()).toEqual({ state: "up", cache: "up" });
  const message = expect.stringContaining("cannot save to its disk");
  expect((await kit.healthDetails()).state).toEqual({ status: "up", condition: "read-only", message });
  await mend();
  expect((await kit.healthDetails()).state).toEqual(OK);
});

test("a server is full for as long as it refuses writes of the size in use", async () => {
  const server = await startRedis({ maxmemory: "6mb" });
  const kit = openKit({ redis: server.url, timeoutMs: 10_000 });
  let key = 0;
  while ((await codeOf(kit.connections.state.command("SET", `k${key++}`, "x".repeat(200_000)))) === "ok");
  expect((await kit.healthDetails()).state).toMatchObject({ status: "up", condition: "full" });
  await server.call("FLUSHALL", "SYNC");
  expect((await kit.healthDetails()).state).toEqual(OK);
});
