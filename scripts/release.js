// Builds the last release from git history, for the tests in test/compat.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const RELEASE = "3a677c9";

const root = fileURLToPath(new URL("..", import.meta.url));
export const RELEASE_FOLDER = join(root, ".tools", `release-${RELEASE}`);

/** Builds it once, with the dependencies of its own lock file. False where history lacks the commit. */
export function buildRelease() {
  if (existsSync(RELEASE_FOLDER)) return true;
  if (spawnSync("git", ["cat-file", "-e", `${RELEASE}^{commit}`], { cwd: root }).status !== 0) return false;
  console.log(`Building the release ${RELEASE}.`);
  mkdirSync(dirname(RELEASE_FOLDER), { recursive: true });
  // It gets its name last, so that an interrupted build is not taken for a whole one.
  const cwd = mkdtempSync(`${RELEASE_FOLDER}-`);
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
  try {
    run("git", "-C", root, "archive", "--output", join(cwd, "source.tar"), RELEASE);
    run("tar", "-xf", "source.tar");
    run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline");
    run("npm", "run", "build");
    // Neither the tests nor Biome should find a second copy of their files.
    for (const name of ["source.tar", "test", "biome.json"]) rmSync(join(cwd, name), { recursive: true });
    renameSync(cwd, RELEASE_FOLDER);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  return true;
}
