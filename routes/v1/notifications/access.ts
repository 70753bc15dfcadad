import { CorralError } from "../../../src/support/errors.js";
import type { Caller } from "../../http/callers.js";

/** A user reads their own channel, and those that they were granted. A key's scopes are checked before. */
export function mayRead(caller: Caller, channel: string): boolean {
  return caller.kind !== "user" || channel === caller.userId || caller.channels.includes(channel);
}

export function notGranted(channel: string): CorralError {
  return new CorralError(
    "FORBIDDEN",
    `the channel ${JSON.stringify(channel)} is not this user's, and was not granted.`,
  );
}

/** Whose read mark a call on the channel is about. Only a backend can name the user. */
export function readerOf(caller: Caller, channel: string, userId: string | undefined): string | undefined {
  if (!mayRead(caller, channel)) throw notGranted(channel);
  if (caller.kind !== "user") return userId;
  if (userId === undefined || userId === caller.userId) return caller.userId;
  throw new CorralError("FORBIDDEN", "this read mark belongs to another user.");
}
