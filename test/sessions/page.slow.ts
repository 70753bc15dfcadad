import request from "supertest";
import { expect, test } from "vitest";
import { exampleIn } from "../support/docs.js";
import { freePort } from "../support/ports.js";
import { startNode } from "../support/processes.js";
import { startRedis } from "../support/stores.js";

/** Runs a page's opening example as a program, and gives its URL. */
async function startExample(page) {
  const [redis, port] = [await startRedis(), await freePort()];
  const env = { REDIS_URL: redis.url, PORT: String(port), SESSION_SECRET: "s" };
  // The example listens on every address, and a test should not.
  const code = exampleIn(page, "app.listen").replace("?? 3000", '?? 3000, "127.0.0.1"');
  startNode("--input-type=module", ["--eval", code], env);
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(() => fetch(url).then(Boolean, () => false)).toBe(true);
  return url;
}

test("the opening examples of the pages on sessions and rate limits run", async () => {
  const [sessions, limits] = await Promise.all(["docs/sessions.md", "docs/rate-limits.md"].map(startExample));
  const [phone, laptop] = [request.agent(sessions), request.agent(sessions)];
  for (const device of [phone, laptop]) await device.post("/login").expect(204);
  await laptop.post("/sign-out-other-devices").expect(200, { ended: 1 });
  expect((await laptop.get("/devices").expect(200)).body.items).toHaveLength(1);
  await request(limits).get("/").expect(200, "Hello").expect("RateLimit-Policy", '"api";q=100;w=60');
});
