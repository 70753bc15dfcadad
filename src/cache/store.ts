import { type Batcher, STEP_COST } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import type { Argument, Script } from "../redis/script.js";
import type { Shards } from "../redis/shards.js";
import { checkList, MAX_ITEMS } from "../support/checks.js";
import { CorralError } from "../support/errors.js";
import type { Entry } from "./entry.js";
import { entryKey, type Space, shardsOf, tagKey, tagOf } from "./keys.js";
import { Memory } from "./memory.js";
import { checkKey } from "./options.js";
import * as scripts from "./scripts.js";
import { type ServerRun, ServerRuns } from "./server-runs.js";
import { isRich, parse } from "./values.js";

const MAX_INVALIDATIONS = 10_000;
/** A second try learns the entry's tags. More are needed only if they change in between. */
const MAX_TRIES = 5;
/** A larger value is asked for again once its size is known, so that no batch carries many of them. */
const MAX_UNANNOUNCED_BYTES = 64 * 1024;

export interface Address {
  key: string;
  tags: readonly string[];
}

/** What Redis showed. No value in it was invalidated. */
export interface Snapshot {
  /** The value, fresh or aged. */
  entry: Entry | undefined;
  fresh: Entry | undefined;
  /** The lease that is held, by anyone. */
  lease: string | undefined;
  /** The version that Redis holds, even one from an earlier run of the server. */
  version: string | undefined;
}

export interface Terms {
  leaseMs: number;
  /** How long the holder can still fill, if nobody takes a lapsed lease over. */
  keepMs: number;
  /** A fresh version that is to be loaded again all the same. */
  replaces: string | undefined;
}

type AskForReport = (
  knownVersion: string,
  maxBytes: number,
  cost: number,
) => Promise<[scripts.Report, ServerRun]>;

/** How long to wait before asking again about another's load: it adds about a tenth to the wait. */
export function pollDelayMs(waitedMs: number): number {
  return Math.min(Math.max(waitedMs / 10, 3), 100);
}

/** One space's entries in Redis, and this process's copies of them. */
export class Store {
  readonly memory: Memory;
  private readonly redis: Connection;
  private readonly shards: Shards<string>;
  private readonly runs: ServerRuns;
  private readonly looks: Batcher<Address, Snapshot>;
  private readonly deletions: Batcher<string, void>;

  constructor(context: ModuleContext, space: Space, maxMemoryBytes: number) {
    this.redis = context.redis;
    this.shards = shardsOf(context, space);
    this.runs = new ServerRuns(this.redis);
    this.memory = new Memory(this.redis, this.runs, maxMemoryBytes);
    this.looks = this.redis.batcher(async (readers) => {
      const snapshot = await this.lookNow(readers[0] as Address);
      return readers.map(() => snapshot);
    }, Number.POSITIVE_INFINITY);
    this.deletions = this.redis.batcher<string, void>(async (keys) => {
      await this.redis.command("UNLINK", ...keys);
      return keys.map(() => undefined);
    }, MAX_ITEMS);
  }

  /** Only reads, so a full or read-only server answers it. One tick's readers of a key share it. */
  look(address: Address): Promise<Snapshot> {
    return this.looks.add(address, address.key);
  }

  /** Takes the lease if the entry needs a load and nobody holds it. */
  async claim(address: Address, terms: Terms): Promise<Snapshot & { isMine: boolean }> {
    const lease = this.runs.newLease(this.shards.of(address.key));
    const { replaces = "", leaseMs, keepMs } = terms;
    const snapshot = await this.snapshot(address, (known, maxBytes, cost) =>
      this.run(
        scripts.claim,
        address,
        [known, maxBytes, replaces, lease, leaseMs, keepMs, address.tags.length],
        cost,
      ),
    );
    return { ...snapshot, isMine: snapshot.lease === lease };
  }

  /** Gives the new entry, or undefined if the lease was lost. It is kept for `graceMs` past its life. */
  async fill(
    address: Address,
    lease: string,
    stored: Buffer,
    lifeMs: number,
    graceMs: number,
  ): Promise<Entry | undefined> {
    const sentAt = performance.now();
    const versionField = isRich(stored) ? "richVersion" : "version";
    const keepMs = lifeMs + graceMs;
    const [[tokens], run] = await this.run(scripts.fill, address, [
      lease,
      stored,
      versionField,
      lifeMs,
      keepMs,
    ]);
    if (tokens === undefined || !run.made(lease)) return undefined;
    return this.remember(address.key, this.toEntry(address.key, lease, tokens, stored), sentAt, lifeMs);
  }

  async renew(address: Address, lease: string, leaseMs: number): Promise<void> {
    await this.run(scripts.renew, address, [lease, leaseMs]);
  }

  /** Tells whether the lease was still current. */
  async release(address: Address, lease: string): Promise<boolean> {
    const [wasCurrent, run] = await this.run(scripts.release, address, [lease]);
    return wasCurrent === 1 && run.made(lease);
  }

  async deleteEntries(keys: string | readonly string[]): Promise<void> {
    await Promise.all(
      listOf("key", keys).map((key) => {
        const shard = this.shards.of(key);
        return this.deletions.add(entryKey(shard, key), shard);
      }),
    );
  }

  async deleteTags(tags: string | readonly string[]): Promise<void> {
    await Promise.all(
      listOf("tag", tags).flatMap((tag) =>
        this.shards.all.map((shard) => this.deletions.add(tagKey(shard, tag), shard)),
      ),
    );
  }

  private lookNow(address: Address): Promise<Snapshot> {
    return this.snapshot(address, (known, maxBytes, cost) =>
      this.run(scripts.look, address, [known, maxBytes], cost),
    );
  }

  private async snapshot(address: Address, ask: AskForReport, announcedBytes = 0): Promise<Snapshot> {
    const { key } = address;
    const known = this.memory.get(key);
    const sentAt = performance.now();
    const maxBytes = announcedBytes ? Number.MAX_SAFE_INTEGER : MAX_UNANNOUNCED_BYTES;
    const [report, run] = await ask(known?.version ?? "", maxBytes, announcedBytes);
    const [holder, versionBytes, remainingMs = 0, tokens, stored] = report;
    const lease = holder?.toString();
    const version = versionBytes?.toString();
    if (!version || !run.made(version)) {
      // A granted lease says nothing of the value, which readers still use during a refresh.
      if (!lease) this.memory.set(key, undefined);
      return { entry: undefined, fresh: undefined, lease, version };
    }
    if (typeof stored === "number") return this.snapshot(address, ask, stored);
    const entry =
      [this.memory.get(key), known].find((held) => held?.version === version) ??
      this.toEntry(key, version, String(tokens), stored as Buffer);
    this.remember(key, entry, sentAt, remainingMs);
    return { entry, fresh: remainingMs > 0 ? entry : undefined, lease, version };
  }

  /** Counts from when the question was sent, so the clocks of Redis and of this machine need not agree. */
  private remember(key: string, entry: Entry, sentAt: number, remainingMs: number): Entry {
    entry.confirmedAt = sentAt;
    entry.freshUntil = sentAt + remainingMs;
    entry.longestLifeMs = Math.max(entry.longestLifeMs, remainingMs);
    this.memory.set(key, entry);
    return entry;
  }

  private toEntry(key: string, version: string, tokensJson: string, stored: Buffer): Entry {
    const shard = this.shards.of(key);
    const tokens: Record<string, string> = JSON.parse(tokensJson);
    const tagKeys = Object.keys(tokens);
    const { value, form } = parse(stored);
    return {
      shard,
      redisKey: entryKey(shard, key),
      version,
      value,
      form,
      bytes: stored.length,
      tags: tagKeys.map(tagOf),
      tagKeys,
      tokens: Object.values(tokens),
      freshUntil: 0,
      longestLifeMs: 0,
      confirmedAt: 0,
      isRevoked: false,
      question: 0,
      nextRefreshAt: 0,
    };
  }

  /** Runs a script on one entry, and again with more keys if it names tags that were not declared. */
  private async run<Args extends readonly Argument[], Reply>(
    script: Script<Args, Reply>,
    { key, tags }: Address,
    args: NoInfer<Args>,
    cost = 0,
  ): Promise<[Exclude<Reply, string | Buffer>, ServerRun]> {
    const shard = this.shards.of(key);
    const keys = [entryKey(shard, key), ...tags.map((tag) => tagKey(shard, tag))];
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const call = this.redis.runBatched(script, keys, args, { cost: cost + keys.length * STEP_COST });
      const [reply, run] = await this.runs.attribute(shard, call);
      if (typeof reply !== "string" && !Buffer.isBuffer(reply))
        return [reply as Exclude<Reply, string | Buffer>, run];
      keys.push(...JSON.parse(String(reply)));
    }
    throw new CorralError("BUSY", "the entry's tags keep changing. Give a key the same tags on every read.");
  }
}

function listOf(field: string, names: string | readonly string[]): string[] {
  const list = Array.isArray(names) ? checkList(`${field}s`, names, MAX_INVALIDATIONS) : [names];
  return Array.from(list, (name) => checkKey(field, name));
}
