// Runs the suites on what `npm test` does not: other engines, a Cluster, and the slow tests.
// Usage: npm run test:matrix -- [leg...] [test/folder...]
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { requireProgram } from "../dist/src/local-servers/programs.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** These do the same on any engine. */
const ENGINE_BLIND = [
  "test/{dashboard,examples,package}/**",
  "test/csv/{reading,real-files}.test.ts",
  "test/http/openapi.test.ts",
  "test/cli/settings.test.ts",
];
/** These start servers of their own, so TEST_CLUSTER does not reach them. */
const OWN_SERVERS = ["test/{cli,eviction,faults,topology}/**"];
/** Slow, but they depend on the engine, so each engine's leg runs them too. */
const MULTI_NODE = ["test/eviction/multi-node.slow.ts", "test/topology/multi-node.slow.ts"];

const LEGS = {
  cluster: { env: { TEST_CLUSTER: "1" }, exclude: [...ENGINE_BLIND, ...OWN_SERVERS] },
  express: { env: { TEST_DOOR: "express" }, exclude: [...ENGINE_BLIND, "test/{cli,redis,topology}/**"] },
  redis7: { engine: /^Redis 7\.0\./, install: fromDebian },
  redis8: { engine: /^Redis 8\./, install: () => fromConda("redis8", "redis-server", "=8") },
  valkey: { engine: /^Valkey /, install: () => fromConda("valkey", "valkey-server") },
  slow: { env: { TEST_SLOW: "1" }, exclude: [] },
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
function runSuites(program, { env, exclude = ENGINE_BLIND }, filters) {
  const folder = mkdtempSync(join(tmpdir(), "corral-matrix-"));
  symlinkSync(program, join(folder, "redis-server"));
  const excludes = exclude.map((pattern) => `--exclude=${pattern}`);
  const passed = run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...excludes, ...filters], {
    ...env,
    PATH: folder + delimiter + process.env.PATH,
  });
  rmSync(folder, { recursive: true });
  return passed;
}

const args = process.argv.slice(2);
const filters = args.filter((arg) => arg.startsWith("test/"));
const multiNode = MULTI_NODE.filter(
  (file) => filters.length === 0 || filters.some((filter) => file.startsWith(filter)),
);
const named = args.filter((arg) => !filters.includes(arg));
const unknown = named.find((name) => !Object.hasOwn(LEGS, name));
if (unknown !== undefined) {
  console.error(`"${unknown}" is neither a leg (${Object.keys(LEGS).join(", ")}) nor a path under test/.`);
  process.exit(2);
}

// Found before anything is installed, as Debian's package would come first on the PATH.
const usual = requireProgram("redis");

function runLeg(name) {
  const leg = LEGS[name];
  const isUsual = leg.engine?.test(versionOf(usual));
  if (isUsual && !named.includes(name)) return `left to npm test, which runs on ${versionOf(usual)}`;
  const program = leg.engine && !isUsual ? leg.install() : usual;
  const version = versionOf(program);
  if (leg.engine && !leg.engine.test(version)) throw new Error(`${program} is ${version}`);
  console.log(`\n== ${name}, on ${version}`);
  const startedAt = Date.now();
  const results = [runSuites(program, leg, filters)];
  if (leg.engine && multiNode.length > 0) results.push(runSuites(program, LEGS.slow, multiNode));
  if (results.includes(false)) throw new Error(`tests failed on ${version}`);
  return `passed on ${version} in ${Math.round((Date.now() - startedAt) / 1_000)} s`;
}

const summary = (named.length > 0 ? named : Object.keys(LEGS)).map((name) => {
  try {
    return `${name.padEnd(8)} ${runLeg(name)}`;
  } catch (error) {
    process.exitCode = 1;
    return `${name.padEnd(8)} FAILED: ${error.message}`;
  }
});
console.log(`\n${summary.join("\n")}`);
