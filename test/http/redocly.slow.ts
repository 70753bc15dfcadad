import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../support/processes.js";

test("openapi.yaml passes Redocly's rules, with every example valid", async () => {
  const env = { ...process.env, REDOCLY_TELEMETRY: "off", REDOCLY_SUPPRESS_UPDATE_NOTICE: "true" };
  const args = [
    "node_modules/@redocly/cli/bin/cli.js",
    "lint",
    "openapi.yaml",
    "--config=test/http/redocly.yaml",
    "--format=json",
  ];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT, env }).catch(
    (failure) => failure,
  );
  expect(JSON.parse(stdout).problems).toEqual([]);
});
