import type { ServerResponse } from "node:http";

export const EVENT_STREAM_TYPE = "text/event-stream";

/** How long a replay waits for a client to read. After that it writes on, up to the byte limit. */
const PATIENCE_MS = 5_000;
const GRACE_MS = 500;
const RECONNECT_MS = 1_000;
const HEARTBEAT = Buffer.from(": heartbeat\n\n");

/** One server-sent event, as bytes that any number of streams can share. JSON has no line breaks. */
export function frame(id: string | null, data: unknown, event?: string): Buffer {
  const name = event === undefined ? "" : `event: ${event}\n`;
  return Buffer.from(`${name}${id === null ? "" : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`);
}

/** A reply of server-sent events that holds a bounded number of bytes for its client. */
export class EventStream {
  private held: Buffer[] = [];
  private releasing: Promise<void> | undefined;
  private draining: Promise<void> | undefined;

  /** With `isAllowed`, which must not reject, an event is sent only after a later call to it said yes. */
  constructor(
    private readonly res: ServerResponse,
    private readonly maxUnsentBytes: number,
    private readonly isAllowed?: () => Promise<boolean>,
  ) {}

  start(id: string): void {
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
  }

  send(event: Buffer): void {
    if (!this.isAllowed) {
      this.write(event);
      return;
    }
    this.held.push(event);
    this.recheck();
  }

  /** Ends the stream if it is no longer allowed. */
  recheck(): void {
    this.releasing ??= this.release();
  }

  heartbeat(): void {
    this.write(HEARTBEAT);
  }

  /** Resolves when the client has read what was sent, or has stalled. */
  async whenReady(): Promise<void> {
    await this.releasing;
    if (!this.res.writableNeedDrain) return;
    this.draining ??= this.drain();
    await this.draining;
  }

  end(): void {
    if (this.isOver) return;
    this.res.end();
    // A client that has stopped reading would hold the socket, and with it the server, open.
    setTimeout(() => this.res.destroy(), GRACE_MS).unref();
  }

  private get isOver(): boolean {
    return this.res.writableEnded || this.res.destroyed;
  }

  private async release(): Promise<void> {
    do {
      const events = this.held;
      this.held = [];
      if ((await this.isAllowed?.()) === false) this.end();
      for (const event of events) this.write(event);
    } while (this.held.length > 0);
    this.releasing = undefined;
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

  private write(bytes: Buffer): void {
    if (this.isOver) return;
    if (this.res.writableLength + bytes.length > this.maxUnsentBytes) this.res.destroy();
    else this.res.write(bytes);
  }
}
