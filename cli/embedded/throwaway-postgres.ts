import { type ChildProcess, execFile } from "node:child_process";
import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { requireProgram } from "../../src/local-servers/programs.js";
import { startServer, stopServer } from "../../src/local-servers/server-process.js";

const NOBODY = 65_534;

export interface ThrowawayPostgres {
  url: string;
  /** Starts it again, after `kill`. */
  start(): Promise<void>;
  /** Stops it as a crash would. */
  kill(): Promise<void>;
  remove(): Promise<void>;
}

/**
 * The machine's own Postgres in a temporary folder, for work that needs a real pool. It listens on a
 * socket in that folder, or on a loopback `port`.
 */
export async function launchPostgres(port?: number): Promise<ThrowawayPostgres> {
  const programs = dirname(realpathSync(requireProgram("postgres")));
  const cwd = mkdtempSync(join(tmpdir(), "corral-postgres-"));
  // Postgres refuses to run as root.
  const options = process.getuid?.() === 0 ? { cwd, uid: NOBODY, gid: NOBODY } : { cwd };
  if (options.uid) chownSync(cwd, NOBODY, NOBODY);
  const settings = [
    ...(port ? [`port=${port}`, "listen_addresses=127.0.0.1"] : ["listen_addresses="]),
    `unix_socket_directories=${cwd}`,
    "fsync=off",
    "max_connections=300",
  ];
  let child: ChildProcess | undefined;

  const server: ThrowawayPostgres = {
    url: `postgres://corral@${port ? `127.0.0.1:${port}` : encodeURIComponent(cwd)}/postgres`,
    async start() {
      const args = ["-D", cwd, ...settings.flatMap((setting) => ["-c", setting])];
      child = await startServer(join(programs, "postgres"), args, "INT", options);
    },
    async kill() {
      if (child) await stopServer(child, "SIGQUIT");
    },
    async remove() {
      await server.kill();
      rmSync(cwd, { recursive: true, force: true });
    },
  };
  try {
    const args = ["-D", cwd, "-U", "corral", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
    await promisify(execFile)(join(programs, "initdb"), args, options);
    await server.start();
  } catch (error) {
    await server.remove();
    throw error;
  }
  return server;
}
