import { once } from "node:events";
import { connect } from "node:net";
import request from "supertest";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../cli/http-server.js";
import { openStream } from "../support/event-stream.js";
import { startService } from "../support/processes.js";
import { newDatabase, newPrefix } from "../support/stores.js";

test("during a start the process is alive and not ready, and it keeps connections as long as it is told", async () => {
  const server = await listen({ host: "127.0.0.1", port: 0, keepAliveMs: 620_000 });
  onTestFinished(() => server.close());
  await request(server.url).get("/healthz").expect(200, { status: "ok" });
  await request(server.url).get("/readyz").expect(503);
  expect((await fetch(`${server.url}/healthz`)).headers.get("keep-alive")).toBe("timeout=620");
});

test("a connection that has sent nothing does not hold up the stop", async () => {
  const server = await listen({ host: "127.0.0.1", port: 0, keepAliveMs: 65_000 });
  const silent = connect(Number(new URL(server.url).port), "127.0.0.1");
  await once(silent, "connect");
  // The request under way would be cut off along with a silent connection that had been waited for.
  const entered = new Promise((resolve) =>
    server.serve((_req, res) => {
      silent.once("close", () => res.end("finished"));
      resolve(undefined);
    }),
  );
  const reply = fetch(server.url).then((answer) => answer.text());
  await entered;
  await server.close();
  expect(await reply).toBe("finished");
});

test("after SIGTERM, /readyz is 503 for SHUTDOWN_DELAY_MS while requests and streams are served", async () => {
  const env = { KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase(), SHUTDOWN_DELAY_MS: "2000" };
  const { child, url, api, guest } = await startService(env);
  const stream = await openStream(`${url}/v1/notifications/ann/stream`);
  const exit = once(child, "exit");
  child.kill("SIGTERM");
  await expect.poll(async () => (await guest.get("/readyz")).status).toBe(503);
  await api
    .post("/v1/notifications/ann")
    .set("Connection", "keep-alive")
    .send({ data: "late" })
    .expect(201)
    .expect("Connection", "close");
  await stream.gets("late");
  await stream.ended;
  expect(await exit).toEqual([0, null]);
});

test("with no OpenTelemetry SDK, a request's traceparent still reaches its own job, and no other", async () => {
  const { api } = await startService({ KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase() });
  const traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  await api.post("/v1/queues/mail/jobs").set({ traceparent }).send({ data: 1 }).expect(201);
  await api.post("/v1/queues/mail/jobs").send({ data: 2 }).expect(201);
  const { body } = await api.post("/v1/queues/mail/reserve").send({ count: 2 }).expect(200);
  expect(body.items).toMatchObject([{ traceparent }, { traceparent: null }]);
});
