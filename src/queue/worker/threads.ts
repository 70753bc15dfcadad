// Runs a handler file in a pool of threads. The main thread keeps the leases, so a handler may spin.
import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { Piscina } from "piscina";
import { checkInteger, MINUTE_MS } from "../../support/checks.js";
import { type CorralError, type ErrorListener, invalidInput } from "../../support/errors.js";
import { packageFile } from "../../support/package-files.js";
import { MAX_THREADS } from "../limits.js";
import type { JobHost, JobParts } from "./active-job.js";
import type { Delivery } from "./delivery.js";
import { type Ending, failure } from "./ending.js";
import type { Runner } from "./runners.js";

export interface ThreadTask {
  fileUrl: string;
  parts: JobParts;
  port: MessagePort;
}

/** A thread's call to its job's host. One with an `id` is answered. */
export interface HostCall {
  method: Exclude<keyof JobHost, "signal">;
  argument?: unknown;
  id?: number;
}

export interface HostAnswer {
  id: number;
  result?: unknown;
  error?: Pick<CorralError, "code" | "detail">;
}

export class Threads implements Runner {
  private readonly fileUrl: string;
  private pool: Promise<Piscina<ThreadTask, Ending>> | undefined;

  constructor(
    file: string | URL,
    private readonly size: number,
    private readonly onError: ErrorListener,
  ) {
    checkInteger("concurrency", size, 1, MAX_THREADS);
    const path = String(file).startsWith("file:") ? fileURLToPath(file) : String(file);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
      throw invalidInput("handler", `must be a function or a file, and there is no file ${path}`);
    }
    this.fileUrl = pathToFileURL(path).href;
  }

  async run(delivery: Delivery): Promise<Ending> {
    const { port1: here, port2: port } = new MessageChannel();
    here.on("message", (call) => void answer(delivery, here, call));
    try {
      this.pool ??= this.openPool();
      const task = { fileUrl: this.fileUrl, parts: delivery.parts, port };
      const ending = await (await this.pool).run(task, { signal: delivery.signal, transferList: [port] });
      return ending.kind === "complete" && ending.value
        ? { ...ending, outcome: JSON.parse(ending.value) }
        : ending;
    } catch (error) {
      return failure("fail", error);
    } finally {
      // The ending comes by another port, and may overtake the last lines of the log.
      for (let left = receiveMessageOnPort(here); left; left = receiveMessageOnPort(here)) {
        void answer(delivery, here, left.message);
      }
      here.close();
    }
  }

  async close(): Promise<void> {
    await (await this.pool)?.destroy();
  }

  /** Loaded here, so that a program without threads does not pay for it. */
  private async openPool(): Promise<Piscina<ThreadTask, Ending>> {
    const { Piscina } = await import("piscina");
    const pool = new Piscina({
      filename: pathToFileURL(packageFile("dist/src/queue/worker/thread.js")).href,
      minThreads: 0,
      maxThreads: this.size,
      idleTimeout: MINUTE_MS,
      // Otherwise an idle thread blocks, and a handler's own connections and timers stall with it.
      atomics: "disabled",
    });
    return pool.on("error", this.onError);
  }
}

async function answer(host: JobHost, port: MessagePort, { method, argument, id }: HostCall): Promise<void> {
  try {
    const result = await host[method](argument as never);
    if (id !== undefined) port.postMessage({ id, result });
  } catch (error) {
    const { code = "INTERNAL", detail = String(error) } = error as CorralError;
    port.postMessage({ id, error: { code, detail } });
  }
}
