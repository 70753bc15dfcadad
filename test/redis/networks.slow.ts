import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { withDeadline } from "../../src/support/deadline.js";
import { keepDoing } from "../faults/load.js";
import { startProxy } from "../support/fault-proxy.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { startCluster } from "../topology/servers.js";
import { codeOf, connected, count, freezeWhileClosing } from "./support.js";

const MB = 1_000_000;
const text = (bytes: number) => "x".repeat(bytes);

/** A toolkit behind a link, whose session is read all the while. `check` finds that nothing failed or was cut. */
async function behindLink(bytesPerSecond: number, oneWayMs = 100) {
  const server = await startRedis();
  const proxy = await startProxy(server.url);
  proxy.throttle(bytesPerSecond, oneWayMs);
  const prefix = newPrefix();
  const errors = [];
  const kit = openKit({ redis: proxy.url, prefix, onError: (error) => errors.push(error) });
  const near = openKit({ redis: server.url, prefix, timeoutMs: 10_000 });
  await expect.poll(() => kit.connections.state.isUp).toBe(true);
  kit.connections.state.on("up", () => errors.push("reconnected"));
  const stop = keepDoing(1, 50, () => kit.sessions.list("ann"));
  const check = async () => {
    await stop();
    expect(errors).toEqual([]);
  };
  return { kit, near, check };
}

test.each([
  { name: "a job of 900 kB at 1 MB/s", rate: MB, jobs: 1, bytes: 900_000 },
  { name: "40 jobs of 500 kB at 100 Mbit/s", rate: 12.5 * MB, jobs: 40, bytes: 500_000 },
])("$name, and the job behind, are added and run once", async ({ rate, jobs, bytes }) => {
  const { kit, check } = await behindLink(rate);
  const queue = kit.queue("large");
  await Promise.all([...Array(jobs).fill(text(bytes)), "small"].map((data) => queue.add(data)));
  let runs = 0;
  queue.work(async () => void runs++, { concurrency: 100 });
  await expect.poll(async () => (await queue.status()).counts.completed).toBe(jobs + 1);
  expect(runs).toBe(jobs + 1);
  await check();
});

test("large notifications and those behind them all arrive, and another channel can be joined meanwhile", async () => {
  const { kit, near, check } = await behindLink(MB);
  const sizes = [];
  await kit.notifications.subscribe("ann", ({ data }) => sizes.push(data.length));
  const sent = [MB, MB, 1, 2, 3, 4, 5];
  for (const size of sent) await near.notifications.publish("ann", text(size));
  await kit.notifications.subscribe("bob", () => undefined);
  await expect.poll(() => sizes).toEqual(sent);
  await check();
});

test("a cache value of 1 MB is a hit, and 1,000 jobs of 1 kB are added", async () => {
  const { kit, near, check } = await behindLink(MB);
  const load = (cache, value) => cache.getOrLoad("page", async () => value, { ttlMs: 60_000 });
  await load(near.cache, text(MB));
  expect(await load(kit.cache, "a miss")).toHaveLength(MB);
  const jobs = Array.from({ length: 1_000 }, () => ({ data: text(1_000) }));
  expect(await kit.queue("many").addMany(jobs)).toHaveLength(1_000);
  await check();
});

test("an upload that takes several timeouts is left alone", async () => {
  const { kit, check } = await behindLink(MB / 4);
  await kit.queue("large").add(text(MB));
  await check();
});

test("a server that freezes during an upload is reported within 2 s", async () => {
  const server = await startRedis();
  const redis = await connected(server.url);
  server.freeze();
  const upload = codeOf(redis.command("SET", "large", text(8 * MB)));
  expect(await withDeadline(upload, 2_000, () => new Error("late"))).toBe("REDIS_NO_REPLY");
});

test("an upload on a socket that died, to a server that lives, fails in the end", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const redis = await connected(proxy.url);
  proxy.drop();
  proxy.heal();
  expect(await codeOf(redis.command("SET", "large", text(50_000)))).toBe("REDIS_NO_REPLY");
});

test("a socket that a NAT forgot during a quiet spell costs no call", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const redis = await connected(proxy.url);
  proxy.drop();
  proxy.heal();
  await pause(1_000);
  expect(await redis.run(count, ["n"], [])).toBe(1);
});

test.each(["one server", "a Cluster"])(
  "on %s, neither an idle timeout nor a freeze costs a call",
  async (kind) => {
    const config = { timeout: 1, hz: 100 };
    const started = kind === "a Cluster" ? await startCluster(() => config) : await startRedis(config);
    const kit = openKit({ redis: started.url });
    const redis = kit.connections.state;
    await expect.poll(() => redis.isUp).toBe(true);
    let outages = 0;
    redis.on("down", () => outages++);
    // These keys lie on three masters.
    const countAll = () => Promise.all(["a", "b", "c"].map((key) => redis.run(count, [key], [])));
    await countAll();
    for (const expected of [2, 3]) {
      const node = redis.nodes("master")[0];
      await new Promise((resolve) => node.once("close", resolve));
      expect(await countAll()).toEqual([expected, expected, expected]);
    }
    freezeWhileClosing(started.masters ?? [started], 1_200);
    expect(await countAll()).toEqual([4, 4, 4]);
    freezeWhileClosing(started.masters ?? [started]);
    expect(await kit.health()).toEqual({ state: "up", cache: "up" });
    expect(outages).toBe(0);
  },
);

test("a Cluster without INFO, behind slow links, moves a value that takes several timeouts", async () => {
  const { masters } = await startCluster(() => ({ "rename-command": 'INFO ""' }));
  const natMap = {};
  for (const master of masters) {
    const proxy = await startProxy(master.url);
    proxy.throttle(MB / 2, 20);
    natMap[`127.0.0.1:${master.port}`] = { host: "127.0.0.1", port: Number(new URL(proxy.url).port) };
  }
  const redis = await connected({ nodes: Object.values(natMap), natMap });
  expect(await redis.command("SET", "large", text(MB))).toBe("OK");
  expect(await redis.command("GET", "large")).toHaveLength(MB);
});
