import { EventEmitter } from "node:events";
import keySlot from "cluster-key-slot";
import type { Redis } from "ioredis";
import { withDeadline } from "../support/deadline.js";
import { CorralError } from "../support/errors.js";
import { Batcher, type OrderKey, type SendBatch, Tick } from "./batch.js";
import { type Client, isClient, isCluster, openClient, type RedisTarget } from "./client.js";
import { explainFailure, noReply, notConnected, type Role } from "./failures.js";
import { LostNodes } from "./lost-nodes.js";
import type { Argument, Program, Script } from "./script.js";
import { watchForStalls } from "./watchdog.js";

/** A request may meet both roles frozen, one after the other, and must still answer within 2 s. */
export const DEFAULT_TIMEOUT_MS = 750;

interface ScriptCall {
  keys: readonly string[];
  args: readonly Argument[];
}

export interface BatchedOptions {
  /** What the call costs beside its arguments: the most that its reply may hold, and its work. See `Batcher.add`. */
  cost?: number;
  /** By default its first key. */
  orderKey?: OrderKey;
}

/**
 * One role's link to Redis. Every call settles within a bound, runs at most once, and rejects with a
 * CorralError. Emits `up` on each connection and `down` when one is lost, on a Cluster also for one master.
 */
export class Connection extends EventEmitter<{ up: []; down: [] }> {
  /** The ioredis client underneath. Its calls have none of this class's error handling. */
  readonly client: Client;
  private readonly tick = new Tick(() => !isCluster(this.client) && this.client.commandQueue.length === 0);
  private readonly batchers = new Map<Program, Batcher<ScriptCall, unknown>>();
  private readonly sentPrograms = new Map<string, Set<Program>>();
  /** The calls that wait for the first connection, oldest first. */
  private readonly held: (() => void)[] = [];
  private readonly cleanUps: (() => void)[] = [];
  private lostNodes: LostNodes | undefined;
  private firstConnection: Promise<void> | undefined;
  private lastFailure: Error | undefined;
  private closing: Promise<void> | undefined;
  private closed = false;

  constructor(
    target: RedisTarget,
    readonly role: Role,
    readonly timeoutMs = DEFAULT_TIMEOUT_MS,
  ) {
    super();
    this.setMaxListeners(0);
    this.client = openClient(target, timeoutMs);
    this.cleanUps.push(watchForStalls(() => this.nodes("all"), timeoutMs));
    this.trackState();
    if (isClient(target)) this.endWith(target);
  }

  get isUp(): boolean {
    return this.client.status === "ready";
  }

  get isCluster(): boolean {
    return this.client.isCluster;
  }

  get database(): number {
    return isCluster(this.client) ? 0 : (this.client.options.db ?? 0);
  }

  /** The clients of a Cluster's nodes, or else the one client. */
  nodes(kind: "all" | "master"): Redis[] {
    return isCluster(this.client) ? this.client.nodes(kind) : [this.client];
  }

  /** Keys may share a script call when this is the same for them. It is always 0 outside Cluster. */
  slotOf(key: string): number {
    return this.client.isCluster ? keySlot(key) : 0;
  }

  /** Runs one plain command. */
  command<Reply>(name: string, ...args: Argument[]): Promise<Reply> {
    return this.send(() => this.client.call(name, args) as Promise<Reply>, args[0]);
  }

  /** Runs one plain command on one of `nodes()`. */
  commandOn<Reply>(node: Redis, name: string, ...args: Argument[]): Promise<Reply> {
    return this.send(() => node.call(name, args) as Promise<Reply>);
  }

  /** Runs a script now, in a call of its own. */
  run<Args extends readonly Argument[], Reply>(
    script: Script<Args, Reply>,
    keys: readonly string[],
    args: NoInfer<Args>,
  ): Promise<Reply> {
    return this.evaluate(script.single, script.binary, [keys.length, ...keys, ...args]);
  }

  /** Runs a short script, in one call with this tick's other uses of it. Takes under 8,000 arguments. */
  runBatched<Args extends readonly Argument[], Reply>(
    script: Script<Args, Reply>,
    keys: readonly string[],
    args: NoInfer<Args>,
    options?: BatchedOptions,
  ): Promise<Reply> {
    let batcher = this.batchers.get(script.batch);
    if (!batcher) {
      batcher = this.batcher((calls) => this.runTogether(script, calls));
      this.batchers.set(script.batch, batcher);
    }
    let cost = options?.cost ?? 0;
    for (const arg of args) if (typeof arg !== "number") cost += arg.length;
    const key = keys[0] ?? "";
    const orderKey = options?.orderKey === undefined ? key : options.orderKey;
    return batcher.add({ keys, args }, this.slotOf(key), cost, orderKey) as Promise<Reply>;
  }

  /** For a script that takes many items itself, and so can share work between them. */
  batcher<Item, Result>(send: SendBatch<Item, Result>, maxItems?: number): Batcher<Item, Result> {
    return new Batcher(this.tick, send, maxItems);
  }

  /** Resolves once the first connection is made, or the time for it has passed. */
  async firstAttempt(): Promise<void> {
    await this.firstConnection;
  }

  /** For work that must leave none out: `nodes` omits a master that is away, and this rejects. */
  async everyMaster(): Promise<Redis[]> {
    await this.firstConnection;
    if (!this.isUp || this.lostNodes?.hasMaster) throw notConnected(this.role, this.lastFailure);
    return this.nodes("master");
  }

  /** Resolves if every master answers. */
  async ping(): Promise<void> {
    await Promise.all((await this.everyMaster()).map((node) => this.commandOn(node, "PING")));
  }

  /** Lets the calls already made finish, then disconnects. */
  close(): Promise<void> {
    this.closing ??= (async () => {
      this.tick.flush();
      // Replies come in order, so the answer to a ping follows them all.
      await this.firstConnection;
      await Promise.allSettled(this.nodes("master").map((node) => this.commandOn(node, "PING")));
      this.closed = true;
      for (const cleanUp of this.cleanUps) cleanUp();
      this.client.disconnect();
    })();
    return this.closing;
  }

  private async runTogether<Args extends readonly Argument[]>(
    { single, batch, binary }: Script<Args, unknown>,
    calls: ScriptCall[],
  ): Promise<unknown[]> {
    const alone = calls.length === 1;
    const words: Argument[] = [0];
    for (const call of calls) for (const key of call.keys) words.push(key);
    words[0] = words.length - 1;
    if (!alone) words.push(`[${calls.map(({ keys, args }) => `${keys.length},${args.length}`).join()}]`);
    for (const call of calls) for (const arg of call.args) words.push(arg);
    if (alone) return [await this.evaluate(single, binary, words)];
    const replies = await this.evaluate<unknown[]>(batch, binary, words);
    return replies.map((reply) => (reply instanceof Error ? explainFailure(this.role, reply) : reply));
  }

  private evaluate<Reply>(program: Program, binary: boolean, words: Argument[]): Promise<Reply> {
    const call = (name: string, code: string) =>
      this.client[binary ? "callBuffer" : "call"](name, [code, ...words]) as Promise<Reply>;
    return this.send(() => {
      const sent = this.programsSentTo(words[1]);
      if (!sent.has(program)) {
        sent.add(program);
        return call("eval", program.source);
      }
      return call("evalsha", program.sha).catch((error: Error) => {
        if (!error.message.startsWith("NOSCRIPT")) throw error;
        // The others are gone too, and a call that needs a second try can be overtaken.
        sent.clear();
        // NOSCRIPT means that nothing ran, so sending the source cannot run it twice.
        return call("eval", program.source);
      });
    }, words[1]);
  }

  /** Each node of a Cluster has a script cache of its own. */
  private programsSentTo(key: Argument | undefined): Set<Program> {
    const node = isCluster(this.client) ? (this.client.slots[keySlot(String(key))]?.[0] ?? "") : "";
    let sent = this.sentPrograms.get(node);
    if (!sent) {
      sent = new Set();
      this.sentPrograms.set(node, sent);
    }
    return sent;
  }

  private send<Reply>(write: () => Promise<Reply>, key?: Argument): Promise<Reply> {
    this.tick.flush();
    if (!this.firstConnection) return this.sendNow(write, key);
    return new Promise((resolve) => this.held.push(() => resolve(this.sendNow(write, key))));
  }

  private sendNow<Reply>(write: () => Promise<Reply>, key?: Argument): Promise<Reply> {
    if (this.closed) return Promise.reject(new CorralError("CLOSED", "the Redis connection was closed."));
    if (!this.isUp || (typeof key === "string" && this.lostNodes?.holds(key))) {
      return Promise.reject(notConnected(this.role, this.lastFailure));
    }
    // A Cluster client can hold a command between redirections, where the watchdog does not see it.
    const reply = this.isCluster
      ? withDeadline(write(), 2 * this.timeoutMs, () => noReply(this.role))
      : write();
    return reply.catch((error) => Promise.reject(explainFailure(this.role, error)));
  }

  private trackState(): void {
    const events: EventEmitter = this.client;
    let wasUp = false;
    // When SELECT is refused, ioredis carries on in database 0. That socket is ended, and the reason kept.
    let wrongDatabase = false;
    events.on("error", (error: Error & { lastNodeError?: Error; command?: { name: string } }) => {
      if (wrongDatabase) return;
      // A Cluster's own error says only that every node failed.
      this.lastFailure = error.lastNodeError ?? error;
      wrongDatabase = error.name === "ReplyError" && error.command?.name === "select";
      if (wrongDatabase) this.client.disconnect(true);
    });
    events.on("ready", () => {
      if (wrongDatabase) return;
      wasUp = true;
      this.lastFailure = undefined;
      this.sentPrograms.clear();
      this.emit("up");
    });
    events.on("close", () => {
      if (wasUp && !this.closed) this.emit("down");
      wasUp = false;
      wrongDatabase = false;
    });
    if (isCluster(this.client)) {
      this.lostNodes = new LostNodes(this.client, () => {
        if (this.isUp) this.emit(this.lostNodes?.hasMaster ? "down" : "up");
      });
    }
    const connected = new Promise<void>((resolve) => events.once("ready", resolve));
    const stopWaiting = () => {
      this.firstConnection = undefined;
      for (const send of this.held.splice(0)) send();
    };
    this.firstConnection = withDeadline(connected, this.timeoutMs, Error).then(stopWaiting, stopWaiting);
  }

  /** A program that quits its own client expects to exit, so the copy must not outlive it. */
  private endWith(original: EventEmitter): void {
    const end = () => this.client.disconnect();
    const resume = () => {
      if (this.client.status === "end") this.client.connect().catch(() => undefined);
    };
    original.on("end", end).on("connecting", resume);
    this.cleanUps.push(() => original.off("end", end).off("connecting", resume));
  }
}
