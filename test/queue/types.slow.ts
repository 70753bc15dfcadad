import { expect, test } from "vitest";
import { finished, startNode } from "../support/processes.js";

test("TypeScript ties each name to its data and result, and shows that a Date arrives as text", async () => {
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const tsc = startNode("node_modules/typescript/bin/tsc", [...options, "test/queue/typed-program.ts"]);
  expect(await finished(tsc)).toEqual({ status: 0, stdout: "", stderr: "" });
}, 120_000);
