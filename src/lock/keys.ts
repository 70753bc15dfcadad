// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the zero byte ends a name in a member
import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { ModuleContext } from "../redis/context.js";
import { Shards } from "../redis/shards.js";

/*
 * A lock has no key of its own. Its holders and waiters are members of two sorted sets of its shard:
 *
 *   line       <lock><h or w><place>   all with score 0, so by lock, holders first, in order of arrival
 *   deadlines  <lock><place>           by the end of the lease
 *
 * <lock> is the name and a zero byte. <place> is <fence><permits><ticket>, and <ticket> is
 * <instance>.<number>.
 */
export const FENCE_DIGITS = 16;
export const PERMITS_DIGITS = 5;

/**
 * Makes every member longer than 64 bytes. Redis keeps a small set of shorter ones as a flat list, in which
 * each step of a busy shard takes two to three times as long.
 */
const MIN_INSTANCE_LENGTH = 40;

const PLACE = new RegExp(`^(\\d{${FENCE_DIGITS}})(\\d{${PERMITS_DIGITS}})([\\w.-]*:\\d+):[\\w-]+\\.\\w+$`);

export interface Shard {
  /** `line`, `deadlines` and `fence`, which holds the last fence that was given out. */
  keys: readonly [string, string, string];
}

/** Where one lock lives. */
export interface LockAddress {
  name: string;
  shard: Shard;
  /** What its members start with. */
  lock: string;
}

export function shardsOf({ redis, keyRoot }: ModuleContext): Shards<Shard> {
  return new Shards(redis, (hashTag) => {
    const root = `${keyRoot}lock:${hashTag}:`;
    return { keys: [`${root}line`, `${root}deadlines`, `${root}fence`] };
  });
}

/** Followed by an instance, it is the channel on which that instance's waiters are admitted. */
export function channelStart({ channelRoot }: ModuleContext): string {
  return `${channelRoot}lock:admitted:`;
}

/** Names one toolkit: `<host>:<process id>:<random>`. */
export function newInstanceName(): string {
  const host = hostname().replace(/[^\w.-]/g, "");
  const name = `${host.slice(0, 63)}:${process.pid}:${randomBytes(6).toString("base64url")}`;
  return name.padEnd(MIN_INSTANCE_LENGTH, "-");
}

/** Bytes 0 and 1 are escaped in a way that keeps the order of names. */
export function memberStart(name: string): string {
  return `${name.replace(/[\0\x01]/g, (byte) => (byte === "\0" ? "\x01\x01" : "\x01\x02"))}\0`;
}

/** The reverse of `memberStart`. */
export function nameOf(lock: string): string {
  return lock.slice(0, -1).replace(/\x01[\x01\x02]/g, (pair) => (pair === "\x01\x01" ? "\0" : "\x01"));
}

export function parsePlace(place: string): { fence: number; permits: number; owner: string } | undefined {
  const [, fence, permits, owner] = PLACE.exec(place) ?? [];
  return owner === undefined ? undefined : { fence: Number(fence), permits: Number(permits), owner };
}
