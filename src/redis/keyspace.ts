import { CorralError } from "../support/errors.js";

/**
 * Part of every key and channel of a module, so that its next format can live beside this one and
 * migrate it, while the other modules' data stays where it is.
 */
export const FORMAT_VERSIONS = {
  apiKeys: 1,
  cache: 1,
  followers: 1,
  leaderboard: 1,
  limiter: 1,
  lock: 1,
  notifications: 1,
  queue: 1,
  session: 1,
} as const;

export type ModuleName = keyof typeof FORMAT_VERSIONS;

const RESERVED = /[%{}]/;
const EVERY_RESERVED = /[%{}]/g;

/**
 * A user's name as one part of a key. The braces delimit it, so two names never meet in one key,
 * and the first braced part of a key is its Cluster hash tag.
 */
export function braced(name: string): string {
  return `{${RESERVED.test(name) ? name.replace(EVERY_RESERVED, encodeURIComponent) : name}}`;
}

/** What every key and channel of one module starts with. */
export interface Keyspace {
  /** Such as `corral:v1:`. */
  keyRoot: string;
  /** Such as `corral:v1:db0:`. Redis shares channels between databases, so the number is spelled out. */
  channelRoot: string;
}

export function checkPrefix(prefix: string): string {
  if (typeof prefix !== "string" || !/^[^\s{}*?[\]\\]{1,64}$/.test(prefix)) {
    throw new CorralError(
      "INVALID_SETTING",
      "prefix must be 1 to 64 characters, without spaces, braces or the pattern characters * ? [ ] \\.",
    );
  }
  return prefix;
}

export function keyspaceOf(module: ModuleName, prefix: string, database: number): Keyspace {
  const keyRoot = `${prefix}:v${FORMAT_VERSIONS[module]}:`;
  return { keyRoot, channelRoot: `${keyRoot}db${database}:` };
}
