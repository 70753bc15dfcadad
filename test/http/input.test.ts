import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { API_KEY, startApp } from "../support/app.js";

const JOBS = "/v1/queues/reports/jobs";
const nested = (depth: number) => `{"data":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

test.each([
  ["cut short", '{"data":', 400],
  ["not an object", "[]", 400],
  ["nested 64 deep", nested(64), 201],
  ["nested 65 deep", nested(65), 400],
  ["nested 200,000 deep", nested(200_000), 400],
  ["with a number past the largest", '{"data":1e999}', 400],
  ["over 1 MB", JSON.stringify({ data: "x".repeat(1_100_000) }), 413],
])("a JSON body %s gets its status", async (_, body, status) => {
  const { api } = await startApp();
  await api.post(JOBS).type("json").send(body).expect(status);
  expect((await api.get("/v1/queues/reports")).body.counts.waiting).toBe(status === 201 ? 1 : 0);
});

test("a body of another type is told which type to send", async () => {
  const { api } = await startApp();
  const { body } = await api.post(JOBS).type("form").send('{"data":1}').expect(415);
  expect(body.detail).toContain("application/json");
});

test("each wrong or unknown field is named", async () => {
  const { api } = await startApp();
  const { body } = await api.post(JOBS).send({ data: 1, delayMs: "soon", delay: 5 }).expect(400);
  expect(body.errors.map((error) => error.field).sort()).toEqual(["delay", "delayMs"]);
});

test("a name is any text of up to 256 characters", async () => {
  const { api } = await startApp();
  for (const name of ["a/b?c#d", "{x}:*", "çay 茶", "__proto__", "🌾".repeat(256)]) {
    await api
      .post(`/v1/queues/${encodeURIComponent(name)}/jobs`)
      .send({ data: name })
      .expect(201);
    const { body } = await api.post(`/v1/queues/${encodeURIComponent(name)}/reserve`).send({ count: 9 });
    expect(body.items.map((job) => job.data)).toEqual([name]);
  }
  await api.get(`/v1/queues/${"x".repeat(257)}`).expect(400);
  await api.get("/v1/queues/%E0%A4").expect(400);
});

test("a trailing slash is another path, so it cannot delete the board", async () => {
  const { api } = await startApp();
  await api.put("/v1/leaderboards/season").send({}).expect(201);
  await api.delete("/v1/leaderboards/season/").expect(404);
  await api.get("/v1/leaderboards/season").expect(200);
});

test("the log has the request id and the route, and no key, cookie or session id", async () => {
  const lines: string[] = [];
  const { api, signIn } = await startApp({
    logger: pino({ level: "trace" }, { write: (line) => lines.push(line) }),
  });
  const alice = await signIn("alice");
  await alice.get("/v1/session").expect(200);
  const { body } = await api.patch(`/v1/sessions/${alice.sessionId}`).send({ unknown: 1 }).expect(400);
  expect(JSON.parse(lines.at(-1))).toMatchObject({
    requestId: body.requestId,
    route: "PATCH /v1/sessions/{id}",
    status: 400,
  });
  for (const secret of [API_KEY, alice.cookie.split("=")[1], alice.sessionId])
    expect(lines.join()).not.toContain(secret);
});

test("a query string or an Idempotency-Key that a write ignores is warned of", async () => {
  const warnings = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  onTestFinished(() => warnings.mockRestore());
  const { api } = await startApp();
  await api.post(`${JOBS}?delayMs=5000`).send({ data: 1 }).expect(201);
  await api.post("/v1/sessions").set("Idempotency-Key", "once").send({ userId: "ann" }).expect(201);
  expect(warnings.mock.calls.map(([message]) => message)).toEqual([
    expect.stringMatching(/jobs was sent a query string/),
    expect.stringMatching(/sessions was sent an Idempotency-Key/),
  ]);
});
