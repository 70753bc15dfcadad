import { setImmediate as nextTurn } from "node:timers/promises";
import type { Listening, Subscriber } from "../subscriber.js";
import { type Announcement, type ReplayStep, readAnnouncements } from "./entry.js";

export interface StreamReader {
  hear(announcement: Announcement): void;
  /** Something may have been missed. */
  check(): void;
  close(): void;
}

/** A stream that this process listens to. Its readers share each announcement, and each read. */
export class LiveStream {
  readonly readers = new Set<StreamReader>();
  readonly listening: Listening;
  private readonly unsentReads = new Map<string | undefined, Promise<ReplayStep>>();

  constructor(
    subscriber: Subscriber,
    channel: string,
    private readonly read: (after: string | undefined) => Promise<ReplayStep>,
  ) {
    this.listening = subscriber.listen(channel, {
      message: (text) => {
        for (const announcement of readAnnouncements(text)) {
          for (const reader of this.readers) reader.hear(announcement);
        }
      },
      resumed: () => this.check(),
    });
  }

  check(): void {
    for (const reader of this.readers) reader.check();
  }

  /** Nobody joins a read that was already sent: its answer could be older than their question. */
  stepAfter(id: string | undefined): Promise<ReplayStep> {
    let read = this.unsentReads.get(id);
    if (!read) {
      read = nextTurn().then(() => {
        this.unsentReads.delete(id);
        return this.read(id);
      });
      this.unsentReads.set(id, read);
    }
    return read;
  }
}
