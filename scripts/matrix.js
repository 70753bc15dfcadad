// Runs the suites on what `npm test` does not: the slow tests, a Cluster, PgBouncer and other engines.
// Usage: npm run test:matrix -- [leg...] [test/folder...]
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram, requireProgram } from "../dist/src/local-servers/programs.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** These do the same on any engine. */
const ENGINE_BLIND =
  /^test\/(dashboard|examples|package|tracing)\/|csv\/(reading|real-files)|openapi|settings/;
/** These start servers of their own, so TEST_CLUSTER does not reach them. */
const OWN_SERVERS = /^test\/(cli|eviction|faults|testing|topology)\//;
/** Slow, but what they test differs between engines. */
const ENGINE_BOUND = /(multi-node|every-module|doctor|policies|connecting|local-redis|cli\/serve)\.slow/;

const isSlow = (file) => file.endsWith(".slow.ts");
const isQuick = (file) => !isSlow(file) && !ENGINE_BLIND.test(file);
const onEngine = (file) => isQuick(file) || ENGINE_BOUND.test(file);
const onSharedServers = (file) =>
  (isQuick(file) || /(processes|bullmq)\.slow/.test(file)) && !OWN_SERVERS.test(file);

/** Each leg `runs` the files that its variables or its engine can make a difference to. */
const LEGS = {
  slow: { runs: isSlow },
  cluster: { env: { TEST_CLUSTER: "1" }, runs: onSharedServers },
  pgbouncer: {
    env: { TEST_PGBOUNCER: "1" },
    runs: (file) => onSharedServers(file) && /^test\/(csv|postgres|shop)\//.test(file),
    lacks: () => !findProgram("pgbouncer", "/usr/sbin/pgbouncer") && "PgBouncer",
  },
  express: {
    env: { TEST_DOOR: "express" },
    runs: (file) => isQuick(file) && /\b(startApp|startShop)\b/.test(readFileSync(file, "utf8")),
  },
  redis7: { engine: /^Redis 7\.0\./, install: fromDebian, runs: onEngine },
  redis8: { engine: /^Redis 8\./, install: () => fromConda("redis8", "redis-server", "=8"), runs: onEngine },
  valkey: { engine: /^Valkey /, install: () => fromConda("valkey", "valkey-server"), runs: onEngine },
};

function run(program, args, env = {}) {
  const options = { env: { ...process.env, ...env }, stdio: ["ignore", "inherit", "inherit"] };
  return spawnSync(program, args, options).status === 0;
}

function fromConda(folder, name, version = "") {
  const prefix = resolve(".tools", folder);
  const program = join(prefix, "bin", name);
  const args = ["create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", name + version];
  if (existsSync(program) || run("micromamba", args)) return program;
  throw new Error(`micromamba could not install ${name}`);
}

function fromDebian() {
  const program = "/usr/bin/redis-server";
  const apt = (...args) => run("apt-get", args, { DEBIAN_FRONTEND: "noninteractive" });
  if (existsSync(program) || (apt("update", "-qq") && apt("install", "-qqy", "redis-server"))) return program;
  throw new Error("apt-get could not install redis-server. It needs root, on Debian 12");
}

/** Such as "Valkey 9.1.0". */
function versionOf(program) {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  const [, name, version] = /^(\w+) server v=(\S+)/.exec(stdout) ?? [];
  if (!version) throw new Error(`${program} did not tell its version`);
  return `${name} ${version}`;
}

/** Tests take the first server on the PATH. A folder with that alone leaves every other program as it was. */
function runFiles(program, env, files) {
  const folder = mkdtempSync(join(tmpdir(), "corral-matrix-"));
  symlinkSync(program, join(folder, "redis-server"));
  const PATH = folder + delimiter + process.env.PATH;
  const runAll = (some, TEST_SLOW) =>
    some.length === 0 ||
    run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...some], { ...env, PATH, TEST_SLOW });
  const results = [
    runAll(
      files.filter((file) => !isSlow(file)),
      "",
    ),
    runAll(files.filter(isSlow), "1"),
  ];
  rmSync(folder, { recursive: true });
  return !results.includes(false);
}

const args = process.argv.slice(2);
const filters = args.filter((arg) => arg.startsWith("test/"));
const chosen = readdirSync("test", { recursive: true })
  .map((name) => `test/${name}`)
  .filter((file) => /\.(test|slow)\.ts$/.test(file))
  .filter((file) => filters.length === 0 || filters.some((filter) => file.startsWith(filter)));
const named = args.filter((arg) => !filters.includes(arg));
const unknown = named.find((name) => !Object.hasOwn(LEGS, name));
if (unknown !== undefined) {
  console.error(`"${unknown}" is neither a leg (${Object.keys(LEGS).join(", ")}) nor a path under test/.`);
  process.exit(2);
}

if (chosen.length === 0) {
  console.error(`There are no tests in ${filters.join(" or ")}.`);
  process.exit(2);
}

// Found before anything is installed, as Debian's package would come first on the PATH.
const usual = requireProgram("redis");

function runLeg(name) {
  const leg = LEGS[name];
  const files = chosen.filter(leg.runs);
  if (files.length === 0) return "has none of these tests";
  if (leg.lacks?.()) return `skipped, as ${leg.lacks()} is not installed`;
  const isUsual = leg.engine?.test(versionOf(usual));
  if (isUsual && !named.includes(name))
    return `left to npm test and the slow leg, which run on ${versionOf(usual)}`;
  const program = leg.engine && !isUsual ? leg.install() : usual;
  const version = versionOf(program);
  if (leg.engine && !leg.engine.test(version)) throw new Error(`${program} is ${version}`);
  console.log(`\n== ${name}, on ${version}`);
  const startedAt = Date.now();
  if (!runFiles(program, leg.env, files)) throw new Error(`tests failed on ${version}`);
  return `passed on ${version} in ${Math.round((Date.now() - startedAt) / 1_000)} s`;
}

const summary = (named.length > 0 ? named : Object.keys(LEGS)).map((name) => {
  try {
    return `${name.padEnd(9)} ${runLeg(name)}`;
  } catch (error) {
    process.exitCode = 1;
    return `${name.padEnd(9)} FAILED: ${error.message}`;
  }
});
console.log(`\n${summary.join("\n")}`);
