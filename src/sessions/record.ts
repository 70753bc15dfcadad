import type { SessionHolder } from "./properties.js";
import type { Holder } from "./scripts.js";

/** A session as it is kept. */
export interface SessionRecord {
  /** The top-level properties of `req.session`, as one JSON object. */
  json: string;
  /** The store's own field, which few reads need whole. `parseOwn` reads it. */
  own: string;
}

/** Reads a hash from its names and values, in turn. Null if it is absent or lacks the store's own field. */
export function parseRecord(lines: string[]): SessionRecord | null {
  let members = "";
  let own: string | undefined;
  for (let index = 0; index < lines.length; index += 2) {
    const name = lines[index] as string;
    if (name[0] === '"') members += `${members && ","}${name}:${lines[index + 1]}`;
    else if (name === "own") own = lines[index + 1];
  }
  return own === undefined ? null : { json: `{${members}}`, own };
}

export function parseOwn(own: string): { createdAt: number; userId: string | null } {
  const [, , createdAt, userId] = own.split("\t");
  return { createdAt: Number(createdAt), userId: userId ? JSON.parse(userId) : null };
}

/** The session's idle life, or 0 for none. */
export function idleMsIn(own: string): number {
  return Number.parseInt(own.slice(own.indexOf("\t") + 1), 10);
}

export function parseHolder([own, granted]: Holder): SessionHolder | null {
  if (own === null) return null;
  const { userId } = parseOwn(own);
  const channels: unknown = granted && JSON.parse(granted);
  return Array.isArray(channels) ? { userId, channels } : { userId };
}
