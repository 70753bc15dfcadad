// Readies a fresh clone: dependencies, the build, and the servers that `start`, `test` or `matrix` needs.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildRelease, RELEASE } from "./release.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const isRoot = process.getuid?.() === 0;

function run(program, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(program, args, { cwd: root, env, stdio: ["ignore", "inherit", "inherit"] }).status === 0;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function changedAt(name) {
  const path = join(root, name);
  if (!existsSync(path)) return 0;
  const stat = statSync(path);
  const inside = stat.isDirectory() ? readdirSync(path) : [];
  return Math.max(stat.mtimeMs, ...inside.map((child) => changedAt(join(name, child))));
}

/** As root, Postgres runs as nobody, who must be able to reach its files. */
function isOpenToAll(folder) {
  return (statSync(folder).mode & 1) === 1 && (dirname(folder) === folder || isOpenToAll(dirname(folder)));
}

if (!process.features.require_module)
  fail(`Corral needs Node 20 from 20.19, or 22.12 or later. This is ${process.version}.`);

// npm writes its own lock file last, so an interrupted install lacks it.
if (!["typescript", ".package-lock.json"].every((name) => existsSync(join(root, "node_modules", name)))) {
  console.log("Installing the dependencies.");
  if (!run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"))
    fail("npm ci failed.");
}

const sources = ["src", "routes", "cli", "web", "package.json", "tsconfig.json"];
if (Math.max(...sources.map(changedAt)) > changedAt("dist/.built")) {
  console.log("Building.");
  if (!run(process.execPath, "scripts/build.js")) fail("The build failed.");
}

const { SERVERS, findProgram, findServer, installCommand, toolsFolder } = await import(
  "../dist/src/local-servers/programs.js"
);

const purpose = process.argv[2];
const needs = {
  start: process.env.REDIS_URL ? [] : ["redis"],
  test: ["redis", "postgres"],
  matrix: ["redis", "postgres"],
};
for (const server of needs[purpose]) {
  if (findServer(server)) continue;
  const { title, conda, apt, brew } = SERVERS[server];
  const installers = {
    micromamba: () =>
      run(
        "micromamba",
        "create",
        "-qy",
        "-p",
        toolsFolder(server),
        "--override-channels",
        "-c",
        "conda-forge",
        conda,
      ),
    "apt-get": () => run("apt-get", "update", "-qq") && run("apt-get", "install", "-qqy", apt),
    brew: () => run("brew", "install", brew),
  };
  const usable = {
    micromamba: server === "redis" || !isRoot || isOpenToAll(root),
    "apt-get": isRoot,
    brew: !isRoot,
  };
  for (const [name, install] of Object.entries(installers)) {
    if (!usable[name] || !findProgram(name)) continue;
    console.log(`${title} was not found. Installing it with ${name}.`);
    if (install()) break;
  }
  if (!findServer(server))
    fail(`${title} was not found, and could not be installed. Run:\n\n  ${installCommand(server)}\n`);
}

if (purpose === "matrix" && !buildRelease())
  console.log(`The git history lacks the release ${RELEASE}, so the compatibility tests are skipped.`);
