import type { Reader, SubscribeOptions } from "../redis/stream/subscription.js";
import type { ChannelListener } from "../redis/subscriber.js";
import type { ReadMarkOptions } from "./inbox.js";

/** A read mark has moved. */
export interface NotificationRead {
  /** The newest message that is now read. */
  id: string;
  /** How many are left unread. */
  unread: number;
}

/** Also tells of changes to the inbox. Those are heard live only: after a break, read `history` again. */
export interface NotificationSubscribeOptions extends SubscribeOptions, ReadMarkOptions {
  /** Called when the read mark moves, on any instance. */
  onRead?(read: NotificationRead): unknown;
  /** Called when a message is deleted. */
  onDelete?(deleted: { id: string }): unknown;
}

type Change =
  | ({ type: "read"; userId: string } & NotificationRead)
  | { type: "deleted"; id: string }
  | { type: "emptied" };

/** Passes a channel's changes to one subscription, once that is open. */
export function changeListener(
  userId: string,
  { onRead, onDelete }: NotificationSubscribeOptions,
  reader: () => Reader | undefined,
): ChannelListener {
  return {
    message(text) {
      const change: Change = JSON.parse(text);
      // The check finds the gap, and makes a reset of it.
      if (change.type === "emptied") reader()?.check();
      else if (change.type === "deleted") reader()?.call(onDelete, { id: change.id });
      else if (change.userId === userId) reader()?.call(onRead, { id: change.id, unread: change.unread });
    },
    resumed: () => undefined,
  };
}
