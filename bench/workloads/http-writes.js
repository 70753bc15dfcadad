import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { jobData } from "../fixtures/data.js";
import { CONNECTIONS, measureRequests } from "../fixtures/http-load.js";
import { startService, withKey } from "../fixtures/service.js";
import { faster } from "../harness/goals.js";
import { times, trialsOf } from "../harness/measure.js";
import { startHttpServer } from "../harness/server.js";
import { sum } from "../harness/statistics.js";

const FASTIFY = new URL("../fixtures/fastify-server.js", import.meta.url);
const LIMIT = { limit: 1_000_000, windowMs: 3_600_000 };
const [ADD, CONSUME] = ["add a job", "consume from a limiter"];
const [WITH_BULLMQ, WITH_FLEXIBLE] = ["Fastify with BullMQ", "Fastify with rate-limiter-flexible"];

async function startCorral(context) {
  const service = await startService(context);
  await service.call("PUT", "/limiters/api", { limits: [LIMIT] });
  return service;
}

async function startFastify({ redisUrl }) {
  const key = randomUUID();
  return withKey(await startHttpServer(FASTIFY, [redisUrl, key, LIMIT.limit, LIMIT.windowMs]), key);
}

/** Each connection repeats a POST with its own body. */
async function posting(context, server, path, bodyOf, expectedStatus) {
  const requests = await times(CONNECTIONS, (number) => ({
    method: "POST",
    path: `/v1${path}`,
    headers: server.headers,
    body: JSON.stringify(bodyOf(number)),
  }));
  return measureRequests(context, server, requests, ({ status }) => status === expectedStatus);
}

const adding = trialsOf(ADD, { Corral: startCorral, [WITH_BULLMQ]: startFastify }, async (context, start) => {
  const server = await start(context);
  const job = (number) => ({ data: jobData(number) });
  const { figures, replies } = await posting(context, server, "/queues/jobs/jobs", job, 201);
  assert.equal((await server.call("GET", "/queues/jobs")).counts.waiting, replies);
  return figures;
});

const consuming = trialsOf(
  CONSUME,
  { Corral: startCorral, [WITH_FLEXIBLE]: startFastify },
  async (context, start) => {
    const server = await start(context);
    const path = "/limiters/api/consume";
    const charge = (number) => ({ subject: `user${number}` });
    const { figures, replies } = await posting(context, server, path, charge, 200);
    const used = async (number) => LIMIT.limit - (await server.call("POST", path, charge(number))).remaining;
    assert.equal(sum(await times(CONNECTIONS, used)), replies + CONNECTIONS);
    return figures;
  },
);

export const trials = [...adding, ...consuming];

export const needsPostgres = true;

export const goals = [
  faster("Add a job over HTTP", ADD, WITH_BULLMQ, 1.5),
  faster("Consume from a limiter over HTTP", CONSUME, WITH_FLEXIBLE, 1.5),
];
