import { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import { type Client, isCluster, MAX_RECONNECT_DELAY_MS } from "./client.js";
import { LostNodes } from "./lost-nodes.js";
import { SilenceError } from "./watchdog.js";

/** Calls are sent while a server is `up`, wait while it is `connecting`, and are refused while it is `down`. */
export type ServerState = "up" | "connecting" | "down";

/** The address of the client as a whole: the one server, or a Cluster whichever of its nodes serves. */
export const WHOLE_CLIENT = "";

/** These follow a refusal, or arrive in its place, and must not hide it. */
const SAYS_NOTHING = /Connection is closed\.$|ECONNRESET|EPIPE/;

type ClientError = Error & { lastNodeError?: Error; command?: { name: string } };

/**
 * A connection's circuit breaker. A socket that merely closed, as an idle one does, is not an outage:
 * a server is down once it has gone silent or an attempt to connect has failed, and until one succeeds.
 * Emits `change` whenever `stateOf` may have a new answer.
 */
export class Breaker extends EventEmitter<{ up: []; down: []; change: []; failure: [Error] }> {
  /** Why the last attempt to connect failed. */
  lastFailure: Error | undefined;
  /** A server that starts beside the program may refuse the first attempts, so those do not count. */
  private isStarting = true;
  private readonly lostNodes: LostNodes | undefined;
  private failedAt: number | undefined;
  private isAnnouncedUp = false;
  private isWrongDatabase = false;

  constructor(
    private readonly client: Client,
    private readonly timeoutMs: number,
  ) {
    super();
    this.setMaxListeners(0);
    this.followClient();
    if (!isCluster(client)) return;
    this.lostNodes = new LostNodes(client, (masterIsBack) => {
      if (this.lostNodes?.hasMaster) this.announceDown();
      else if (client.status === "ready" && (masterIsBack || !this.isAnnouncedUp)) this.announceUp();
      this.emit("change");
    });
  }

  /** `address` is a Cluster node's, or `WHOLE_CLIENT`. */
  stateOf(address: string): ServerState {
    const { client } = this;
    if (client.status === "ready" && !this.isWrongDatabase) {
      if (this.lostNodes) return this.lostNodes.stateOf(address);
      if ((client as Redis).stream.writable) return "up";
    }
    if (client.status === "end") return "down";
    return this.failedAt === undefined || this.wasFrozenSince(this.failedAt) ? "connecting" : "down";
  }

  /** The socket to a server, if there is one now. */
  socketAt(address: string): Redis | undefined {
    return this.lostNodes ? this.lostNodes.socketAt(address) : (this.client as Redis);
  }

  /** For a server that has been `connecting` for too long. */
  giveUp(address: string): void {
    this.isStarting = false;
    if (this.lostNodes && this.client.status === "ready") this.lostNodes.lose(address);
    else this.trip();
  }

  private followClient(): void {
    const events: EventEmitter = this.client;
    let wasReady = false;
    let socketError: Error | undefined;
    events.on("socketError", (error: Error) => {
      socketError = error;
      // Of a Cluster that is ready, one node has failed, and nothing else will say why.
      if (wasReady && this.lostNodes) this.lastFailure = error;
    });
    events.on("error", (error: ClientError) => {
      if (this.isWrongDatabase) return;
      // A Cluster's own error says only that every node failed.
      const reason = error.lastNodeError ?? error;
      this.lastFailure = SAYS_NOTHING.test(reason.message)
        ? (socketError ?? this.lastFailure ?? reason)
        : reason;
      this.emit("failure", this.lastFailure);
      // When SELECT is refused, ioredis carries on in database 0. That socket is ended, and the reason kept.
      this.isWrongDatabase = error.name === "ReplyError" && error.command?.name === "select";
      if (this.isWrongDatabase) this.client.disconnect(true);
      if (!wasReady || error instanceof SilenceError) this.trip();
    });
    events.on("ready", () => {
      if (this.isWrongDatabase) return;
      wasReady = true;
      this.isStarting = false;
      this.failedAt = this.lastFailure = socketError = undefined;
      this.announceUp();
      this.emit("change");
    });
    events.on("close", () => {
      if (!wasReady) this.trip();
      wasReady = this.isWrongDatabase = false;
    });
    events.on("end", () => {
      this.isStarting = false;
      this.trip();
    });
  }

  private trip(): void {
    if (this.isStarting) return;
    this.failedAt = Date.now();
    this.announceDown();
    this.emit("change");
  }

  /** A running process would have tried again by now, so this one was frozen and its news is stale. */
  private wasFrozenSince(failedAt: number): boolean {
    const longestAttemptMs = MAX_RECONNECT_DELAY_MS + 3 * this.timeoutMs;
    return this.client.status !== "connect" && Date.now() - failedAt > longestAttemptMs;
  }

  private announceUp(): void {
    this.isAnnouncedUp = true;
    this.emit("up");
  }

  private announceDown(): void {
    if (!this.isAnnouncedUp) return;
    this.isAnnouncedUp = false;
    this.emit("down");
  }
}
