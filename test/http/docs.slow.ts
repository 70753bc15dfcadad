import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serveEmbedded, tempFolder } from "../support/command.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { startRedis } from "../support/stores.js";

/** The examples that say what they print, in comments that start with an arrow. */
function examples(language: string) {
  const text = ["service", "api-keys", "monitoring"]
    .map((page) => readFileSync(`${ROOT}/docs/${page}.md`, "utf8"))
    .join("");
  const found = [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))]
    .map(([, code]) => ({
      code,
      promised: [...code.matchAll(/→ (.*)/g)].flatMap(([, line]) => line.split("…")),
    }))
    .filter(({ promised }) => promised.length > 0);
  expect(found).not.toEqual([]);
  return found;
}

test("the curl lines on the service's pages give what they say", async () => {
  const folder = tempFolder();
  const { url } = await serveEmbedded(join(folder, ".corral"));
  for (const { code, promised } of examples("sh")) {
    const commands = code.replaceAll("http://127.0.0.1:3000", url);
    const { stdout } = await promisify(execFile)("bash", ["-ec", commands], { cwd: folder });
    for (const part of promised) expect(stdout).toContain(part);
  }
});

test("so does their library code", async () => {
  const redis = await startRedis();
  for (const { code, promised } of examples("js")) {
    const child = startNode("--input-type=module", ["--eval", code], { REDIS_URL: redis.url });
    expect(await finished(child)).toEqual({ status: 0, stdout: `${promised.join("\n")}\n`, stderr: "" });
  }
});
