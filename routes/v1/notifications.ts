import { z } from "zod";
import { checkId, ID_FORM } from "../../src/redis/stream/index.js";
import { EVENT_STREAM_TYPE } from "../http/event-stream.js";
import { streamsOf } from "../http/notification-streams.js";
import { headerOf } from "../http/request.js";
import { Media, route } from "../http/route.js";
import { AnyJson, exampleOf, Name, PageQuery, pageOf } from "../http/schemas.js";

const id = "1767225600000-42";
const data = { type: "order.shipped", orderId: "1042" };

const ChannelPath = z.object({
  channel: Name.meta({ description: "A user's channel is their user id", example: "user123" }),
});
const Id = z.string().regex(ID_FORM, `Must be the id of a notification, such as ${id}`);
const Unread = z.int().meta({ description: "Kept messages that are newer than the read mark" });

const NewNotification = z
  .strictObject({
    data: AnyJson,
    liveOnly: z
      .boolean()
      .optional()
      .meta({ description: "Reach only the streams open now, and keep nothing" }),
  })
  .meta({ id: "NewNotification", example: { data } });

const Published = z
  .object({ id: z.string().nullable().meta({ description: "Null for a live-only message" }) })
  .meta({ id: "PublishedNotification", example: { id } });

const Notification = z
  .object({ id: z.string(), data: AnyJson })
  .meta({ id: "Notification", example: { id, data } });

const Feed = pageOf(Notification)
  .extend({ unread: Unread })
  .meta({ id: "NotificationFeed", example: { items: [exampleOf(Notification)], next: null, unread: 1 } });

const ownChannel = {
  access: "keyOrUser",
  params: ChannelPath,
  ownedBy: ({ channel }: { channel: string }) => channel,
} as const;

export const notificationRoutes = [
  route({
    id: "publishNotification",
    method: "post",
    path: "/notifications/{channel}",
    summary: "Send a message to a channel",
    params: ChannelPath,
    body: NewNotification,
    idempotent: true,
    replies: { 201: Published },
    handle: ({ kit, params, body: { data, liveOnly }, idempotencyKey }) =>
      kit.notifications.publish(params.channel, data, { liveOnly, idempotencyKey }),
  }),
  route({
    ...ownChannel,
    id: "streamNotifications",
    method: "get",
    path: "/notifications/{channel}/stream",
    summary: "Receive a channel's messages as server-sent events",
    description:
      "The stream starts now, or after the given id, and is subscribed before its headers are sent. " +
      "Each event has the message's `id`, and its `data` as JSON. An event named `reset` tells that messages " +
      "may have been lost: reload what they kept current. A stream ends with the session that opened it.",
    query: z.strictObject({ lastEventId: Id.optional().meta({ description: "Start after this id" }) }),
    requestHeaders: { "Last-Event-ID": "Start after this id. It wins over `lastEventId`" },
    replies: { 200: new Media(EVENT_STREAM_TYPE, `id: ${id}\ndata: ${JSON.stringify(data)}\n\n`) },
    handle: (call) => {
      // A browser that reconnects repeats its first URL, and sends the newer id in the header.
      const header = headerOf(call.req, "last-event-id");
      const after = header ? checkId("Last-Event-ID", header) : call.query.lastEventId;
      return streamsOf(call.kit).serve(call.params.channel, after, call);
    },
  }),
  route({
    ...ownChannel,
    id: "listNotifications",
    method: "get",
    path: "/notifications/{channel}",
    summary: "Read a channel's feed, newest first",
    query: PageQuery,
    replies: { 200: Feed },
    handle: ({ kit, params, query }) => kit.notifications.history(params.channel, query),
  }),
  route({
    ...ownChannel,
    id: "markNotificationsRead",
    method: "put",
    path: "/notifications/{channel}/read",
    summary: "Mark the feed as read, up to and including an id",
    description: "The mark never moves back.",
    body: z.strictObject({ id: Id }).meta({ id: "ReadMark", example: { id } }),
    replies: { 200: z.object({ unread: Unread }).meta({ id: "UnreadCount", example: { unread: 0 } }) },
    handle: ({ kit, params, body }) => kit.notifications.markRead(params.channel, body.id),
  }),
];
