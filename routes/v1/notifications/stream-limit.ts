import type { Toolkit } from "../../../src/index.js";
import { CorralError } from "../../../src/support/errors.js";
import type { StreamCall } from "../../http/event-stream.js";

/** How many streams each user holds on each instance. */
const openStreams = new WeakMap<Toolkit, Map<string, number>>();

/** Counts a stream against `maxStreamsPerUser`. Returns a function that gives its place back. */
export function admitStream({ kit, res }: StreamCall, userId: string): () => void {
  const { maxStreamsPerUser } = kit.notifications.settings;
  const byUser = openStreams.get(kit) ?? new Map<string, number>();
  openStreams.set(kit, byUser);
  const open = byUser.get(userId) ?? 0;
  if (open >= maxStreamsPerUser) {
    res.setHeader("Retry-After", "5");
    throw new CorralError(
      "RATE_LIMITED",
      `a user may hold ${maxStreamsPerUser} streams open. Close one first.`,
    );
  }
  byUser.set(userId, open + 1);
  return () => {
    const left = (byUser.get(userId) as number) - 1;
    if (left === 0) byUser.delete(userId);
    else byUser.set(userId, left);
  };
}
