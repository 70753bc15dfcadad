import { randomBytes } from "node:crypto";
import type { Batcher } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import type { Argument, Script } from "../redis/script.js";
import { checkList, MAX_ITEMS } from "../support/checks.js";
import { CorralError } from "../support/errors.js";
import type { Entry } from "./entry.js";
import { CacheKeys, entryKey, type Space, tagKey, tagOf } from "./keys.js";
import { Memory } from "./memory.js";
import { checkKey } from "./options.js";
import * as scripts from "./scripts.js";
import { decode } from "./values.js";

const MAX_INVALIDATIONS = 10_000;
/** A second try learns the entry's tags. More are needed only if they change in between. */
const MAX_TRIES = 5;

export interface Address {
  key: string;
  tags: readonly string[];
}

/** What Redis showed. Nothing in it was invalidated. */
export interface Sighting {
  /** The value, fresh or aged. */
  entry: Entry | undefined;
  fresh: Entry | undefined;
  /** The lease that is held, by anyone. */
  lease: string | undefined;
}

export interface Terms {
  leaseMs: number;
  /** How long the holder can still fill, if nobody takes a lapsed lease over. */
  keepMs: number;
  /** A fresh version that is to be loaded again all the same. */
  replaces: string | undefined;
}

/** How long to wait before asking again about another's load: it adds about a tenth to the wait. */
export function pollDelayMs(waitedMs: number): number {
  return Math.min(Math.max(waitedMs / 10, 3), 100);
}

/** One space's entries in Redis, and this process's copies of them. */
export class Store {
  readonly memory: Memory;
  private readonly redis: Connection;
  private readonly keys: CacheKeys;
  private readonly looks: Batcher<Address, Sighting>;
  private readonly deletions: Batcher<string, void>;

  constructor(context: ModuleContext, space: Space, maxMemoryBytes: number) {
    this.redis = context.redis;
    this.keys = new CacheKeys(context, space);
    this.memory = new Memory(this.redis, maxMemoryBytes);
    this.looks = this.redis.batcher(async (readers) => {
      const sighting = await this.lookNow(readers[0] as Address);
      return readers.map(() => sighting);
    }, Number.POSITIVE_INFINITY);
    this.deletions = this.redis.batcher<string, void>(async (keys) => {
      await this.redis.command("UNLINK", ...keys);
      return keys.map(() => undefined);
    }, MAX_ITEMS);
  }

  /** Only reads, so a full or read-only server answers it. One tick's readers of a key share it. */
  look(address: Address): Promise<Sighting> {
    return this.looks.add(address, address.key);
  }

  /** Takes the lease if the entry needs a load and nobody holds it. */
  async claim(address: Address, terms: Terms): Promise<Sighting & { isMine: boolean }> {
    const lease = randomBytes((scripts.ID_LENGTH * 3) / 4).toString("base64url");
    const { replaces = "", leaseMs, keepMs } = terms;
    const sighting = await this.sight(address.key, (known) =>
      this.run(scripts.claim, address, [known, replaces, lease, leaseMs, keepMs, address.tags.length]),
    );
    return { ...sighting, isMine: sighting.lease === lease };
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
    const [tokens] = await this.run(scripts.fill, address, [lease, stored, lifeMs, lifeMs + graceMs]);
    if (tokens === undefined) return undefined;
    return this.remember(address.key, this.toEntry(address.key, lease, tokens, stored), sentAt, lifeMs);
  }

  async renew(address: Address, lease: string, leaseMs: number): Promise<void> {
    await this.run(scripts.renew, address, [lease, leaseMs]);
  }

  /** Tells whether the lease was still current. */
  async release(address: Address, lease: string): Promise<boolean> {
    return (await this.run(scripts.release, address, [lease])) === 1;
  }

  async deleteEntries(keys: string | readonly string[]): Promise<void> {
    await Promise.all(
      listOf("key", keys).map((key) => {
        const shard = this.keys.shardOf(key);
        return this.deletions.add(entryKey(shard, key), shard);
      }),
    );
  }

  async deleteTags(tags: string | readonly string[]): Promise<void> {
    await Promise.all(
      listOf("tag", tags).flatMap((tag) =>
        this.keys.shards.map((shard) => this.deletions.add(tagKey(shard, tag), shard)),
      ),
    );
  }

  private lookNow(address: Address): Promise<Sighting> {
    return this.sight(address.key, (known) => this.run(scripts.look, address, [known]));
  }

  private async sight(
    key: string,
    ask: (knownVersion: string) => Promise<scripts.Report>,
  ): Promise<Sighting> {
    const known = this.memory.get(key);
    const sentAt = performance.now();
    const [holder, versionBytes, remainingMs = 0, tokens, stored] = await ask(known?.version ?? "");
    const lease = holder?.toString();
    if (!versionBytes) {
      // A granted lease says nothing of the value, which readers still use during a refresh.
      if (!lease) this.memory.set(key, undefined);
      return { entry: undefined, fresh: undefined, lease };
    }
    const version = versionBytes.toString();
    const entry =
      [this.memory.get(key), known].find((held) => held?.version === version) ??
      this.toEntry(key, version, String(tokens), stored as Buffer);
    this.remember(key, entry, sentAt, remainingMs);
    return { entry, fresh: remainingMs > 0 ? entry : undefined, lease };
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
    const shard = this.keys.shardOf(key);
    const tokens: Record<string, string> = JSON.parse(tokensJson);
    const tagKeys = Object.keys(tokens);
    return {
      shard,
      redisKey: entryKey(shard, key),
      version,
      value: decode(stored),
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
  ): Promise<Exclude<Reply, string | Buffer>> {
    const shard = this.keys.shardOf(key);
    const keys = [entryKey(shard, key), ...tags.map((tag) => tagKey(shard, tag))];
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const reply = await this.redis.runBatched(script, keys, args);
      if (typeof reply !== "string" && !Buffer.isBuffer(reply))
        return reply as Exclude<Reply, string | Buffer>;
      keys.push(...JSON.parse(String(reply)));
    }
    throw new CorralError("BUSY", "the entry's tags keep changing. Give a key the same tags on every read.");
  }
}

function listOf(field: string, names: string | readonly string[]): string[] {
  const list = Array.isArray(names) ? checkList(`${field}s`, names, MAX_INVALIDATIONS) : [names];
  return Array.from(list, (name) => checkKey(field, name));
}
