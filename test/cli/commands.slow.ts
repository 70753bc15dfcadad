import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { corral, serveEmbedded, tempFolder } from "../support/command.js";
import { finished, PATIENT_TIMEOUTS, ROOT, startNode } from "../support/processes.js";
import { openShop } from "../support/shop.js";
import { newDatabase, newPrefix, openKit, stores } from "../support/stores.js";

function csvFile(content: string | Buffer) {
  const path = join(tempFolder(), "prices.csv");
  writeFileSync(path, content);
  return path;
}

async function externalStores() {
  const [prefix, database] = [newPrefix(), await newDatabase()];
  const { shop } = await openShop({ kit: openKit({ prefix }), database });
  const redis = { REDIS_URL: stores.redis, CACHE_REDIS_URL: stores.cacheRedis, KEY_PREFIX: prefix };
  return { shop, env: { ...redis, ...PATIENT_TIMEOUTS, DATABASE_URL: database } };
}

test("--help lists the commands, --version gives the package's, and misuse exits with 2", async () => {
  const [help, version, misuse] = await Promise.all([
    corral(["--help"]),
    corral(["--version"]),
    corral(["import"]),
  ]);
  expect(help.status).toBe(0);
  for (const command of ["serve", "doctor", "import", "sessions", "demo"]) {
    expect(help.stdout).toMatch(new RegExp(`^  ${command} `, "m"));
  }
  expect(version.stdout.trim()).toBe(JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8")).version);
  expect(misuse).toMatchObject({ status: 2, stderr: expect.stringContaining("missing required argument") });
});

test("import reports bad rows by line and writes nothing, unless told to skip them", async () => {
  const { shop, env } = await externalStores();
  const file = csvFile("sku;name;price\n007;Rye;4,75\n008;Spelt;call us\n");

  const refused = await corral(["import", file], env);
  expect(refused.status).toBe(1);
  expect(refused.stdout).toContain(`${file}:3: `);
  expect(await shop.catalog.get("007")).toBeNull();

  const skipped = await corral(["import", file, "--skip-invalid", "--json"], env);
  expect(skipped.status).toBe(0);
  expect(JSON.parse(skipped.stdout)).toMatchObject({ created: 1, skipped: 1, errors: [{ line: 3 }] });
  expect(await shop.catalog.get("007")).toMatchObject({ price: "4.75" });
});

test.each(["no-such.csv", "docs"])("import names %s, which it cannot read", async (path) => {
  const { status, stdout } = await corral(["import", path, "--json"], { DATA_DIR: tempFolder() });
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toEqual({ code: "INVALID_INPUT", detail: expect.stringContaining(path) });
});

test("import goes through the service that holds the embedded database", async () => {
  const dataDir = tempFolder();
  const { guest } = await serveEmbedded(dataDir);
  const file = csvFile(Buffer.from("Ref,name,price\nC-1,Cr\xe8me \x80,8.20\n", "latin1"));
  const flags = ["--sku", "Ref", "--charset", "windows-1252"];
  const { status, stdout } = await corral(["import", file, ...flags], { DATA_DIR: dataDir });
  expect({ status, stdout }).toEqual({
    status: 0,
    stdout: "1 created, 0 updated, 0 unchanged, 0 skipped.\n",
  });
  expect((await guest.get("/v1/products/C-1").expect(200)).body.name).toBe("Crème €");
});

test("demo counts a query for each dealer without protection, and one with it", async () => {
  const { status, stdout } = await corral(["demo", "--query-ms", "20", "--json"]);
  expect(status).toBe(0);
  const result = JSON.parse(stdout);
  expect(result.unprotected.queries).toBeGreaterThan(result.poolSize);
  expect(result.protected.queries).toBe(1);
});

test("demo removes its stores when it is interrupted", async () => {
  const folder = tempFolder();
  // As root, Postgres runs as nobody, who must reach its files.
  chmodSync(folder, 0o755);
  const child = startNode("dist/cli/main.js", ["demo"], { TMPDIR: folder });
  const end = finished(child);
  await expect.poll(() => readdirSync(folder)).toHaveLength(2);
  child.kill("SIGINT");
  expect(await end).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("interrupted") });
  expect(readdirSync(folder)).toEqual([]);
});
