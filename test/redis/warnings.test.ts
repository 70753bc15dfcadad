import { expect, onTestFinished, test } from "vitest";
import { createToolkit } from "../../src/index.js";
import { openKit, startRedis } from "../support/stores.js";
import { watchWarnings } from "../support/warnings.js";

test("a misspelt option of a toolkit or of a failure is named once, and the call goes on", async () => {
  const warnings = watchWarnings();
  openKit({ cacheredis: "redis://127.0.0.1" });
  const mail = openKit({ cacheredis: "redis://127.0.0.1" }).queue("mail");
  await mail.add("hello");
  const [{ id, token }] = await mail.reserve();
  expect(await mail.fail(id, token, "offline", { retries: 0 })).toMatchObject({ state: "delayed" });
  expect(warnings()).toEqual([expect.stringContaining('"cacheredis"'), expect.stringContaining('"retries"')]);
});

test("without onError, workers with a wrong password give one warning, and not one for each refusal", async () => {
  const warnings = watchWarnings();
  const server = await startRedis({ requirepass: "right" });
  const kit = createToolkit({ redis: `redis://:mistyped@127.0.0.1:${server.port}` });
  onTestFinished(() => kit.close());
  for (const name of ["mail", "reports"]) kit.queue(name).work(() => undefined);

  const refusals = async () =>
    Number(/errorstat_WRONGPASS:count=(\d+)/.exec(await server.call("INFO", "errorstats"))?.[1]);
  await expect.poll(refusals).toBeGreaterThan(3);
  expect(warnings().filter((text) => text.includes("REDIS_DENIED"))).toHaveLength(1);
});
