import { EventEmitter } from "node:events";
import keySlot from "cluster-key-slot";
import { Command, type Redis } from "ioredis";
import { withDeadline } from "../support/deadline.js";
import { CorralError } from "../support/errors.js";
import { Batcher, type OrderKey, type SendBatch, Tick } from "./batch.js";
import { Breaker, WHOLE_CLIENT } from "./breaker.js";
import { CallGate } from "./call-gate.js";
import { type Client, isClient, isCluster, openClient, type RedisTarget } from "./client.js";
import { explainFailure, isFromReplica, noReply, notConnected, type Role } from "./failures.js";
import { addressOf } from "./lost-nodes.js";
import type { Argument, Program, Script } from "./script.js";
import { bytesOf, watchForStalls } from "./watchdog.js";

/** A request may meet both roles frozen, one after the other, and must still answer within 2 s. */
export const DEFAULT_TIMEOUT_MS = 750;

/** Redis refuses a script without flags wherever it would refuse a write, and this one writes nothing. */
export const EMPTY_WRITE = "#!lua\nreturn 1";
/** More than the server's use wavers by between two commands. */
const MEMORY_MARGIN_BYTES = 64 * 1024;
const MAX_TRIAL_BYTES = 1024 * 1024;

const AS_TEXT = { replyEncoding: "utf8" } as const;
const AS_BYTES = { replyEncoding: null };

interface ScriptCall {
  keys: readonly string[];
  args: readonly Argument[];
}

/** The one server, or one node of a Cluster. */
interface Server {
  gate: CallGate;
  /** The scripts that it has cached. */
  programs: Set<Program>;
  /** The size of the last command that it had no memory for, or 0. */
  refusedBytes: number;
}

interface Request {
  /** A command's name, or a script, whose hash or source then takes the place of the first argument. */
  what: string | Program;
  args: Argument[];
  binary: boolean;
  /** On a Cluster, where it goes: to the master of this key, or to this node. */
  target: Argument | Redis | undefined;
}

export interface BatchedOptions {
  /** What the call costs beside its arguments: the most that its reply may hold, and its work. See `Batcher.add`. */
  cost?: number;
  /** By default its first key. */
  orderKey?: OrderKey;
}

interface ConnectionEvents {
  /** A connection was made, on a Cluster also to one master. The server may have restarted meanwhile. */
  up: [];
  /** The server, or one master of a Cluster, is away. A socket that is replaced at once does not count. */
  down: [];
  /** The address led to a replica, and now leads to a primary. */
  failover: [];
  /** It cannot connect, and waiting will not mend that. Emitted once for each reason. */
  misconfigured: [CorralError];
}

/** One role's link to Redis. Every call settles within a bound, runs at most once, and rejects with a CorralError. */
export class Connection extends EventEmitter<ConnectionEvents> {
  /** The ioredis client underneath. Its calls have none of this class's error handling. */
  readonly client: Client;
  private readonly breaker: Breaker;
  private readonly tick = new Tick(() => !isCluster(this.client) && this.client.commandQueue.length === 0);
  private readonly batchers = new Map<Program, Batcher<ScriptCall, unknown>>();
  private readonly servers = new Map<string, Server>();
  private readonly wholeClient: Server;
  private readonly firstConnection: Promise<void>;
  private readonly cleanUps: (() => void)[] = [];
  private closing: Promise<void> | undefined;
  private closed = false;
  private wasUsed = false;

  constructor(
    target: RedisTarget,
    readonly role: Role,
    readonly timeoutMs = DEFAULT_TIMEOUT_MS,
  ) {
    super();
    this.setMaxListeners(0);
    this.client = openClient(target, timeoutMs);
    this.breaker = new Breaker(this.client, timeoutMs);
    this.cleanUps.push(watchForStalls(() => this.nodes("all"), timeoutMs));
    this.wholeClient = this.serverAt(WHOLE_CLIENT);
    this.firstConnection = this.wholeClient.gate.passed();
    this.passOnEvents();
    if (isClient(target)) this.endWith(target);
  }

  /** Whether it is connected now. */
  get isUp(): boolean {
    return this.client.status === "ready";
  }

  /** Whether the server is a Redis Cluster. */
  get isCluster(): boolean {
    return this.client.isCluster;
  }

  /** The number of the database in use. */
  get database(): number {
    return isCluster(this.client) ? 0 : (this.client.options.db ?? 0);
  }

  /** The clients of a Cluster's nodes, or else the one client. */
  nodes(kind: "all" | "master"): Redis[] {
    return isCluster(this.client) ? this.client.nodes(kind) : [this.client];
  }

  /** @internal The client of the server that calls on this key now go to, if there is one. */
  nodeOf(key: string): Redis | undefined {
    return this.breaker.socketAt(this.serverOf(key).gate.address);
  }

  /** Keys may share a script call when this is the same for them. It is always 0 outside Cluster. */
  slotOf(key: string): number {
    return this.client.isCluster ? keySlot(key) : 0;
  }

  /** Runs one plain command. */
  command<Reply>(name: string, ...args: Argument[]): Promise<Reply> {
    return this.send({ what: name, args, binary: false, target: args[0] });
  }

  /** Runs one plain command on one of `nodes()`. */
  commandOn<Reply>(node: Redis, name: string, ...args: Argument[]): Promise<Reply> {
    return this.send({ what: name, args, binary: false, target: node });
  }

  /** Runs a script now, in a call of its own. */
  run<Args extends readonly Argument[], Reply>(
    script: Script<Args, Reply>,
    keys: readonly string[],
    args: NoInfer<Args>,
  ): Promise<Reply> {
    return this.evaluate(script.single, script.binary, ["", keys.length, ...keys, ...args]);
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
  firstAttempt(): Promise<void> {
    return this.firstConnection;
  }

  /** @internal Waits out a reconnection, and gives the masters that it has. Rejects if it is not connected. */
  async someMasters(): Promise<Redis[]> {
    await this.wholeClient.gate.passed();
    if (!this.isUp) throw this.notConnected();
    return this.nodes("master");
  }

  /** For work that must leave none out: `nodes` omits a master that is away, and this rejects. */
  async everyMaster(): Promise<Redis[]> {
    await this.someMasters();
    if (!isCluster(this.client)) return [this.client];
    const addresses = [...new Set(this.client.slots.map(([master]) => master ?? WHOLE_CLIENT))];
    await Promise.all(addresses.map((address) => this.serverAt(address).gate.passed()));
    if (addresses.some((address) => this.breaker.stateOf(address) !== "up")) throw this.notConnected();
    return this.nodes("master");
  }

  /** Resolves if every master answers. */
  async ping(): Promise<void> {
    await Promise.all((await this.everyMaster()).map((node) => this.commandOn(node, "PING")));
  }

  /** @internal Writes nothing, and rejects as a write to that node would. */
  async tryWriting(node: Redis): Promise<void> {
    const server = this.serverOf(node);
    // A command counts towards the limit while it runs, so a server that is all but full takes a small one.
    const ballastBytes = server.refusedBytes && server.refusedBytes + MEMORY_MARGIN_BYTES;
    await this.commandOn(node, "EVAL", EMPTY_WRITE, 0, Buffer.alloc(Math.min(ballastBytes, MAX_TRIAL_BYTES)));
    server.refusedBytes = 0;
  }

  /** Lets the calls already made finish, then disconnects. */
  close(): Promise<void> {
    this.closing ??= (async () => {
      this.tick.flush();
      if (this.wasUsed) await this.finishCalls();
      this.closed = true;
      for (const cleanUp of this.cleanUps) cleanUp();
      this.client.disconnect();
    })();
    return this.closing;
  }

  private async finishCalls(): Promise<void> {
    await Promise.all([...this.servers.values()].map(({ gate }) => gate.passed()));
    // Replies come in order, so the answer to a ping follows them all.
    await Promise.allSettled(this.nodes("master").map((node) => this.commandOn(node, "PING")));
  }

  private runTogether<Args extends readonly Argument[]>(
    { single, batch, binary }: Script<Args, unknown>,
    calls: ScriptCall[],
  ): Promise<unknown[]> {
    const alone = calls.length === 1;
    const words: Argument[] = ["", 0];
    for (const call of calls) for (const key of call.keys) words.push(key);
    words[1] = words.length - 2;
    if (!alone) words.push(`[${calls.map(({ keys, args }) => `${keys.length},${args.length}`).join()}]`);
    for (const call of calls) for (const arg of call.args) words.push(arg);
    if (alone) return this.evaluate(single, binary, words).then((reply) => [reply]);
    return this.evaluate<unknown[]>(batch, binary, words).then((replies) =>
      replies.map((reply) => (reply instanceof Error ? explainFailure(this.role, reply) : reply)),
    );
  }

  private evaluate<Reply>(program: Program, binary: boolean, args: Argument[]): Promise<Reply> {
    return this.send({ what: program, args, binary, target: args[2] });
  }

  private send<Reply>(request: Request): Promise<Reply> {
    this.tick.flush();
    this.wasUsed = true;
    const { gate } = this.wholeClient;
    if (!this.client.isCluster) {
      return gate.isOpen()
        ? this.write(request, this.wholeClient)
        : gate.hold(() => this.write(request, this.wholeClient));
    }
    // Which node serves a key is known only once the Cluster is connected.
    return gate.isOpen() ? this.sendToNode(request) : gate.hold(() => this.sendToNode(request));
  }

  private sendToNode<Reply>(request: Request): Promise<Reply> {
    const server = this.serverOf(request.target);
    const isOpen = server === this.wholeClient || server.gate.isOpen();
    return isOpen ? this.write(request, server) : server.gate.hold(() => this.write(request, server));
  }

  private write<Reply>(request: Request, server: Server, isRepeat = false): Promise<Reply> {
    const { address } = server.gate;
    if (this.closed) return Promise.reject(new CorralError("CLOSED", "the Redis connection was closed."));
    if (this.breaker.stateOf(address) !== "up") return Promise.reject(this.notConnected());
    const client = isNode(request.target) ? (this.breaker.socketAt(address) ?? request.target) : this.client;
    const sent = client.sendCommand(commandFor(request, server)) as Promise<Reply>;
    const reply = this.client.isCluster ? this.whileRouted(sent, address) : sent;
    return reply.catch((error) => this.recover<Reply>(request, server, error, isRepeat));
  }

  /** Sends a request again only after a refusal which proves that nothing of it ran. */
  private recover<Reply>(request: Request, server: Server, error: Error, isRepeat: boolean): Promise<Reply> {
    if (error.message.startsWith("NOSCRIPT") && typeof request.what !== "string") {
      // The others are gone too, and a call that needs a second try can be overtaken.
      server.programs.clear();
      const again = () => this.write<Reply>(request, server, isRepeat);
      // A replica may refuse a script without keeping it, so this can follow the refusal that ends the socket.
      return server.gate.isReplacing ? server.gate.hold(again) : again();
    }
    // A primary that was demoted keeps its sockets open, while its address moves on to the new one.
    const mayHaveMoved = isFromReplica(error) && !isRepeat && !this.isCluster && !this.closing;
    if (mayHaveMoved && server.gate.replaceSocket(() => this.announceFailover())) {
      return server.gate.hold(() => this.write(request, server, true));
    }
    const failure = explainFailure(this.role, error);
    if (failure.code === "REDIS_FULL") server.refusedBytes ||= bytesOf(request.args);
    throw failure;
  }

  private announceFailover(): void {
    this.commandOn(this.client as Redis, "EVAL", EMPTY_WRITE, 0).then(
      () => this.emit("failover"),
      () => undefined,
    );
  }

  /** A Cluster client holds a command while it or the node connects, where the watchdog does not see it. */
  private whileRouted<Reply>(sent: Promise<Reply>, address: string): Promise<Reply> {
    let late: Error | undefined;
    return withDeadline(sent, 2 * this.timeoutMs, () => (late = noReply(this.role))).catch((error) => {
      const isWatched = this.isUp && this.breaker.socketAt(address)?.status === "ready";
      if (error === late && isWatched) return this.whileRouted(sent, address);
      throw error;
    });
  }

  private serverOf(target: Request["target"]): Server {
    if (!isCluster(this.client) || target === undefined) return this.wholeClient;
    if (isNode(target)) return this.serverAt(addressOf(target.options));
    return this.serverAt(this.client.slots[keySlot(String(target))]?.[0] ?? WHOLE_CLIENT);
  }

  private serverAt(address: string): Server {
    let server = this.servers.get(address);
    if (!server) {
      server = {
        gate: new CallGate(this.breaker, address, this.timeoutMs),
        programs: new Set(),
        refusedBytes: 0,
      };
      this.servers.set(address, server);
    }
    return server;
  }

  private notConnected(): CorralError {
    return notConnected(this.role, this.breaker.lastFailure);
  }

  private passOnEvents(): void {
    let reported: string | undefined;
    this.breaker.on("up", () => {
      reported = undefined;
      for (const { programs } of this.servers.values()) programs.clear();
      this.emit("up");
    });
    this.breaker.on("down", () => this.closed || this.emit("down"));
    this.breaker.on("failure", () => {
      const error = this.notConnected();
      if (error.code !== "REDIS_DENIED" || error.message === reported) return;
      reported = error.message;
      this.emit("misconfigured", error);
    });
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

function isNode(target: Request["target"]): target is Redis {
  return typeof target === "object" && !Buffer.isBuffer(target);
}

/** A script goes as its source the first time, and as its hash after that. */
function commandFor({ what, args, binary }: Request, server: Server): Command {
  const options = binary ? AS_BYTES : AS_TEXT;
  if (typeof what === "string") return new Command(what, args, options);
  const isCached = server.programs.has(what);
  if (!isCached) server.programs.add(what);
  args[0] = isCached ? what.sha : what.source;
  // The constructor would flatten the arguments, which takes longer than writing them out.
  const command = new Command(isCached ? "evalsha" : "eval", [], options);
  command.args = args;
  command.stringifyArguments();
  return command;
}
