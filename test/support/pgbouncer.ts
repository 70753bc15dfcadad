import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { findProgram } from "../../src/local-servers/programs.js";
import { startServer } from "../../src/local-servers/server-process.js";
import { stopChild } from "./child.js";
import { freePort } from "./ports.js";

const NOBODY = 65_534;

const program = findProgram("pgbouncer") ?? findProgram("/usr/sbin/pgbouncer");

/** For `test.skipIf(!hasPgBouncer)`. */
export const hasPgBouncer = program !== undefined;

/**
 * PgBouncer in transaction mode before the server of `postgresUrl`, with its default settings but for
 * `settings`. Its `url` names the same database, and every other one of that server is reached too.
 */
export async function launchPgBouncer(postgresUrl: string, settings: Record<string, string | number> = {}) {
  if (!program) throw new Error("PgBouncer was not found. Debian's package is pgbouncer.");
  const url = new URL(postgresUrl);
  const port = await freePort();
  const cwd = mkdtempSync(join(tmpdir(), "corral-pgbouncer-"));
  const lines = Object.entries({
    listen_addr: "127.0.0.1",
    listen_port: port,
    unix_socket_dir: "",
    auth_type: "trust",
    auth_file: "users.txt",
    admin_users: url.username,
    pool_mode: "transaction",
    ...settings,
  }).map(([name, value]) => `${name} = ${value}\n`);
  const databases = `[databases]\n* = host=${url.hostname} port=${url.port}\n`;
  writeFileSync(join(cwd, "pgbouncer.ini"), `${databases}[pgbouncer]\n${lines.join("")}`);
  writeFileSync(join(cwd, "users.txt"), `"${url.username}" ""\n`);
  // PgBouncer refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(cwd, NOBODY, NOBODY);
  const child = await startServer(program, ["pgbouncer.ini"], "TERM", { cwd, ...user, ready: /process up/ });
  url.port = String(port);
  return {
    port,
    url: url.href,
    async remove() {
      await stopChild(child);
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}

/** Closes PgBouncer's connections to a database, which it would keep for ten minutes. */
export async function releasePool(poolerUrl: string, database: string) {
  const admin = new pg.Client(new URL("/pgbouncer", poolerUrl).href);
  await admin.connect();
  const { rows } = await admin.query("SHOW DATABASES");
  if (rows.some(({ name }) => name === database)) await admin.query(`KILL ${database}`);
  await admin.end();
}
