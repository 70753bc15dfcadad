import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serveEmbedded, tempFolder } from "../support/command.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { startRedis } from "../support/stores.js";

const blocks = (language: string, page = "README.md") =>
  [
    ...readFileSync(`${ROOT}/${page}`, "utf8").matchAll(
      new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"),
    ),
  ].map(([, code]) => code);

/** What a page says is printed: each comment that starts with an arrow. */
const promised = (code: string) => [...code.matchAll(/(?:#|\/\/) → (.*)/g)].map(([, text]) => text);

test("the service's first curl lines give what its page says", async () => {
  const folder = tempFolder();
  const { url } = await serveEmbedded(join(folder, ".corral"));
  const [script] = blocks("sh", "docs/service.md").filter((code) => code.includes("curl"));
  const commands = script.replaceAll("http://127.0.0.1:3000", url);
  const { stdout } = await promisify(execFile)("bash", ["-ec", commands], { cwd: folder });
  expect(promised(script)).not.toEqual([]);
  for (const text of promised(script)) for (const part of text.split("…")) expect(stdout).toContain(part);
});

test("the README's library code gives what it says", async () => {
  const redis = await startRedis();
  expect(blocks("js")).not.toEqual([]);
  for (const code of blocks("js")) {
    const child = startNode("--input-type=module", ["--eval", code], { REDIS_URL: redis.url });
    const stdout = promised(code)
      .map((line) => `${line}\n`)
      .join("");
    expect(await finished(child)).toEqual({ status: 0, stdout, stderr: "" });
  }
});
