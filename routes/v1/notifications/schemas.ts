import { z } from "zod";
import { AnyJson, exampleOf, Instant, Name, pageOf } from "../../http/schemas.js";
import { EventId } from "../../http/serve-subscription.js";

export const id = "1767225600000-42";
export const data = { type: "order.shipped", orderId: "1042" };

export const ChannelPath = z.object({
  channel: Name.meta({ description: "A user's channel is their user id", example: "user123" }),
});

export const MessagePath = ChannelPath.extend({ id: EventId.meta({ example: id }) });

export const userId = Name.optional().meta({
  description:
    "With an API key: whose read mark, on a channel that users share. A user always gets their own",
});

export const NewNotification = z
  .strictObject({
    data: AnyJson,
    liveOnly: z
      .boolean()
      .optional()
      .meta({ description: "Reach only the streams open now, and keep nothing" }),
  })
  .meta({ id: "NewNotification", example: { data } });

export const Published = z
  .object({ id: z.string().nullable().meta({ description: "Null for a live-only message" }) })
  .meta({ id: "PublishedNotification", example: { id } });

const Notification = z
  .object({
    id: z.string(),
    data: AnyJson,
    createdAt: Instant,
    read: z.boolean().meta({ description: "Whether the read mark covers it" }),
  })
  .meta({ id: "Notification", example: { id, data, createdAt: "2026-01-01T00:00:00.000Z", read: false } });

const unread = z.int().meta({ description: "Kept messages that are newer than the read mark" });

export const Feed = pageOf(Notification)
  .extend({ unread })
  .meta({ id: "NotificationFeed", example: { items: [exampleOf(Notification)], next: null, unread: 1 } });

export const ReadMark = z.strictObject({ id: EventId, userId }).meta({ id: "ReadMark", example: { id } });

export const UnreadCount = z.object({ unread }).meta({ id: "UnreadCount", example: { unread: 0 } });
