import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { drain, startTestToolkit } from "../../src/testing/index.js";
import { finished, ROOT, startNode } from "../support/processes.js";

const page = readFileSync(`${ROOT}/docs/testing.md`, "utf8");
const [forVitest, forNode] = [...page.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);

// The page's first example declares its test here.
const imports = { drain, startTestToolkit, expect, onTestFinished, test };
new Function(...Object.keys(imports), forVitest.replace(/^import .*/gm, ""))(...Object.values(imports));

test("the page's example for node:test passes, and its process exits", async () => {
  const { status, stdout } = await finished(startNode("--input-type=module", ["--eval", forNode], {}));
  expect(stdout).toMatch(/pass 1\b/);
  expect(status).toBe(0);
});
