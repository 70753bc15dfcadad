import { AsyncResource } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";
import { checkOptionNames } from "../../support/checks.js";
import { type ErrorListener, isRedisOutage } from "../../support/errors.js";
import type { Announcement, ReplayStep, StreamEntry } from "./entry.js";
import { checkId, isLater } from "./ids.js";
import type { LiveStream, StreamReader } from "./live-stream.js";

/** Tells a subscriber that it may have missed something for good. */
export interface StreamReset {
  /** Delivery goes on after this id. */
  id: string;
}

/** Where a subscription starts, and what it is told beside its messages. */
export interface SubscribeOptions {
  /** The id of the last message handled. Without it, the subscription starts now. */
  after?: string;
  /** Called where messages may have been lost for good. Reload whatever they kept current. */
  onReset?(reset: StreamReset): unknown;
  /** Called once when the subscription ends, by its own `close` or the toolkit's. */
  onClose?(): unknown;
  /** Awaited between the steps of a replay, so that a slow consumer can set its pace. */
  whenReady?(): Promise<unknown> | undefined;
}

/** An open subscription. It lasts through Redis outages, until it or the toolkit is closed. */
export interface Subscription {
  /** The id reached so far. Pass it as `after` to go on from here, in any process. */
  readonly lastId: string;
  /** Stops delivery at once. */
  close(): void;
}

export interface ReaderOptions extends SubscribeOptions {
  /** Runs each step of a replay, the first too. For a consumer whose many subscriptions must not replay at once. */
  inTurn?(step: () => Promise<void>): Promise<void>;
}

export type EntryListener = (entry: StreamEntry) => unknown;

/** `moreNames` are the options that the caller handles itself. */
export function checkSubscribeOptions(options: SubscribeOptions, moreNames: string[] = []): void {
  checkOptionNames(options, ["after", "onReset", "onClose", "whenReady", ...moreNames]);
  if (options.after !== undefined) checkId("after", options.after);
}

/**
 * One listener's place in a stream. An entry is delivered only when the id before it is that place,
 * whether it was heard or read, so none can be skipped or repeated.
 */
export class Reader implements StreamReader, Subscription {
  lastId = "";
  private state: "opening" | "open" | "closed" = "opening";
  private isBehind = false;
  /** Until the first step is applied, even an entry that fits must wait for it. */
  private hasStarted = false;
  private isReading = true;
  /** Readers share a socket and a timer, but each is called in the AsyncLocalStorage context that made it. */
  private readonly scope = new AsyncResource("CorralSubscription");

  constructor(
    private readonly stream: LiveStream,
    private readonly onEntry: EntryListener,
    private readonly options: ReaderOptions,
    private readonly onError: ErrorListener,
    private readonly leave: () => void,
  ) {}

  async open(): Promise<void> {
    // Listening comes first: what is appended after the read is then sure to be heard.
    await this.stream.listening.confirmed;
    const { after, inTurn } = this.options;
    const step = await this.stream.stepAfter(inTurn ? undefined : after);
    if (this.state === "closed") return;
    this.state = "open";
    this.lastId = after ?? step.head;
    // The caller gets its subscription before it gets an entry.
    void nextTurn().then(() => {
      this.hasStarted = true;
      if (!inTurn) this.apply(step);
      else if (step.head !== this.lastId) this.isBehind = true;
      return this.catchUp();
    });
  }

  hear({ entry, previous }: Announcement): void {
    if (entry.id === null || (this.hasStarted && previous === this.lastId)) this.deliver(entry);
    else if (!this.hasStarted || isLater(entry.id, this.lastId)) this.check();
  }

  check(): void {
    this.isBehind = true;
    if (!this.isReading) void this.scope.runInAsyncScope(this.catchUp, this);
  }

  close(): void {
    if (this.state === "closed") return;
    const wasOpen = this.state === "open";
    this.state = "closed";
    this.leave();
    if (!wasOpen) return;
    this.scope.runInAsyncScope(() => Promise.resolve().then(this.options.onClose).catch(this.onError));
  }

  private async catchUp(): Promise<void> {
    this.isReading = true;
    try {
      while (this.isBehind && this.state === "open") {
        await this.options.whenReady?.();
        this.isBehind = false;
        if (!this.options.inTurn) await this.readStep();
        else if ((await this.stream.stepAfter(undefined)).head !== this.lastId) {
          await this.options.inTurn(() => this.readStep());
        }
      }
    } catch (error) {
      // The next connection, or the next check, tries again.
      if (this.state === "open" && !isRedisOutage(error)) this.onError(error);
    }
    this.isReading = false;
  }

  private async readStep(): Promise<void> {
    if (this.state !== "open") return;
    const from = this.lastId;
    const step = await this.stream.stepAfter(from);
    // The read asks after m1; m2 is heard and delivered; the read answers m2.
    if (this.lastId === from) this.apply(step);
    else if (isLater(step.head, this.lastId)) this.isBehind = true;
  }

  private apply({ start, entries, head }: ReplayStep): void {
    if (this.state !== "open") return;
    if (start !== this.lastId) {
      this.lastId = start;
      this.call(this.options.onReset, { id: start });
    }
    // Whatever stood between here and the head was deleted.
    if (entries.length === 0) this.lastId = head;
    for (const entry of entries) this.deliver(entry);
    if (this.lastId !== head) this.isBehind = true;
  }

  private deliver(entry: StreamEntry): void {
    if (this.state !== "open") return;
    this.lastId = entry.id ?? this.lastId;
    this.call(this.onEntry, entry);
  }

  /** One listener's failure must not keep an entry from the others. */
  call<Value>(listener: ((value: Value) => unknown) | undefined, value: Value): void {
    if (!listener || this.state !== "open") return;
    try {
      const result = this.scope.runInAsyncScope(listener, undefined, value);
      if (result instanceof Promise) result.catch(this.onError);
    } catch (error) {
      this.onError(error);
    }
  }
}
