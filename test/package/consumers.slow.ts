import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { tempFolder } from "../support/command.js";
import { exampleIn } from "../support/docs.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { newPrefix, stores } from "../support/stores.js";
import { EXPRESS_APP } from "./express-app.js";

const SERVE = `
  app.use("/corral", createApp({ kit, apiKeys: secret, sessionSecret: secret }));
  const server = app.listen(0, "127.0.0.1", async () => {
    const get = (path) => fetch("http://127.0.0.1:" + server.address().port + path);
    console.log(await (await get("/")).text(), (await get("/corral/healthz")).status);
    process.exit();
  });
`;

test.each(["cjs", "esm"])("an app that esbuild bundles as %s runs without the package", async (format) => {
  const outfile = join(tempFolder(), format === "cjs" ? "app.cjs" : "app.mjs");
  // Express is CommonJS, and needs this in any ES bundle.
  const js =
    'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';
  await build({
    stdin: { contents: EXPRESS_APP + SERVE, resolveDir: ROOT },
    ...(format === "esm" && { banner: { js } }),
    bundle: true,
    platform: "node",
    logLevel: "error",
    format,
    outfile,
  });
  const child = startNode(outfile, [], { REDIS_URL: stores.redis, KEY_PREFIX: newPrefix() });
  expect(await finished(child)).toMatchObject({ status: 0, stdout: "32 200\n" });
});

test("the README's example, the docs' types and an Express app compile in strict TypeScript", async () => {
  const project = tempFolder();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(ROOT, join(project, "node_modules/redis-corral"));
  symlinkSync(join(ROOT, "node_modules/@types"), join(project, "node_modules/@types"));
  const programs = {
    "readme.mts": exampleIn("README.md", "createToolkit"),
    "types.mts": /^```ts\n(.*?)^```/ms.exec(readFileSync(join(ROOT, "docs/library.md"), "utf8"))[1],
    "express.mts": EXPRESS_APP,
  };
  for (const [name, code] of Object.entries(programs)) writeFileSync(join(project, name), code);
  const flags = ["--strict", "--noEmit", "--skipLibCheck", "--target", "es2022", "--module", "nodenext"];
  const files = Object.keys(programs).map((name) => join(project, name));
  const tsc = startNode("node_modules/typescript/bin/tsc", [...flags, "--types", "node", ...files]);
  expect(await finished(tsc)).toMatchObject({ status: 0, stdout: "" });
}, 180_000);
