import type { SessionHolder } from "./properties.js";

/** A session as it is kept. */
export interface SessionRecord {
  /** The top-level properties of `req.session`, as one JSON object. */
  json: string;
  /** The absolute deadline, which never moves. 0 is none. */
  endsAt: number;
  /** The store's own field, which few reads need. `parseOwn` reads it. */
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
  return own === undefined ? null : { json: `{${members}}`, endsAt: Number.parseInt(own, 10), own };
}

export function parseOwn(own: string): { createdAt: number; userId: string | null } {
  const [, , createdAt, userId] = own.split("\t");
  return { createdAt: Number(createdAt), userId: parseUserId(userId) };
}

export function parseHolder(stored: string | null): SessionHolder | null {
  if (stored === null) return null;
  const [user, granted] = stored.split("\t");
  const userId = parseUserId(user);
  const channels: unknown = granted && JSON.parse(granted);
  return Array.isArray(channels) ? { userId, channels } : { userId };
}

function parseUserId(stored: string | undefined): string | null {
  return stored ? JSON.parse(stored) : null;
}
