import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { API_KEY } from "../support/app.js";
import { tempFolder } from "../support/command.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { startShop } from "../support/shop.js";

test("a client generated from openapi.yaml compiles and runs", async () => {
  const { url } = await startShop();
  const folder = tempFolder();
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  cpSync(join(ROOT, "test/examples/generated-client.ts"), join(folder, "client.ts"));
  const run = async (file: string, ...args: string[]) => {
    const { status, stdout, stderr } = await finished(startNode(file, args));
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };

  await run("node_modules/openapi-typescript/bin/cli.js", "openapi.yaml", "-o", join(folder, "api.ts"));
  const options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  await run("node_modules/typescript/bin/tsc", ...options, join(folder, "client.ts"));
  const seen = await run(join(folder, "client.js"), url, API_KEY);
  expect(JSON.parse(seen)).toEqual([1, "waiting", 0, "INVALID_INPUT"]);
});
