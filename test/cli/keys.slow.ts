import { expect, test } from "vitest";
import { clientFor, startApp } from "../support/app.js";
import { corral } from "../support/command.js";
import { newPrefix, openKit, stores } from "../support/stores.js";

const bearer = (key: string) => ({ Authorization: `Bearer ${key}` });

test("corral keys makes, lists and revokes the service's keys", async () => {
  const prefix = newPrefix();
  const { url } = await startApp({ kit: openKit({ prefix }) });
  const keys = (...args: string[]) =>
    corral(["keys", ...args], { REDIS_URL: stores.redis, KEY_PREFIX: prefix, REDIS_TIMEOUT_MS: "10000" });
  const key = (await keys("create", "deploy", "--scope", "queues:read", "cache:read")).stdout.trim();
  await clientFor(url, bearer(key)).get("/v1/cache/stats").expect(200);
  expect((await keys("list")).stdout).toContain("deploy   queues:read cache:read");
  expect((await keys("revoke", key)).stdout).toContain("(deploy)");
  expect(await keys("revoke", key)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no such API key"),
  });
});
