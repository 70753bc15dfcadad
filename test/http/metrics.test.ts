import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findProgram } from "../../src/local-servers/programs.js";
import { renderMetrics } from "../../src/metrics/index.js";
import { API_KEY, startApp } from "../support/app.js";
import { ROOT } from "../support/processes.js";
import { startShop } from "../support/shop.js";
import { openKit, startRedis } from "../support/stores.js";

const promtool = findProgram("promtool");
const runPromtool = (args: string[], input?: string) =>
  spawnSync(promtool, args, { cwd: ROOT, input, encoding: "utf8" });
const ONCE = { limits: [{ limit: 1, windowMs: 60_000 }] };

test("/metrics counts requests by their pattern, cache events, jobs and limiter decisions", async () => {
  const { api, kit } = await startApp();
  await api.post("/v1/queues/mail/jobs").send({ data: 1 }).expect(201);
  await api.get("/v1/secret-path").expect(404);
  await kit.cache.getOrLoad("secret-key", () => 1, { ttlMs: 60_000 });
  for (let count = 0; count < 3; count++) await kit.limiter("login", ONCE).consume("secret-subject");

  const { text } = await api.get("/metrics").expect(200);
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'corral_http_request_duration_seconds_count{route="POST /v1/queues/{name}/jobs",status="201"} 1',
      "corral_cache_loads_total 1",
      'corral_jobs{state="waiting"} 1',
      'corral_queue_jobs{queue="mail",state="waiting"} 1',
      'corral_limiter_decisions_total{limiter="login",decision="allowed"} 1',
      'corral_limiter_decisions_total{limiter="login",decision="refused"} 2',
    ]),
  );
  expect(text).toMatch(/corral_redis_used_memory_bytes\{role="state"\} [1-9]/);
  expect(text).not.toContain("secret");
});

test("without the service, queues past maxQueues are summed, and a name is only text", async () => {
  const kit = openKit();
  for (const name of ['a"\n\\', "a,state:dead", "b", "c"]) await kit.queue(name).add(1);
  const waiting = (await renderMetrics(kit, { maxQueues: 2 }))
    .split("\n")
    .filter((line) => /^corral.*"waiting"/.test(line));
  expect(waiting).toEqual([
    'corral_jobs{state="waiting"} 4',
    'corral_queue_jobs{queue="a\\"\\n\\\\",state="waiting"} 1',
    'corral_queue_jobs{queue="a,state:dead",state="waiting"} 1',
    'corral_queue_jobs{queue="(other)",state="waiting"} 2',
  ]);
  await expect(renderMetrics(kit, { maxQueue: 2 })).rejects.toThrow(/maxQueue is not/);
});

test("a queue's totals count completions and failed attempts, and its wait is the oldest job's", async () => {
  const kit = openKit();
  const mail = kit.queue("mail");
  const jobs = await mail.addMany([1, 2, 3, 4].map((data) => ({ data, maxAttempts: 1 })));
  const [first, second] = await mail.reserve({ count: 2 });
  await mail.complete(first.id, first.token);
  await mail.fail(second.id, second.token, "no");
  await mail.cancelJob(jobs[2].id);
  await kit.queue("paused").add(1);
  await kit.queue("paused").configure({ paused: true });
  await expect.poll(async () => (await kit.queue("paused").status()).oldestWaitingMs).toBeGreaterThan(0);

  const text = await renderMetrics(kit, { maxQueues: 1 });
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'corral_queue_completed_total{queue="mail"} 1',
      'corral_queue_failed_total{queue="mail"} 1',
      'corral_queue_jobs{queue="mail",state="dead"} 2',
      'corral_queue_cancelled_jobs{queue="mail"} 1',
      'corral_queue_oldest_waiting_seconds{queue="(other)"} 0',
    ]),
  );
  expect(Number(/oldest_waiting_seconds\{queue="mail"\} (.*)/.exec(text)[1])).toBeGreaterThan(0);
});

test("every metric that the alerts and the docs name is served", async () => {
  const { api, kit } = await startShop();
  await api.post("/v1/queues/mail/jobs").send({ data: 1 });
  await kit.limiter("login", ONCE).consume("ann");
  const served = (await api.get("/metrics")).text.match(/corral_\w+/g);
  for (const file of ["monitoring/alerts.yml", "docs/monitoring.md"])
    for (const name of readFileSync(`${ROOT}/${file}`, "utf8").match(/corral_\w+[a-z]\b/g))
      expect(served).toContain(name);
});

test("a key that names resources sees the metrics of those alone, and a scraper's sees all", async () => {
  const apiKeys = [API_KEY, "narrow:metrics:read+queues:write:mail", "scraper:metrics:read"];
  const { guest, kit } = await startApp({ apiKeys });
  for (const name of ["mail", "payroll"]) await kit.queue(name).add(1);
  await kit.limiter("payroll", ONCE).consume("ann");
  const seenBy = async (key: string) =>
    (await guest.get("/metrics").auth(key, { type: "bearer" }).expect(200)).text;
  expect(await seenBy("narrow")).toContain('corral_jobs{state="waiting"} 1');
  expect(await seenBy("narrow")).not.toContain("payroll");
  expect(await seenBy("scraper")).toContain('queue="payroll"');
});

test("/metrics says when Redis is full or away, and gives no figure that it could not read", async () => {
  const redis = await startRedis();
  const { api, kit } = await startApp({ kit: openKit({ redis: redis.url, onError() {} }) });
  await kit.queue("mail").add(1);
  await redis.call("CONFIG", "SET", "maxmemory", 1);
  await api
    .get("/metrics")
    .expect(/corral_redis_full\{role="state"\} 1/)
    .expect(/corral_jobs\{state="waiting"\} 1/);
  await redis.kill();
  const { text } = await api.get("/metrics").expect(200);
  expect(text).toContain('corral_store_up{store="state"} 0');
  expect(text).not.toMatch(/^corral_(jobs|queue|redis)/m);
});

test.skipIf(!promtool)("promtool accepts the metrics and the alert rules", async () => {
  const { api, kit } = await startShop();
  await api.post("/v1/queues/mail/jobs").send({ data: 1 });
  await kit.limiter("login", ONCE).consume("ann");
  const { text } = await api.get("/metrics");
  const own = text.split("\n").filter((line) => line.includes("corral_"));
  expect(runPromtool(["check", "metrics"], `${own.join("\n")}\n`)).toMatchObject({ status: 0, stderr: "" });
  expect(runPromtool(["check", "rules", "monitoring/alerts.yml"])).toMatchObject({ status: 0, stderr: "" });
  expect(runPromtool(["test", "rules", "test/http/alerts.test.yml"])).toMatchObject({
    status: 0,
    stderr: "",
  });
});
