import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import request from "supertest";
import { expect, test } from "vitest";
import { requireProgram } from "../../src/local-servers/programs.js";
import { printed, stopChild } from "../support/child.js";
import { tempFolder } from "../support/command.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { stores } from "../support/stores.js";
import { EXPRESS_APP } from "./express-app.js";

const INSTALL_MS = 600_000;
/** The installed copy cannot see a Redis in the checkout's own tools folder. */
const PATH_WITH_REDIS = `${dirname(requireProgram("redis"))}${delimiter}${process.env.PATH}`;

async function run(cwd: string, program: string, ...args: string[]) {
  const env = { ...process.env, REDIS_URL: stores.redis };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((failure) => {
    throw new Error(`${failure.message}\n${failure.stdout}`);
  });
  return stdout.trim();
}

const sources = {
  // Packing the checkout itself would rebuild dist/ under the other tests.
  "a packed file": async (folder: string) => {
    await run(folder, "git", "clone", "--quiet", ROOT, "clone");
    const clone = join(folder, "clone");
    symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
    const file = join(clone, (await run(clone, "npm", "pack", "--silent")).split("\n").at(-1));
    await run(ROOT, "npx", "publint", "--strict", file);
    return file;
  },
  "a git URL": async () => `git+${pathToFileURL(ROOT)}`,
};

/** The project's own, which npm puts above the package's Express 5. */
const EXPRESS_4 = ["express@4", "@types/express@4", "express-session", "@types/express-session"];
const TYPED_KEY = "rateLimit(limiter, { key: (req: express.Request) => req.ip });";

const PROGRAM = `
  const kit: Toolkit = createToolkit({ redis: process.env.REDIS_URL as string, prefix: "p" + process.pid });
  kit.leaderboard("season").submit("alice", 9500).then(({ rank }) => {
    console.log(rank, typeof createApp, typeof createShop);
    return kit.close();
  });
  // @ts-expect-error: the types came along
  () => kit.leaderboard("season").submit("bob", "high");`;

const IMPORTS = `
  import { createToolkit, type Toolkit } from "redis-corral";
  import { createApp } from "redis-corral/express";
  import { createShop } from "redis-corral/shop";`;

test.for(Object.keys(sources))(
  "installed from %s, the command serves and the library imports",
  { timeout: INSTALL_MS },
  async (source) => {
    const project = join(tempFolder(), "project");
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), "{}");
    const spec = await sources[source](join(project, ".."));
    await run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", spec, ...EXPRESS_4);

    const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--target", "es2022"];
    for (const file of ["esm.mts", "common.cts", "legacy.ts"]) {
      writeFileSync(join(project, file), IMPORTS + PROGRAM);
    }
    writeFileSync(join(project, "app.mts"), EXPRESS_APP + TYPED_KEY);
    await run(project, process.execPath, ...tsc, "--module", "nodenext", "esm.mts", "common.cts", "app.mts");
    await run(project, process.execPath, ...tsc, "--module", "commonjs", "--esModuleInterop", "legacy.ts");
    for (const file of ["esm.mjs", "common.cjs", "legacy.js"]) {
      expect(await run(project, process.execPath, file)).toBe("1 function function");
    }
    const loaded = "require('redis-corral'); console.log(Object.keys(require.cache).join())";
    expect(await run(project, process.execPath, "-e", loaded)).not.toMatch(/node_modules\/(express|pg)\//);

    const command = join(project, "node_modules/.bin/corral");
    const settings = { DATA_DIR: join(project, ".corral"), PORT: "0" };
    const withoutRedis = await finished(startNode(command, ["serve"], { ...settings, PATH: "" }));
    expect(withoutRedis).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Install it with:.*redis/s),
    });

    const service = startNode(command, ["serve"], { ...settings, PATH: PATH_WITH_REDIS });
    const [, url] = await printed(service, /ready at (\S+)\n/);
    const flour = await request(url).get("/v1/products?category=flour").expect(200);
    expect(flour.body.items).toHaveLength(20);
    await request(url).get("/openapi.yaml").expect(200);
    for (const page of ["/", "/docs"]) {
      const { text } = await request(url).get(page).expect(200);
      const assets = [...text.matchAll(/(?:src|href)="(?:\.\/)?(assets\/[^"]+)"/g)];
      expect(assets).not.toEqual([]);
      for (const [, asset] of assets) await request(url).get(`/${asset}`).expect(200);
    }
    await stopChild(service, "SIGTERM");
    expect(service.exitCode).toBe(0);
  },
);
