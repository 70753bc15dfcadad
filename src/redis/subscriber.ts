import { AsyncResource } from "node:async_hooks";
import type { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import { withDeadline } from "../support/deadline.js";
import { CorralError, type ErrorListener } from "../support/errors.js";
import { openSideClient, reconnectDelayMs } from "./client.js";
import type { Connection } from "./connection.js";
import { explainFailure, notConnected } from "./failures.js";
import { SilenceError, watchForStalls } from "./watchdog.js";

/** A half-open socket looks healthy, and a subscriber sends nothing else that would show it. */
const PING_EVERY_MS = 1_000;

export interface ChannelListener {
  message(text: string): void;
  /** The channel is heard again after a break, in which messages may have been missed. */
  resumed(): void;
}

export interface Listening {
  /** Resolves once Redis confirms, and rejects if it is away. Either way it lasts until `stop`. */
  confirmed: Promise<void>;
  stop(): void;
}

/**
 * The one subscriber of a toolkit, opened on first use. On Cluster it listens on any one node, as
 * PUBLISH reaches them all: a subscription then has nothing to follow when slots move.
 */
export class Subscriber {
  private readonly channels = new Map<string, Set<ChannelListener>>();
  /** Channels with listeners, which Redis has dropped or refused. */
  private readonly unheard = new Set<string>();
  private client: Redis | undefined;
  private opening: Promise<Redis> | undefined;
  private failedAttempts = 0;
  private retryTimer: NodeJS.Timeout | undefined;
  private wentSilent = false;
  private hasReportedRefusal = false;
  private closed = false;

  constructor(
    private readonly connection: Connection,
    private readonly onError: ErrorListener,
  ) {
    // The connection ends with a client that the caller passed in, and nothing may outlive that.
    (connection.client as EventEmitter).on("end", () => this.client?.disconnect());
    // A demoted primary keeps this socket open too, and may never hear what its successor publishes.
    connection.on("failover", () => this.client?.disconnect());
  }

  /** The listener is called in the AsyncLocalStorage context of this call, not in that of the socket. */
  listen(channel: string, given: ChannelListener): Listening {
    const scope = new AsyncResource("CorralListener");
    const listener: ChannelListener = {
      message: (text) => scope.runInAsyncScope(given.message, given, text),
      resumed: () => scope.runInAsyncScope(given.resumed, given),
    };
    const listeners = this.channels.get(channel) ?? new Set();
    this.channels.set(channel, listeners.add(listener));
    const { role, timeoutMs } = this.connection;
    const subscribed = this.subscribe(channel);
    // Only connecting has a deadline. The confirmation may then queue behind large messages, under the watchdog.
    const connected = Promise.race([subscribed, this.opening?.catch(() => subscribed)]);
    const confirmed = withDeadline(connected, 2 * timeoutMs, () => notConnected(role, undefined)).then(
      () => subscribed,
    );
    // A listener that only wants hints need not await it.
    confirmed.catch(() => undefined);
    return {
      confirmed,
      stop: () => {
        if (!listeners.delete(listener) || listeners.size > 0) return;
        this.channels.delete(channel);
        this.unheard.delete(channel);
        // If this fails, the socket is gone and the subscription with it.
        this.opening?.then((client) => client.unsubscribe(channel)).catch(() => undefined);
      },
    };
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.retryTimer);
    this.channels.clear();
    this.client?.disconnect();
  }

  private async subscribe(channel: string): Promise<void> {
    try {
      await this.sendSubscribe(channel);
    } catch (error) {
      this.checkOpen();
      if (this.channels.has(channel)) this.unheard.add(channel);
      this.retrySoon();
      const failure = explainFailure(this.connection.role, error);
      if (failure.code === "REDIS_DENIED" && (error as Error).name === "ReplyError")
        this.reportRefusal(failure);
      throw failure.code === "REDIS_NO_REPLY" ? notConnected(this.connection.role, error as Error) : failure;
    }
  }

  /** An open socket may have been closed while the process was frozen. Subscribing twice does no harm. */
  private async sendSubscribe(channel: string): Promise<void> {
    const wasOpen = this.client?.status === "ready";
    const client = await this.connect();
    try {
      await client.subscribe(channel);
    } catch (error) {
      const wasClosed = wasOpen && (error as Error).name !== "ReplyError" && !this.wentSilent;
      if (!wasClosed || !this.channels.has(channel)) throw error;
      if (client.status !== "end") await new Promise((resolve) => client.once("end", resolve));
      await (await this.connect()).subscribe(channel);
    }
  }

  /** Workers fall back on polling and say nothing, so the missing grant would show only as slowness. */
  private reportRefusal(failure: CorralError): void {
    if (this.hasReportedRefusal) return;
    this.hasReportedRefusal = true;
    this.onError(failure);
  }

  private connect(): Promise<Redis> {
    this.opening ??= this.open().catch((error) => {
      this.lost();
      throw error;
    });
    return this.opening;
  }

  private async open(): Promise<Redis> {
    const nodes = await this.connection.someMasters();
    this.checkOpen();
    const node = nodes[Math.floor(Math.random() * nodes.length)];
    if (!node) throw notConnected(this.connection.role, undefined);

    const client = openSideClient(node);
    this.client = client;
    const stopWatching = watchForStalls(() => [client], this.connection.timeoutMs);
    const pinger = setInterval(() => client.ping().catch(() => undefined), PING_EVERY_MS).unref();
    this.wentSilent = false;
    client.on("error", (error) => {
      this.wentSilent ||= error instanceof SilenceError;
    });
    client.on("message", (channel: string, text: string) => this.tell(channel, (each) => each.message(text)));
    client.once("end", () => {
      stopWatching();
      clearInterval(pinger);
    });
    await client.connect();
    client.once("end", () => this.lost());
    return client;
  }

  private lost(): void {
    this.client?.disconnect();
    this.client = undefined;
    this.opening = undefined;
    for (const channel of this.channels.keys()) this.unheard.add(channel);
    this.retrySoon();
  }

  private retrySoon(): void {
    if (this.closed || this.unheard.size === 0) return;
    this.retryTimer ??= setTimeout(
      () => {
        this.retryTimer = undefined;
        // A failure has scheduled the next try.
        this.resume().catch(() => undefined);
      },
      reconnectDelayMs(++this.failedAttempts),
    ).unref();
  }

  private async resume(): Promise<void> {
    if (this.unheard.size === 0) return;
    await this.connect();
    const channels = [...this.unheard];
    this.unheard.clear();
    // One command for each, so that a channel which Redis refuses does not take the others with it.
    await Promise.all(
      channels.map(async (channel) => {
        await this.subscribe(channel);
        this.tell(channel, (listener) => listener.resumed());
      }),
    );
    this.failedAttempts = 0;
  }

  private checkOpen(): void {
    if (this.closed) throw new CorralError("CLOSED", "the toolkit was closed.");
  }

  private tell(channel: string, notify: (listener: ChannelListener) => void): void {
    for (const listener of this.channels.get(channel) ?? []) {
      try {
        notify(listener);
      } catch (error) {
        this.onError(error);
      }
    }
  }
}
