import { braced, type Keyspace } from "../redis/keyspace.js";
import type { StreamAddress } from "../redis/stream/index.js";

/** The keys and pub/sub channels of one channel. Its `marks` hash also holds `read`, the channel's own read mark. */
export class ChannelKeys implements StreamAddress {
  readonly entries: string;
  readonly marks: string;
  readonly deleted: string;
  readonly channel: string;

  constructor(
    { keyRoot, channelRoot }: Keyspace,
    readonly name: string,
  ) {
    const part = `notifications:${braced(name)}`;
    this.entries = keyRoot + part;
    this.marks = `${this.entries}:marks`;
    this.deleted = `${this.entries}:deleted`;
    this.channel = channelRoot + part;
  }

  /** Where reads and deletions are announced. On `channel`, listeners would take them for messages. */
  get changes(): string {
    return `${this.channel}:changes`;
  }

  receipt(idempotencyKey: string): string {
    return `${this.entries}:receipt:${braced(idempotencyKey)}`;
  }

  /** The keys of the inbox scripts. The last is a hash whose `read` is this user's mark. */
  inbox(userId = this.name): string[] {
    const reader = userId === this.name ? this.marks : `${this.entries}:reader:${braced(userId)}`;
    return [this.entries, this.marks, this.deleted, reader];
  }
}
