import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { requireProgram } from "../local-servers/programs.js";
import { startServer, stopServer } from "../local-servers/server-process.js";
import { invalidInput } from "../support/errors.js";
import { createToolkit, type Toolkit, type ToolkitOptions } from "../toolkit.js";

/** A test machine under load can stall a healthy server for longer than production should put up with. */
const PATIENT_MS = 10_000;

/** The options of `createToolkit`, without the servers. Here `timeoutMs` is 10,000 by default. */
export type TestToolkitOptions = Omit<ToolkitOptions, "redis" | "cacheRedis">;

/** A toolkit with a Redis server of its own. */
export interface TestToolkit extends Toolkit {
  /** The server's URL, for a second toolkit or for the `REDIS_URL` of a process that the test starts. */
  url: string;
  /** Closes the toolkit, then stops the server. Its data is gone. */
  close(): Promise<void>;
}

/**
 * Starts a private, empty Redis and gives a toolkit on it. The server is the machine's `redis-server` or
 * `valkey-server`. It opens no port, saves nothing, and ends with `close()` or with this process.
 */
export async function startTestToolkit(options: TestToolkitOptions = {}): Promise<TestToolkit> {
  for (const name of ["redis", "cacheRedis"] as const) {
    if ((options as ToolkitOptions)[name] === undefined) continue;
    throw invalidInput(
      name,
      "is not an option here, as the server is private. Use createToolkit for your own",
    );
  }
  const { url, stop } = await startPrivateRedis();
  try {
    const kit = createToolkit({ ...options, timeoutMs: options.timeoutMs ?? PATIENT_MS, redis: url });
    await kit.connections.state.firstAttempt();
    return { ...kit, url, close: () => kit.close().finally(stop) };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** It needs no folder, and Redis removes its own socket, so a process that is killed leaves nothing behind. */
async function startPrivateRedis(): Promise<{ url: string; stop(): Promise<void> }> {
  const name = `corral-${randomBytes(8).toString("hex")}`;
  const socket = join(tmpdir(), `${name}.sock`);
  const settings = {
    port: "0",
    unixsocket: socket,
    unixsocketperm: "700",
    save: "",
    dbfilename: `${name}.rdb`,
  };
  const args = Object.entries(settings).flatMap(([setting, value]) => [`--${setting}`, value]);
  const server = await startServer(requireProgram("redis"), args, "TERM", { cwd: tmpdir() });
  return {
    url: `redis+unix://${socket.split("/").map(encodeURIComponent).join("/")}`,
    async stop() {
      // Asked politely, Redis takes until its next timer tick, and it has nothing to save.
      await stopServer(server, "SIGKILL");
      rmSync(socket, { force: true });
    },
  };
}
