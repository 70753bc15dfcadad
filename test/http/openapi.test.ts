import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { document } from "../support/contract.js";
import { ROOT } from "../support/processes.js";

const operations = Object.values(document.paths).flatMap((methods) => Object.values(methods));

test("openapi.yaml is what the declarations give (mend it with npm run openapi)", () => {
  expect(parse(readFileSync(`${ROOT}/openapi.yaml`, "utf8"))).toEqual(document);
});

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

test("every operation has an id of its own, examples and its error replies", () => {
  expect(new Set(operations.map((operation) => operation.operationId)).size).toBe(operations.length);
  for (const { operationId, requestBody, responses } of operations) {
    const bodies = [requestBody, ...Object.values(responses)].flatMap((part) =>
      Object.values(part?.content ?? {}),
    );
    for (const body of bodies.filter(({ schema }) => schema.format !== "binary"))
      expect(body.example, operationId).toBeDefined();
    expect(responses[500], operationId).toBeDefined();
  }
});

test("a parameter has an example if a call needs it, and not otherwise, since /docs fills examples in", () => {
  for (const { operationId, parameters = [] } of operations) {
    for (const { name, required = false, example, schema } of parameters)
      expect.soft((example ?? schema.example) !== undefined, `${operationId} ${name}`).toBe(required);
  }
});
