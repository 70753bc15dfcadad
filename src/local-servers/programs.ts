import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { packageFile } from "../support/package-files.js";

/** The servers that Corral takes from the machine: their programs, and their packages by installer. */
export const SERVERS = {
  redis: {
    title: "Redis 7.0 or later",
    programs: ["redis-server", "valkey-server"],
    conda: "redis-server",
    apt: "redis-server",
    brew: "redis",
  },
  postgres: {
    title: "Postgres",
    programs: ["initdb"],
    conda: "postgresql",
    apt: "postgresql",
    brew: "postgresql@17",
  },
};

export type ServerName = keyof typeof SERVERS;

/** Debian and Homebrew keep each version of Postgres in a folder of its own, off the PATH. */
const VERSIONED_FOLDERS = [
  ["/usr/lib/postgresql", /^\d+$/],
  ["/opt/homebrew/opt", /^postgresql@/],
  ["/usr/local/opt", /^postgresql@/],
] as const;

const VERSION_TIMEOUT_MS = 10_000;

/** Where the set-up script installs a server with micromamba. */
export function toolsFolder(server: ServerName): string {
  return packageFile(`.tools/${server}`);
}

function pathFolders(): string[] {
  // biome-ignore lint/style/noProcessEnv: finding a program is no setting of Corral's.
  return (process.env.PATH ?? "").split(delimiter).filter(Boolean);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function allIn(folders: string[], names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => resolve(folder, name))).filter(isExecutable);
}

/** An older one starts, and then refuses every script. */
function isRecentRedis(program: string): boolean {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8", timeout: VERSION_TIMEOUT_MS });
  return Number(/ v=(\d+)\./.exec(stdout)?.[1]) >= 7;
}

/** The first of `names` on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  return allIn(pathFolders(), names)[0];
}

/** Each copy of a server that Corral can use, those on the PATH first. */
export function findServers(server: ServerName): string[] {
  const versioned = VERSIONED_FOLDERS.filter(([parent]) => existsSync(parent)).flatMap(([parent, version]) =>
    readdirSync(parent)
      .filter((name) => version.test(name))
      .sort()
      .reverse()
      .map((name) => join(parent, name, "bin")),
  );
  const folders = new Set([...pathFolders(), join(toolsFolder(server), "bin"), ...versioned]);
  const programs = allIn([...folders], SERVERS[server].programs);
  return server === "redis" ? programs.filter(isRecentRedis) : programs;
}

export function findServer(server: ServerName): string | undefined {
  return findServers(server)[0];
}

/** The one command that installs a server on this machine. */
export function installCommand(server: ServerName): string {
  const { apt, brew, conda } = SERVERS[server];
  const withMicromamba = `micromamba create -y -p "${toolsFolder(server)}" -c conda-forge ${conda}`;
  const sudo = process.getuid?.() === 0 ? "" : "sudo ";
  // A system that has a Redis too old to use would only install the same one again.
  if (server === "redis" && findProgram(...SERVERS.redis.programs)) return withMicromamba;
  if (findProgram("apt-get")) return `${sudo}apt-get update && ${sudo}apt-get install -y ${apt}`;
  if (findProgram("brew") || process.platform === "darwin") return `brew install ${brew}`;
  return withMicromamba;
}

export function requireProgram(server: ServerName): string {
  const program = findServer(server);
  if (program) return program;
  throw new Error(
    `${SERVERS[server].title} was not found on this machine. Install it with:\n\n  ${installCommand(server)}\n`,
  );
}
