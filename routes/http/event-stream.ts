import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { StaggeredInterval } from "../../src/support/staggered-interval.js";
import type { Call } from "./route.js";

export const EVENT_STREAM_TYPE = "text/event-stream";

/** How long a replay waits for a client to read. After that it writes on, up to the byte limit. */
const PATIENCE_MS = 5_000;
const GRACE_MS = 500;
const RECONNECT_MS = 1_000;
const HEARTBEAT = Buffer.from(": heartbeat\n\n");

/** By their period. */
const heartbeats = new Map<number, StaggeredInterval>();

export type StreamCall = Pick<Call<unknown, unknown, unknown>, "kit" | "req" | "res" | "untilGone">;

/** One server-sent event, as bytes that any number of streams can share. `json` has no line breaks. */
export function frame(id: string | null, json: string, event?: string): Buffer {
  const name = event === undefined ? "" : `event: ${event}\n`;
  return Buffer.from(`${name}${id === null ? "" : `id: ${id}\n`}data: ${json}\n\n`);
}

/** A reply of server-sent events that holds a bounded number of bytes for its client. */
export class EventStream {
  private readonly res: ServerResponse;
  private draining: Promise<void> | undefined;

  constructor(private readonly call: StreamCall) {
    this.res = call.res;
  }

  /** Sends the headers and the starting id at once. Resolves when the stream has ended. */
  async open(id: string): Promise<void> {
    const { kit, req, untilGone } = this.call;
    this.res.writeHead(200, {
      "Content-Type": EVENT_STREAM_TYPE,
      // Compression middleware and nginx would each hold events back until a buffer fills.
      "Cache-Control": "no-store, no-transform",
      "X-Accel-Buffering": "no",
      // A socket kept alive after its stream would delay the server's close.
      Connection: "close",
    });
    // An id without data fires no event, but lets a browser resume even if it drops before the first.
    this.write(Buffer.from(`retry: ${RECONNECT_MS}\nid: ${id}\n\n`));

    const { heartbeatMs } = kit.notifications.settings;
    const interval = heartbeats.get(heartbeatMs) ?? new StaggeredInterval(heartbeatMs);
    heartbeats.set(heartbeatMs, interval);
    const stopHeartbeats = interval.add(() => this.write(HEARTBEAT));
    const gone = untilGone();
    if (req.method !== "HEAD" && !gone.aborted) await once(gone, "abort");
    stopHeartbeats();
  }

  /** `idLine` is apart, so that streams which stand at different ids can share the rest. */
  write(bytes: Buffer, idLine?: string): void {
    if (!this.hasRoomFor(bytes.length + (idLine?.length ?? 0))) return;
    if (idLine) this.res.write(idLine);
    this.res.write(bytes);
  }

  /** If not, the client is cut off, and can resume. */
  hasRoomFor(bytes: number): boolean {
    if (this.res.writableLength + bytes > this.call.kit.notifications.settings.maxUnsentBytes)
      this.res.destroy();
    return !this.isOver;
  }

  /** Resolves when the client has read what was sent, or has stalled. */
  async whenReady(): Promise<void> {
    if (!this.res.writableNeedDrain) return;
    this.draining ??= this.drain();
    await this.draining;
  }

  end(): void {
    if (this.isOver || !this.res.headersSent) return;
    this.res.end();
    // A client that has stopped reading would hold the socket, and with it the server, open.
    setTimeout(() => this.res.destroy(), GRACE_MS).unref();
  }

  private get isOver(): boolean {
    return this.res.writableEnded || this.res.destroyed;
  }

  /** A client that has stalled is not waited for again until it has caught up. */
  private drain(): Promise<void> {
    return new Promise((resolve) => {
      const patience = setTimeout(resolve, PATIENCE_MS).unref();
      this.res.once("drain", () => {
        clearTimeout(patience);
        this.draining = undefined;
        resolve();
      });
    });
  }
}
