import type { ChildProcess } from "node:child_process";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Role } from "../../src/index.js";
import { findServers, requireProgram } from "../../src/local-servers/programs.js";
import { startServer, stopServer } from "../../src/local-servers/server-process.js";
import type { ErrorListener } from "../../src/support/errors.js";
import { badSetting } from "../settings.js";
import { connectIfListening, type DataFolder } from "./data-folder.js";

const ROLE_CONFIG: Record<Role, string[]> = {
  state: [
    "appendonly yes",
    "appendfsync everysec",
    "maxmemory-policy noeviction",
    "maxmemory 1gb",
    "lazyfree-lazy-expire yes",
    // One value over the default of 64 bytes, which every session has, would store its hash as a far larger table.
    "hash-max-listpack-value 512",
  ],
  // No persistence: a restart from disk would bring invalidated entries back.
  cache: ["appendonly no", "maxmemory-policy allkeys-lru", "maxmemory 256mb"],
};

/** What the eviction routes change, and CONFIG REWRITE saves. The rest is written anew at each start. */
const KEPT_LINE = /^maxmemory(-policy)? \S+$/gm;

const UNKNOWN_FORMAT = /Can't handle RDB format version|Wrong signature trying to load/;

export function embeddedRedisUrl(folder: DataFolder, role: Role): string {
  return `redis+unix://${folder.socketPath(role).split("/").map(encodeURIComponent).join("/")}`;
}

/**
 * Runs a role's server on a socket in the data folder, with no TCP port, and starts it again if it
 * dies. The caller must hold the folder. Resolves to a function that stops it.
 */
export async function startEmbeddedRedis(
  folder: DataFolder,
  role: Role,
  onError: ErrorListener,
): Promise<() => Promise<void>> {
  const programs = [...new Set([requireProgram("redis"), ...findServers("redis")])];
  const socket = folder.socketPath(role);
  const cwd = folder.privateFolder(`redis-${role}`);
  let stopped = false;
  let running: Promise<ChildProcess | undefined>;

  const start = async () => {
    const args = [writeConfig(cwd, role), "--unixsocket", socket];
    return (await startFirstThatReads(programs, args, cwd)).once("exit", restart);
  };
  const restart = (cause?: unknown) => {
    if (stopped) return;
    onError(new Error(`the embedded ${role} server stopped, and is being started again`, { cause }));
    running = pause(500)
      .then(() => (stopped ? undefined : start()))
      .catch((error) => void restart(error));
  };

  await stopLeftover(socket);
  running = Promise.resolve(await start());
  return async () => {
    stopped = true;
    const child = await running;
    if (child) await stopServer(child, "SIGTERM");
  };
}

/** A server cannot read what a later version or another engine saved. It then exits, and changes nothing. */
async function startFirstThatReads(programs: string[], args: string[], cwd: string): Promise<ChildProcess> {
  for (const program of programs) {
    try {
      return await startServer(program, args, "TERM", { cwd });
    } catch (error) {
      if (!UNKNOWN_FORMAT.test((error as Error).message)) throw error;
    }
  }
  throw badSetting(
    "DATA_DIR",
    `${cwd} was saved in a format that ${programs.join(" and ")} cannot read. ` +
      "Install the Redis or Valkey that saved it, or a later version. The data is as it was.",
  );
}

function writeConfig(folder: string, role: Role): string {
  const file = join(folder, "redis.conf");
  const kept = (existsSync(file) && readFileSync(file, "utf8").match(KEPT_LINE)) || [];
  const defaults = ROLE_CONFIG[role].filter(
    (line) => !kept.some((each) => each.split(" ")[0] === line.split(" ")[0]),
  );
  writeFileSync(
    `${file}.new`,
    ["port 0", "unixsocketperm 700", 'save ""', ...defaults, ...kept, ""].join("\n"),
  );
  renameSync(`${file}.new`, file);
  return file;
}

/** After `kill -9` the folder's last server may still be closing its files, which two must not share. */
async function stopLeftover(socketPath: string): Promise<void> {
  for (let attempt = 0; attempt < 300; attempt++) {
    const socket = await connectIfListening(socketPath);
    if (!socket) return;
    socket.on("error", () => undefined).write("SHUTDOWN\r\n");
    await pause(100);
    socket.destroy();
  }
  throw new Error(`an earlier Redis server still listens on ${socketPath}. Stop it, and start again.`);
}
