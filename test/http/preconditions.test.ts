import { expect, test } from "vitest";
import { startApp } from "../support/app.js";

const BOARD = "/v1/leaderboards/season";

test("If-None-Match: * creates and does not replace, and If-Match: * the other way round", async () => {
  const { api } = await startApp();
  await api.put(BOARD).set("If-Match", "*").send({}).expect(412);
  await api.get(BOARD).expect(404);
  await api.put(BOARD).set("If-None-Match", "*").send({ mode: "add" }).expect(201);
  await api.put(BOARD).set("If-None-Match", "*").send({}).expect(412);
  expect((await api.get(BOARD)).body.mode).toBe("add");
  await api.put(BOARD).set("If-Match", "*").send({}).expect(200);
});

test("where there are no ETags, If-Match with a tag writes nothing, and If-None-Match with one holds", async () => {
  const { api } = await startApp();
  const add = (header: string) =>
    api.post("/v1/queues/mail/jobs").set(header, '"a", W/"b"').send({ data: 1 });
  expect((await add("If-Match").expect(412)).body.code).toBe("PRECONDITION_FAILED");
  await add("If-None-Match").expect(201);
  await api.delete("/v1/queues/mail").set("If-Match", '"a"').expect(412);
  expect((await api.get("/v1/queues/mail")).body.counts.waiting).toBe(1);
});
