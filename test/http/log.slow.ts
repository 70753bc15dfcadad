import { expect, test } from "vitest";
import { startService } from "../support/processes.js";
import { newDatabase, newPrefix } from "../support/stores.js";

test("a warning is a JSON line of the service's log, like every other line", async () => {
  const { child, api } = await startService({ KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase() });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await api.post("/v1/sessions?ignored=1").send({ userId: "ann" }).expect(201);
  await expect.poll(() => log).toMatch(/IGNORED_INPUT.*\n/);
  const lines = log.trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: 40, code: "CORRAL_IGNORED_INPUT" }),
  );
});
