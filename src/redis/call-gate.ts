import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Redis } from "ioredis";
import { withDeadline } from "../support/deadline.js";
import type { Breaker } from "./breaker.js";

/** After this long without a call, the process may have been frozen, with news of a closed socket still unread. */
const LOOK_AFTER_MS = 50;
/** After this long, the server may be closing the socket as idle: Redis's least `timeout` is 1 s. */
const PING_AFTER_MS = 900;
/** A server that stays read-only gets a new socket this often at most. */
const REPLACE_EVERY_MS = 1_000;

/**
 * Holds the calls for one server, in order, while its socket is in doubt. A call that is written to a
 * dead socket may or may not have run, and so cannot be sent again. One that was held can.
 */
export class CallGate {
  private held: (() => void)[] | undefined;
  // The wall clock, as the monotonic one stands still while a virtual machine is suspended.
  private lastCallAt = Date.now();
  private replacedAt = 0;
  /** Whether the socket is about to be closed, so that nothing more may be written to it. */
  isReplacing = false;

  constructor(
    private readonly breaker: Breaker,
    readonly address: string,
    private readonly timeoutMs: number,
  ) {}

  /** Whether a call can be sent, or refused, at once. If not, it must go to `hold`. */
  isOpen(): boolean {
    const now = Date.now();
    const quietMs = Math.abs(now - this.lastCallAt);
    this.lastCallAt = now;
    if (this.held) return false;
    const state = this.breaker.stateOf(this.address);
    if (state === "down" || (state === "up" && quietMs < LOOK_AFTER_MS)) return true;
    this.closeUntil(this.checkSocket(quietMs));
    return false;
  }

  hold<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    return new Promise((resolve) => this.held?.push(() => resolve(send())));
  }

  /** Resolves once the calls that are held now have been let go. */
  async passed(): Promise<void> {
    if (!this.isOpen()) await this.hold(async () => undefined);
  }

  /**
   * Connects anew, so that the address is looked up again, once the calls under way have their replies.
   * Gives whether it does, in which case the gate is closed.
   */
  replaceSocket(onReplaced: () => void): boolean {
    if (this.isReplacing) return true;
    const socket = this.breaker.socketAt(this.address);
    if (!socket || this.held || Math.abs(Date.now() - this.replacedAt) < REPLACE_EVERY_MS) return false;
    this.replacedAt = Date.now();
    this.isReplacing = true;
    this.closeUntil(this.reconnect(socket), onReplaced);
    return true;
  }

  private closeUntil(done: Promise<void>, afterwards?: () => void): void {
    const held: (() => void)[] = [];
    this.held = held;
    void done.then(() => {
      this.held = undefined;
      this.isReplacing = false;
      for (const send of held) send();
      afterwards?.();
    });
  }

  private async checkSocket(quietMs: number): Promise<void> {
    // The event loop reads its sockets between these two, whichever phase it is in now.
    await setImmediate();
    await setImmediate();
    const socket = this.breaker.socketAt(this.address);
    const isIdle = socket?.status === "ready" && socket.commandQueue.length === 0;
    if (!isIdle || quietMs < PING_AFTER_MS) return this.connected(this.timeoutMs);

    // Nothing else is on this socket, so it is given up early, and its successor has the rest of the time.
    const { stream } = socket;
    const answered = socket.ping().catch(() => undefined);
    const wasSilent = await this.outlasts(answered, this.timeoutMs / 2);
    if (wasSilent) stream.destroy();
    await this.connected(wasSilent ? this.timeoutMs / 2 : this.timeoutMs);
  }

  private async reconnect(socket: Redis): Promise<void> {
    const { stream } = socket;
    // Replies come in order, so the answer to a ping follows them all.
    await socket.ping().catch(() => undefined);
    // This way, and not by destroying the stream, a Sentinel client also closes what it opened beside it.
    if (socket.stream === stream && stream.writable) socket.disconnect(true);
    await this.connected(this.timeoutMs);
  }

  /** Resolves when the server is up or down, and makes it down after `ms`. */
  private async connected(ms: number): Promise<void> {
    const { breaker, address } = this;
    const isConnecting = () => breaker.stateOf(address) === "connecting";
    if (!isConnecting()) return;
    const settled = (async () => {
      while (isConnecting()) await once(breaker, "change");
    })();
    if (!(await this.outlasts(settled, ms))) return;
    // A distant server that has begun to answer needs only one more round trip.
    const socket = breaker.socketAt(address);
    const isAnswering = socket?.status === "connect" && socket.stream.bytesRead > 0;
    if (!isAnswering || (await this.outlasts(settled, this.timeoutMs / 3))) breaker.giveUp(address);
  }

  private outlasts(work: Promise<unknown>, ms: number): Promise<boolean> {
    return withDeadline(work, ms, Error).then(
      () => false,
      () => true,
    );
  }
}
