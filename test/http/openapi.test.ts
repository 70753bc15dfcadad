import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { document } from "../support/contract.js";
import { ROOT } from "../support/processes.js";

const operations = Object.values(document.paths).flatMap((methods) => Object.values(methods));

test("openapi.yaml is what the declarations give (mend it with npm run openapi)", () => {
  expect(parse(readFileSync(`${ROOT}/openapi.yaml`, "utf8"))).toEqual(document);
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
