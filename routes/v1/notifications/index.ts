import { route } from "../../http/route.js";
import { PageQuery } from "../../http/schemas.js";
import { readerOf } from "./access.js";
import {
  ChannelPath,
  Feed,
  MessagePath,
  NewNotification,
  Published,
  ReadMark,
  UnreadCount,
  userId,
} from "./schemas.js";
import { streamRoutes } from "./streams.js";

/** A grant lets a user read a channel, but not delete from it. */
const ownChannel = { access: "keyOrUser", ownedBy: ({ channel }: { channel: string }) => channel } as const;

export const notificationRoutes = [
  route({
    id: "publishNotification",
    method: "post",
    path: "/notifications/{channel}",
    summary: "Send a message to a channel",
    params: ChannelPath,
    body: NewNotification,
    keepDigits: ["data"],
    idempotent: true,
    replies: { 201: Published },
    handle: ({ kit, params, body: { data, liveOnly }, idempotencyKey }) =>
      kit.notifications.publish(params.channel, data, { liveOnly, idempotencyKey }),
  }),
  ...streamRoutes,
  route({
    id: "listNotifications",
    method: "get",
    path: "/notifications/{channel}",
    summary: "Read a channel's feed, newest first",
    access: "keyOrUser",
    params: ChannelPath,
    query: PageQuery.extend({ userId }),
    replies: { 200: Feed },
    handle: ({ kit, caller, params: { channel }, query }) =>
      kit.notifications.history(channel, { ...query, userId: readerOf(caller, channel, query.userId) }),
  }),
  route({
    id: "markNotificationsRead",
    method: "put",
    path: "/notifications/{channel}/read",
    summary: "Mark the feed as read, up to and including an id",
    description: "The mark never moves back. Each user has their own.",
    access: "keyOrUser",
    params: ChannelPath,
    body: ReadMark,
    replies: { 200: UnreadCount },
    handle: ({ kit, caller, params: { channel }, body }) =>
      kit.notifications.markRead(channel, body.id, { userId: readerOf(caller, channel, body.userId) }),
  }),
  route({
    ...ownChannel,
    id: "deleteNotification",
    method: "delete",
    path: "/notifications/{channel}/messages/{id}",
    summary: "Delete one message",
    params: MessagePath,
    replies: { 204: null },
    async handle({ kit, params }) {
      await kit.notifications.deleteMessage(params.channel, params.id);
    },
  }),
  route({
    ...ownChannel,
    id: "deleteNotificationChannel",
    method: "delete",
    path: "/notifications/{channel}",
    summary: "Delete all of a channel's messages",
    description: "Open streams get a `reset`, and stay open.",
    params: ChannelPath,
    replies: { 204: null },
    handle: ({ kit, params }) => kit.notifications.deleteChannel(params.channel),
  }),
];
