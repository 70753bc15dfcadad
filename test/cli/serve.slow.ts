import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CleanUp } from "../../cli/clean-up.js";
import { DataFolder } from "../../cli/embedded/data-folder.js";
import { embeddedRedisUrl } from "../../cli/embedded/redis.js";
import { stopChild } from "../support/child.js";
import { corral, serveEmbedded, tempFolder } from "../support/command.js";
import { REAL_TIMEOUTS } from "../support/processes.js";
import { newDatabase, openKit, stores } from "../support/stores.js";

function openFolder(dataDir: string) {
  const cleanUp = new CleanUp();
  onTestFinished(() => cleanUp.run());
  return new DataFolder(dataDir, cleanUp);
}

async function redisServers(dataDir: string) {
  const folder = openFolder(dataDir);
  const kit = openKit({
    redis: embeddedRedisUrl(folder, "state"),
    cacheRedis: embeddedRedisUrl(folder, "cache"),
    timeoutMs: 10_000,
  });
  const reports = await Promise.all(
    Object.values(kit.connections).map((redis) => redis.command<string>("INFO", "server")),
  );
  await kit.close();
  return reports.map((report) => ({
    pid: Number(/process_id:(\d+)/.exec(report)[1]),
    port: Number(/tcp_port:(\d+)/.exec(report)[1]),
  }));
}

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("the embedded stores are private, keep their data through a stop and a kill, and leave nothing running", {
  timeout: 180_000,
}, async () => {
  // Longer than a socket's path may be, and with a space.
  const dataDir = join(tempFolder(), "my data", "x".repeat(100));
  const first = await serveEmbedded(dataDir);
  expect(first.welcome).toContain(`${first.url}/docs`);
  expect(first.welcome).not.toContain(first.key);
  expect((await first.api.get("/v1/cache/stats")).body.loads).toBeGreaterThan(0);
  const flour = await first.guest.get("/v1/products?category=flour").expect("Cache-Status", /hit/);
  expect(flour.body.items).toHaveLength(20);
  for (const name of readdirSync(dataDir)) expect(statSync(join(dataDir, name)).mode & 0o077, name).toBe(0);
  const servers = await redisServers(dataDir);
  expect(servers.map(({ port }) => port)).toEqual([0, 0]);

  const second = await corral(["serve"], { DATA_DIR: dataDir, PORT: "0" });
  expect(second).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`in use by another Corral process (pid ${first.child.pid})`),
  });

  const login = await first.api.post("/v1/sessions").send({ userId: "alice" }).expect(201);
  await first.api.delete("/v1/products/SALT-01").expect(204);
  const changed = await first.api.put("/v1/eviction/cache").send({ policy: "allkeys-lfu" }).expect(200);
  expect(changed.body.persisted).toBe(true);
  await stopChild(first.child, "SIGINT");
  expect(first.child.exitCode).toBe(0);
  expect(servers.filter(({ pid }) => isRunning(pid))).toEqual([]);

  const restarted = await serveEmbedded(dataDir);
  await restarted.api.patch("/v1/products/SALT-02").send({ price: "1.25" }).expect(200);
  await restarted.api.post("/v1/queues/reports/jobs").send({ data: "kept" }).expect(201);
  await stopChild(restarted.child, "SIGKILL");

  const { api, guest, key } = await serveEmbedded(dataDir);
  expect(key).toBe(first.key);
  await guest.get("/v1/session").set("Cookie", login.headers["set-cookie"][0].split(";")[0]).expect(200);
  expect((await guest.get("/v1/products?category=salt")).body.items).toMatchObject([
    { sku: "SALT-02", price: "1.25" },
  ]);
  expect((await api.get("/v1/queues/reports")).body.counts.waiting).toBe(1);
  expect((await api.get("/v1/eviction")).body).toMatchObject({
    state: { policy: "noeviction" },
    cache: { policy: "allkeys-lfu" },
  });
});

test("an embedded Redis that dies is started again, and stops when the service is killed", async () => {
  const dataDir = tempFolder();
  const { child, api } = await serveEmbedded(dataDir, {
    DATABASE_URL: await newDatabase(),
    ...REAL_TIMEOUTS,
  });
  await api.post("/v1/queues/reports/jobs").send({ data: "kept" }).expect(201);
  const [state] = await redisServers(dataDir);
  process.kill(state.pid, "SIGKILL");
  await expect.poll(() => isRunning(state.pid)).toBe(false);
  await expect.poll(async () => (await api.get("/v1/queues/reports")).body.counts?.waiting).toBe(1);

  await stopChild(child, "SIGKILL");
  await expect
    .poll(() => readdirSync(join(dataDir, "run")).filter((name) => !name.startsWith("lock-")))
    .toEqual([]);
});

test("of processes that start together on one folder, at most one takes it", async () => {
  const dataDir = tempFolder();
  const holders = await Promise.all(Array.from({ length: 5 }, () => openFolder(dataDir).lock()));
  expect(holders.filter((holder) => holder === undefined)).toHaveLength(1);
});

test("a shared Redis needs secrets that every instance agrees on", async () => {
  const { status, stderr } = await corral(["serve"], {
    REDIS_URL: stores.redis,
    DATA_DIR: tempFolder(),
    PORT: "0",
  });
  expect(status).toBe(1);
  expect(stderr).toContain("API_KEYS and SESSION_SECRET: required");
});

test.each([
  ["TRUST_PROXY", "my proxy"],
  ["CORS_ORIGINS", "https://shop.example/path"],
  ["API_KEYS", "key:no-such-scope"],
])("a bad %s stops the service with its name", async (name, value) => {
  const env = { DATA_DIR: tempFolder(), DATABASE_URL: await newDatabase(), PORT: "0", [name]: value };
  expect(await corral(["serve"], env)).toMatchObject({ status: 1, stderr: expect.stringContaining(name) });
});

test("a port in use is named", async () => {
  const taken = createServer();
  await once(taken.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void taken.close());
  const { status, stderr } = await corral(["serve"], {
    DATA_DIR: tempFolder(),
    PORT: String(taken.address().port),
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/PORT: \d+ is in use/);
});

test("the docs and the API document are served from the package", async () => {
  const { guest } = await serveEmbedded(tempFolder(), { DATABASE_URL: await newDatabase() });
  expect((await guest.get("/openapi.yaml").buffer().expect(200)).text).toContain("openapi: 3.1.0");
  const page = await guest
    .get("/docs")
    .expect(200)
    .expect("Content-Security-Policy", /default-src 'self'/);
  const files = [...page.text.matchAll(/"(assets\/[^"]+)"/g)].map(([, file]) => file);
  expect(files).toHaveLength(3);
  for (const file of files) await guest.get(`/${file}`).expect(200);
});
