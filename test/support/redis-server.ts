import type { ChildProcess } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { requireProgram } from "../../src/local-servers/programs.js";
import { startServer } from "../../src/local-servers/server-process.js";
import { stopChild } from "./child.js";
import { freePort } from "./ports.js";

export type RedisConfig = Record<string, string | number>;
export type RedisServer = Awaited<ReturnType<typeof launchRedis>>;

/** A real server on a private port. `config` holds redis.conf lines, by name. */
export async function launchRedis(config: RedisConfig = {}, flags: string[] = []) {
  const program = requireProgram("redis");
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "corral-redis-"));
  const file = join(dir, "redis.conf");
  const lines = Object.entries({ port, bind: "127.0.0.1", dir, save: '""', ...config });
  writeFileSync(file, lines.map(([name, value]) => `${name} ${value}\n`).join(""));
  let child: ChildProcess;

  const server = {
    port,
    dir,
    url: `redis://127.0.0.1:${port}`,
    /** Starts it again, on the same port and folder. */
    async start() {
      child = await startServer(program, [file, ...flags], "TERM");
    },
    kill: () => stopChild(child),
    async restart() {
      await server.kill();
      await server.start();
    },
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
    /** Runs one command, on a connection of its own. */
    async call(name: string, ...args: (string | number)[]) {
      const password = config.requirepass as string | undefined;
      const client = new Redis({
        port,
        host: "127.0.0.1",
        password,
        protocol: 2,
        retryStrategy: null,
        enableReadyCheck: false,
      });
      return client.call(name, ...args).finally(() => client.disconnect());
    },
    async remove() {
      await server.kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
