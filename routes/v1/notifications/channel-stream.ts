import type { Subscription } from "../../../src/index.js";
import { isRedisOutage } from "../../../src/support/errors.js";
import { StaggeredInterval } from "../../../src/support/staggered-interval.js";
import type { Caller, UserCaller } from "../../http/callers.js";
import { EventStream, type StreamCall } from "../../http/event-stream.js";
import { mayRead, notGranted } from "./access.js";
import type { StreamFormat } from "./stream-formats.js";
import { admitStream } from "./stream-limit.js";

/** How soon a silent stream notices that its session has ended, or that a channel was withdrawn. */
const accessChecks = new StaggeredInterval(2_000);

interface ChannelEvent {
  channel: string;
  /** Where the channel stands after it. Null if it is not part of the history. */
  id: string | null;
  lines: Buffer;
}

export interface ChannelStreamOptions {
  channels: readonly string[];
  format: StreamFormat;
  /** Whether to tell of reads and deletions too. */
  inbox: boolean;
}

/** One client's server-sent events, from one channel or many. */
export class ChannelStream {
  private readonly stream: EventStream;
  private readonly format: StreamFormat;
  private readonly user: UserCaller | undefined;
  private readonly subscriptions = new Map<string, Subscription>();
  /** Events wait here for the headers, and then for a check of access that began after they came. */
  private held: ChannelEvent[] = [];
  private heldBytes = 0;
  private releasing: Promise<void> | undefined;
  private lastReplayStep: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly call: StreamCall & { caller: Caller },
    private readonly options: ChannelStreamOptions,
  ) {
    this.stream = new EventStream(call);
    this.format = options.format;
    this.user = call.caller.kind === "user" ? call.caller : undefined;
  }

  /** Resolves when the stream has ended. */
  async serve(): Promise<void> {
    const { granted, withdrawn } = this.sortChannels();
    const cleanUps = this.user ? [admitStream(this.call, this.user.userId)] : [];
    let start = () => {};
    this.releasing = new Promise((resolve) => {
      start = resolve;
    });
    try {
      const opened = await Promise.allSettled(granted.map((channel) => this.subscribe(channel)));
      for (const result of opened) if (result.status === "rejected") throw result.reason;
      const ended = this.stream.open(this.format.id);
      for (const channel of withdrawn) this.stream.write(this.format.notice(channel, "withdrawn"));
      this.releasing = undefined;
      if (this.held.length > 0) this.recheck();
      start();
      if (this.user) cleanUps.push(accessChecks.add(() => this.recheck()));
      await ended;
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
      for (const subscription of this.subscriptions.values()) subscription.close();
    }
  }

  /** A browser that reconnects repeats its first URL, so a channel that it has lost must not cost it the others. */
  private sortChannels(): { granted: string[]; withdrawn: string[] } {
    const { channels } = this.options;
    const granted = channels.filter((channel) => mayRead(this.call.caller, channel));
    const withdrawn = channels.filter((channel) => !granted.includes(channel));
    const refused = withdrawn.find((channel) => granted.length === 0 || !this.format.placeIn(channel));
    if (refused !== undefined) throw notGranted(refused);
    return { granted, withdrawn };
  }

  private async subscribe(channel: string): Promise<void> {
    const { format } = this;
    const notice = (type: string) => (facts: object) =>
      this.send({ channel, id: null, lines: format.notice(channel, type, facts) });
    const subscription = await this.call.kit.notifications.subscribeToText(
      channel,
      (entry) => this.send({ channel, id: entry.id, lines: format.message(channel, entry) }),
      {
        after: format.placeIn(channel),
        onReset: ({ id }) => this.send({ channel, id, lines: format.notice(channel, "reset") }),
        onClose: () => this.subscriptions.has(channel) && this.stream.end(),
        inTurn: (step) => this.replayInTurn(step),
        ...(this.options.inbox && {
          userId: this.user?.userId,
          onRead: notice("read"),
          onDelete: notice("deleted"),
        }),
      },
    );
    this.subscriptions.set(channel, subscription);
    format.moveTo(channel, subscription.lastId);
  }

  /** One step at a time, at the client's pace: 100 channels that replayed at once would pass the byte limit. */
  private replayInTurn(step: () => Promise<void>): Promise<void> {
    const turn = this.lastReplayStep.then(async () => {
      await this.releasing;
      await this.stream.whenReady();
      await step();
    });
    this.lastReplayStep = turn.catch(() => undefined);
    return turn;
  }

  private send(event: ChannelEvent): void {
    if (!this.user && !this.releasing) {
      this.write(event);
      return;
    }
    this.heldBytes += event.lines.length;
    if (this.stream.hasRoomFor(this.heldBytes)) this.held.push(event);
    this.recheck();
  }

  private recheck(): void {
    this.releasing ??= this.release();
  }

  private async release(): Promise<void> {
    do {
      const cameBefore = this.held.length;
      // An outage is no logout, but may hide one. The events wait for the next check.
      if (!(await this.dropWithdrawn())) break;
      for (const event of this.held.splice(0, cameBefore)) {
        this.heldBytes -= event.lines.length;
        if (this.subscriptions.has(event.channel)) this.write(event);
      }
    } while (this.held.length > 0);
    this.releasing = undefined;
  }

  /** Tells whether the check was answered. */
  private async dropWithdrawn(): Promise<boolean> {
    const { user } = this;
    if (!user) return true;
    const channels = await user.currentChannels().catch((error) => (isRedisOutage(error) ? undefined : null));
    if (channels === undefined) return false;
    const granted = new Set(channels && [user.userId, ...channels]);
    for (const [channel, subscription] of this.subscriptions) {
      if (granted.has(channel)) continue;
      this.subscriptions.delete(channel);
      subscription.close();
      if (channels) this.stream.write(this.format.notice(channel, "withdrawn"));
    }
    if (this.subscriptions.size === 0) this.stream.end();
    return true;
  }

  private write({ channel, id, lines }: ChannelEvent): void {
    if (id !== null) this.format.moveTo(channel, id);
    this.stream.write(lines, id === null ? undefined : `id: ${this.format.id}\n`);
  }
}
