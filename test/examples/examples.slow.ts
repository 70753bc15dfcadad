import { once } from "node:events";
import request from "supertest";
import { expect, test } from "vitest";
import { API_KEY, SESSION_SECRET } from "../support/app.js";
import { printed } from "../support/child.js";
import { finished, startNode } from "../support/processes.js";
import { newPrefix, stores } from "../support/stores.js";

test("an app that mounts Corral shares its data, and keeps its own routes and headers", async () => {
  const env = { REDIS_URL: stores.redis, KEY_PREFIX: newPrefix(), API_KEYS: API_KEY, SESSION_SECRET };
  const child = startNode("examples/mounted-app.js", [], { ...env, PORT: "0" });
  const [, url] = await printed(child, /(http:\S+)\/\n/);
  const api = request.agent(url).auth(API_KEY, { type: "bearer" });
  await api.put("/corral/v1/leaderboards/season").send({}).expect(201);
  await api.post("/corral/v1/leaderboards/season/scores").send({ member: "alice", score: 9500 }).expect(200);

  const podium = await request(url).get("/podium").expect(200);
  expect(podium.body).toMatchObject([{ member: "alice", rank: 1 }]);
  expect(podium.headers["content-security-policy"]).toBeUndefined();
  await request(url).get("/corral").expect(308).expect("Location", "/corral/");
  await request(url).get("/corral/docs").expect(200);

  child.disconnect();
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("the supertest example passes", async () => {
  const child = startNode("--test-reporter=tap", ["examples/supertest-suite.js"], {
    REDIS_URL: stores.redis,
  });
  expect(await finished(child)).toMatchObject({ status: 0, stdout: expect.stringContaining("# pass 2\n") });
});
