import { clearInterval, setInterval } from "node:timers";
import type { Redis } from "ioredis";
import { TICK_MS } from "../support/deadline.js";
import { openSideClient } from "./client.js";
import type { Argument } from "./script.js";

/** A smaller command crosses any usable link well within the timeout. */
const LARGE_BYTES = 8 * 1024;
/** 500 kB/s. A large command gets this much more time unasked, up to twice the timeout. */
const USUAL_BYTES_PER_MS = 500;
/** 32 kB/s. Past this, a command that a live server has not answered was lost with its socket. */
const SLOWEST_BYTES_PER_MS = 32;

/** What a socket is destroyed with when its server has stopped answering. */
export class SilenceError extends Error {}

/** The size of a command's arguments. */
export function bytesOf(args: readonly Argument[]): number {
  return args.reduce<number>((sum, arg) => sum + (typeof arg === "number" ? 8 : Buffer.byteLength(arg)), 0);
}

/**
 * Cuts any socket that owes a reply and has been silent for `timeoutMs`, which rejects all its commands.
 * While bytes arrive, a transfer may take any time. Time is counted in ticks, for the reason given in
 * deadline.ts. Returns a function that stops the watch.
 */
export function watchForStalls(sockets: () => Redis[], timeoutMs: number): () => void {
  const watches = new Map<Redis, Watch>();
  const timer = setInterval(() => {
    for (const client of sockets()) {
      if (client.commandQueue.length === 0 || watches.has(client)) continue;
      watches.set(client, new Watch(client, timeoutMs));
    }
    for (const [client, watch] of watches) {
      if (client.commandQueue.length > 0) watch.tick();
      else if (watches.delete(client)) watch.end();
    }
  }, TICK_MS).unref();
  return () => {
    clearInterval(timer);
    for (const watch of watches.values()) watch.end();
  };
}

/** One socket, for as long as it owes replies. */
class Watch {
  private oldest: unknown;
  private oldestBytes: number | undefined;
  private bytesRead = 0;
  /** Since this socket last received anything. */
  private waitedMs = 0;
  /** Since the server last gave a sign of life, on this socket or to the witness. */
  private silentMs = 0;
  private witness: Redis | undefined;
  private witnessBytesRead = 0;

  constructor(
    private readonly client: Redis,
    private readonly timeoutMs: number,
  ) {}

  tick(): void {
    const { client, timeoutMs } = this;
    const oldest = client.commandQueue.peekFront();
    if (oldest !== this.oldest || client.stream.bytesRead !== this.bytesRead) {
      this.oldest = oldest;
      this.oldestBytes = undefined;
      this.bytesRead = client.stream.bytesRead;
      this.waitedMs = this.silentMs = 0;
      return;
    }
    this.waitedMs += TICK_MS;
    this.silentMs += TICK_MS;
    if (this.waitedMs < timeoutMs / 4) return;

    this.oldestBytes ??= bytesOf((oldest?.command.args ?? []) as Argument[]);
    const uploadBytes = this.oldestBytes >= LARGE_BYTES ? this.oldestBytes : 0;
    if (uploadBytes > 0 && this.witnessHeardServer()) this.silentMs = 0;
    const isSilent = this.silentMs >= timeoutMs + Math.min(timeoutMs, uploadBytes / USUAL_BYTES_PER_MS);
    const isLost = this.waitedMs >= timeoutMs + uploadBytes / SLOWEST_BYTES_PER_MS;
    if (isSilent || isLost) client.stream.destroy(new SilenceError(`no reply in ${this.waitedMs} ms`));
  }

  end(): void {
    this.witness?.disconnect();
  }

  /**
   * The system takes megabytes from a socket at once, and Redis says nothing until a command is whole.
   * So a slow upload looks like a frozen server, and only a second connection can tell them apart.
   */
  private witnessHeardServer(): boolean {
    this.witness ??= openSideClient(this.client);
    const { witness } = this;
    if (witness.status === "wait") witness.connect().catch(() => undefined);
    if (witness.status === "ready" && witness.commandQueue.length === 0)
      witness.ping().catch(() => undefined);
    const before = this.witnessBytesRead;
    this.witnessBytesRead = witness.stream?.bytesRead ?? 0;
    return this.witnessBytesRead > before;
  }
}
