import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { stopChild } from "../support/child.js";
import { corral, serveEmbedded, tempFolder } from "../support/command.js";
import { newDatabase } from "../support/stores.js";

/** A PATH that starts with a program which answers as that version of Redis does, and never serves. */
function pathWith(version: string, says: string) {
  const folder = tempFolder();
  const script = `#!/bin/sh\n[ "$1" = --version ] && echo "Redis server v=${version} sha=0" && exit\necho "${says}"\n`;
  writeFileSync(join(folder, "redis-server"), script, { mode: 0o755 });
  return folder + delimiter + process.env.PATH;
}

test.each([
  ["LANG names a locale that is not installed", () => ({ LANG: "xx_XX.UTF-8", LC_ALL: "xx_XX.UTF-8" })],
  [
    "the first Redis on the PATH is too old",
    () => ({ PATH: pathWith("6.2.6", "Ready to accept connections") }),
  ],
  [
    "the first Redis on the PATH cannot read the folder",
    () => ({ PATH: pathWith("7.0.15", "Can't handle RDB format version 14") }),
  ],
])("the service starts and stores when %s", async (_, env) => {
  const { api } = await serveEmbedded(tempFolder(), { DATABASE_URL: await newDatabase(), ...env() });
  await api.post("/v1/queues/reports/jobs").send({ data: 1 }).expect(201);
});

test("a folder that no installed Redis can read is named, and left as it was", async () => {
  const env = { DATA_DIR: tempFolder(), DATABASE_URL: await newDatabase(), PORT: "0" };
  const first = await serveEmbedded(env.DATA_DIR, env);
  await first.api.post("/v1/queues/reports/jobs").send({ data: 1 }).expect(201);
  await stopChild(first.child, "SIGTERM");

  const folder = join(env.DATA_DIR, "redis-state/appendonlydir");
  const base = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".rdb")),
  );
  const saved = readFileSync(base);
  writeFileSync(base, Buffer.concat([Buffer.from("REDIS0999"), saved.subarray(9)]));
  expect(await corral(["serve"], env)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/DATA_DIR: .*redis-state was saved in a format.*Install the Redis/),
  });

  writeFileSync(base, saved);
  const { api } = await serveEmbedded(env.DATA_DIR, env);
  expect((await api.get("/v1/queues/reports")).body.counts.waiting).toBe(1);
});
