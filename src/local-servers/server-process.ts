import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";

/** Time to replay a large append-only file, or to write one out. */
const START_TIMEOUT_MS = 300_000;
const STOP_TIMEOUT_MS = 30_000;
const READY = /ready to accept connections|Sentinel ID is/i;

/**
 * The shell becomes the server, and leaves a watcher on its standard input. That pipe closes however
 * this process ends, `kill -9` included, and the watcher then stops the server.
 */
const STOP_WITH_PARENT = 'exec 3<&0; (read -r _ <&3; kill -s "$0" $$) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Starts Redis or Postgres, and resolves once it takes connections. `stopSignal` has no SIG in front. */
export async function startServer(
  program: string,
  args: string[],
  stopSignal: "TERM" | "INT",
  { ready = READY, ...options }: SpawnOptions & { ready?: RegExp } = {},
): Promise<ChildProcess> {
  // Detached, so that Ctrl-C reaches the service alone, which still needs its stores while it drains.
  const child = spawn("/bin/sh", ["-c", STOP_WITH_PARENT, stopSignal, program, ...args], {
    ...options,
    // Redis 8 exits if the locale that LANG names is not installed.
    // biome-ignore lint/style/noProcessEnv: passed on, and not read.
    env: { ...process.env, ...options.env, LC_ALL: "C" },
    detached: true,
    stdio: "pipe",
  });
  const tooSlow = setTimeout(() => child.kill("SIGKILL"), START_TIMEOUT_MS);
  await new Promise<void>((resolve, reject) => {
    let output = "";
    const read = (chunk: Buffer) => {
      output = (output + chunk).slice(-2_000);
      if (ready.test(output)) resolve();
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.once("error", reject);
    child.once("close", () => reject(new Error(`${basename(program)} did not start. It said:\n${output}`)));
  }).finally(() => clearTimeout(tooSlow));
  return child;
}

export async function stopServer(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const tooSlow = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
  child.kill(signal);
  await once(child, "exit");
  clearTimeout(tooSlow);
}
