import type { ModuleContext } from "../redis/context.js";
import { braced } from "../redis/keyspace.js";
import { Shards } from "../redis/shards.js";

/** `app` is the library's space, which the shop uses too. `remote` is that of clients over HTTP. */
export type Space = "app" | "remote";

/**
 * What the keys of each shard start with. A script must see an entry and its tags at once, so on Cluster
 * they need one slot. Each shard therefore keeps a token of its own for every tag.
 */
export function shardsOf({ redis, keyRoot }: ModuleContext, space: Space): Shards<string> {
  return new Shards(redis, (hashTag) => `${keyRoot}cache:${hashTag}:${space}:`);
}

export function entryKey(shard: string, key: string): string {
  return `${shard}entry:${braced(key)}`;
}

export function tagKey(shard: string, tag: string): string {
  return `${shard}tag:${braced(tag)}`;
}

/** The reverse of `tagKey`. */
export function tagOf(key: string): string {
  return decodeURIComponent(key.slice(key.lastIndexOf("{") + 1, -1));
}
