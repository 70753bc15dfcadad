import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchPostgres } from "../../dist/cli/embedded/throwaway-postgres.js";
import { requireProgram } from "../../dist/src/local-servers/programs.js";
import { startServer, stopServer } from "../../dist/src/local-servers/server-process.js";

/** The run's private servers. */
export class Stores {
  #postgres;
  #databases = 0;

  static async start(cleanUp) {
    const cwd = mkdtempSync(join(tmpdir(), "corral-bench-"));
    cleanUp.add(() => rmSync(cwd, { recursive: true, force: true }));
    const port = await freePort();
    const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--appendonly", "no"];
    const server = await startServer(requireProgram("redis"), args, "TERM", { cwd });
    cleanUp.add(() => stopServer(server, "SIGTERM"));
    // Imported late, as the peers may have been installed a moment ago.
    const { Redis } = await import("ioredis");
    const redis = new Redis(port, "127.0.0.1");
    cleanUp.add(() => redis.disconnect());
    return Object.assign(new Stores(), { redis, redisUrl: `redis://127.0.0.1:${port}`, cleanUp });
  }

  /** The URL of a new, empty Postgres database. */
  async newDatabase() {
    if (!this.#postgres) {
      this.#postgres = await launchPostgres();
      this.cleanUp.add(() => this.#postgres.remove());
    }
    const name = `trial_${++this.#databases}`;
    const { Client } = await import("pg");
    const client = new Client(this.#postgres.url);
    await client.connect();
    await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
    return this.#postgres.url.replace(/postgres$/, name);
  }
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
