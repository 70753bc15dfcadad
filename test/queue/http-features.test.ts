import { expect, test } from "vitest";
import { API_KEY, startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { dataOf } from "./helpers.js";

const Q = "/v1/queues/reports";

async function start() {
  const app = await startApp();
  const send =
    (method) =>
    async (path, body, status = 200) =>
      (await app.api[method](path).send(body).expect(status)).body;
  const [post, patch] = [send("post"), send("patch")];
  const get = async (path, status = 200) => (await app.api.get(path).expect(status)).body;
  const reserve = async (queue = Q) => (await post(`${queue}/reserve`, { count: 10 })).items;
  return { ...app, get, post, patch, reserve };
}

test("an HTTP worker logs, stores steps, sleeps, retries later and gives back, all at no cost", async () => {
  const { get, post, patch, reserve } = await start();
  const { id } = await post(`${Q}/jobs`, { data: 1, maxAttempts: 1, name: "pdf", group: "a" }, 201);
  const job = `${Q}/jobs/${id}`;
  let [{ token }] = await reserve();
  await post(`${job}/logs`, { token, lines: ["begun"] });
  await post(`${job}/steps`, { token, name: "charge", result: { n: 1 } });
  await post(`${job}/steps`, { token, name: "charge", result: { n: 2 } });
  const sleep = { name: "nap", ms: 1e6 };
  for (const [path, body, state] of [
    ["sleep", sleep, "delayed"],
    ["retry-later", { delayMs: 1e6 }, "delayed"],
    ["release", {}, "waiting"],
  ]) {
    for (const _repeat of [1, 2])
      expect(await post(`${job}/${path}`, { token, ...body })).toMatchObject({ state, attempts: 0 });
    await patch(job, { delayMs: 0 });
    const [again] = await reserve();
    expect(again).toMatchObject({
      attempts: 1,
      logs: ["begun"],
      steps: [{ result: { n: 1 } }, { name: "nap" }],
    });
    token = again.token;
  }
  expect((await post(`${job}/sleep`, { token, ...sleep })).state).toBe("active");
  const waiting = get(`${job}?waitMs=60000`);
  await post(`${job}/fail`, { token, error: "KeyError", stack: "Traceback" });
  expect(await waiting).toMatchObject({
    state: "dead",
    failures: [{ message: "KeyError", stack: "Traceback" }],
  });
});

test("keys, groups, cancels and bulk changes work over HTTP", async () => {
  const { get, post, patch, reserve } = await start();
  const rateLimit = { limit: 100, windowMs: 1_000 };
  expect(await patch(Q, { groupConcurrency: 1, rateLimit })).toMatchObject({
    groupConcurrency: 1,
    rateLimit,
  });
  expect((await patch(`${Q}/groups/b`, { paused: true })).paused).toBe(true);
  const items = [
    { data: 1, group: "a", key: "a/1" },
    { data: 2, group: "a", name: "n", idempotencyKey: "i" },
    { data: 3, group: "b", timeoutMs: null },
  ];
  await post(`${Q}/jobs/batch`, { items }, 201);
  expect(await post(`${Q}/jobs`, { data: 9, key: "a/1" }, 201)).toMatchObject({ duplicate: true, data: 1 });
  const [{ id, token }] = await reserve();
  expect((await get(`${Q}/keys/a%2F1`)).id).toBe(id);
  await get(`${Q}/keys/none`, 404);
  expect((await get(`${Q}/groups`)).items.map(({ counts }) => counts.active)).toEqual([1, 0]);
  expect((await get(`${Q}/groups/b`)).counts.waiting).toBe(1);
  expect(dataOf((await get(`${Q}/jobs?order=desc`)).items)).toEqual([3, 2]);

  await post(`${Q}/jobs/${id}/cancel`);
  expect((await post(`${Q}/jobs/${id}/extend`, { token }, 409)).code).toBe("JOB_CANCELLED");
  const [second] = await reserve();
  await post(`${Q}/jobs/${second.id}/fail`, { token: second.token, retry: false });
  expect(await post(`${Q}/retry-jobs`, {})).toEqual({ count: 1 });
  expect(await post(`${Q}/remove-jobs`, { state: "waiting", name: "n" })).toEqual({ count: 1 });
  expect((await post(`${Q}/jobs`, { data: 1, runAt: "tomorrow" }, 400)).errors[0].field).toContain("runAt");
});

test("events stream over HTTP, and a schedule that was read can be put back", async () => {
  const { api, url, get, post, patch } = await start();
  await patch(Q, { keepEvents: 10 });
  const stream = await openStream(`${url}${Q}/events`);
  const { id } = await post(`${Q}/jobs`, { data: 1 }, 201);
  await stream.gets({ id: expect.any(String), type: "added", jobId: id });

  for (const [name, timing] of Object.entries({
    a: { everyMs: 1e6, overlap: false },
    b: { cron: "@daily" },
  })) {
    await api.put(`${Q}/schedules/${name}`).send(timing).expect(201);
    const schedule = await get(`${Q}/schedules/${name}`);
    await api.put(`${Q}/schedules/${name}`).send(schedule).expect(200, schedule);
  }
});

test("a flow is added, read and worked over HTTP", async () => {
  const { get, post, reserve } = await start();
  const flow = await post("/v1/flows", { queue: "reports", children: [{ queue: "parts", data: 1 }] }, 201);
  const [child] = await reserve("/v1/queues/parts");
  expect(await get(`/v1/flows/reports/${flow.id}`)).toMatchObject({
    state: "delayed",
    children: [{ state: "active" }],
  });
  await post(`/v1/queues/parts/jobs/${child.id}/complete`, { token: child.token, result: 7 });
  expect((await post(`${Q}/reserve`, { waitMs: 60_000 })).items[0].id).toBe(flow.id);
  expect((await get(`${Q}/jobs/${flow.id}/children`)).items).toMatchObject([
    { id: child.id, state: "completed", result: 7 },
  ]);
  const bad = await post("/v1/flows", { queue: "reports", children: [{ queue: "parts", delay: 5 }] }, 400);
  expect(bad.errors[0].field).toContain("children.0.delay");
});

test("a number that a double cannot hold keeps its digits in data, steps and results", async () => {
  const { url } = await start();
  const big = '{"id":1234567890123456789}';
  const headers = { Authorization: `Bearer ${API_KEY}`, "Content-Type": "application/json" };
  const call = async (path, body) =>
    (await fetch(url + path, { method: body && "POST", headers, body })).text();
  expect(await call(`${Q}/jobs`, `{"data":${big}}`)).toContain(big);
  await call("/v1/flows", `{"queue":"top","children":[{"queue":"reports","data":${big}}]}`);
  const reserved = await call(`${Q}/reserve`, '{"count":2}');
  expect(reserved.split(big)).toHaveLength(3);
  const { id, token, parent } = JSON.parse(reserved).items[1];
  await call(`${Q}/jobs/${id}/steps`, `{"token":"${token}","name":"s","result":${big}}`);
  expect(
    (await call(`${Q}/jobs/${id}/complete`, `{"token":"${token}","result":${big}}`)).split(big),
  ).toHaveLength(4);
  await expect.poll(() => call(`/v1/queues/top/jobs/${parent.id}/children`)).toContain(big);
});

test("a filter that is put in the query is refused, and no job is touched", async () => {
  const { api, kit } = await startApp();
  await kit.queue("q").add(1, { name: "pdf" });
  await api.post("/v1/queues/q/remove-jobs?name=email").send({ state: "waiting" }).expect(400, /name/);
  await api.post("/v1/queues/q/retry-jobs?name=email").send({}).expect(400, /name/);
  expect((await kit.queue("q").status()).counts.waiting).toBe(1);
});
