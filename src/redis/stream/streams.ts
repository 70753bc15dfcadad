import { SECOND_MS } from "../../support/checks.js";
import { CorralError } from "../../support/errors.js";
import { FairQueue } from "../../support/fair-queue.js";
import { StaggeredInterval } from "../../support/staggered-interval.js";
import type { ModuleContext } from "../context.js";
import type { ReplayStep, StreamAddress } from "./entry.js";
import { LiveStream } from "./live-stream.js";
import { readAfter, readHead } from "./scripts.js";
import { type EntryListener, Reader, type ReaderOptions } from "./subscription.js";

export const DEFAULT_CHECK_EVERY_MS = 5 * SECOND_MS;

/** Reads of entries share the connection with every other call, which waits behind those in flight. */
const READS_IN_FLIGHT = 8;

export interface StreamSettings {
  /** The `keepMs` that the streams are appended with. */
  keepMs: number;
  /** The longest that a subscription goes without asking Redis for an entry that it did not hear. */
  checkEveryMs?: number;
}

/**
 * A module's subscriptions to resumable streams, which its scripts write with `appendToStream`. A subscriber
 * gets every entry once and in order, through any outage, or else a reset.
 */
export class Streams {
  /** Any script that returns entries takes its turn here. */
  readonly reads = new FairQueue(READS_IN_FLIGHT);
  private readonly live = new Map<string, { stream: LiveStream; stopChecks(): void }>();
  private readonly checks: StaggeredInterval;
  private readonly keepMs: number;
  private closed = false;

  constructor(
    private readonly context: ModuleContext,
    { keepMs, checkEveryMs = DEFAULT_CHECK_EVERY_MS }: StreamSettings,
  ) {
    this.keepMs = keepMs;
    this.checks = new StaggeredInterval(checkEveryMs);
    context.redis.on("up", () => {
      for (const { stream } of this.live.values()) stream.check();
    });
  }

  /** Check a user's `options` with `checkSubscribeOptions` first. */
  async subscribe(address: StreamAddress, onEntry: EntryListener, options: ReaderOptions): Promise<Reader> {
    this.checkOpen();
    const stream = this.join(address);
    const reader: Reader = new Reader(stream, onEntry, options, this.context.onError, () =>
      this.leave(address, reader),
    );
    stream.readers.add(reader);
    try {
      await reader.open();
    } catch (error) {
      reader.close();
      throw error;
    }
    this.checkOpen();
    return reader;
  }

  /** Ends every subscription. */
  close(): void {
    this.closed = true;
    for (const { stream } of this.live.values()) for (const reader of stream.readers) reader.close();
  }

  /** Most reads find nothing new, and those share a script call. Without `after`, the step starts at the head. */
  private async stepAfter(address: StreamAddress, after: string | undefined): Promise<ReplayStep> {
    const { redis } = this.context;
    const keys = [address.entries, address.marks];
    const newest = await redis.runBatched(readHead, keys, [this.keepMs]);
    if (after === undefined || after === newest) return { start: newest, entries: [], head: newest };

    if (address.deleted) keys.push(address.deleted);
    const reply = await this.reads.run(address.entries, () => redis.run(readAfter, keys, [after]));
    // Redis was emptied between the two reads.
    if (!reply) return { start: newest, entries: [], head: newest };
    const [start, entries, head] = reply;
    return { start, entries: entries.map(([id, [, , , json]]) => ({ id, json })), head };
  }

  private join(address: StreamAddress): LiveStream {
    const known = this.live.get(address.channel);
    if (known) return known.stream;
    const stream = new LiveStream(this.context.subscriber, address.channel, (after) =>
      this.stepAfter(address, after),
    );
    // Pub/sub can lose a message without a sign, and if it was the last, no later one shows the gap.
    this.live.set(address.channel, { stream, stopChecks: this.checks.add(() => stream.check()) });
    return stream;
  }

  private leave({ channel }: StreamAddress, reader: Reader): void {
    const known = this.live.get(channel);
    if (!known?.stream.readers.delete(reader) || known.stream.readers.size > 0) return;
    this.live.delete(channel);
    known.stopChecks();
    known.stream.listening.stop();
  }

  private checkOpen(): void {
    if (this.closed) throw new CorralError("CLOSED", "the toolkit was closed.");
  }
}
