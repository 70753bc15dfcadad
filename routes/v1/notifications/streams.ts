import { z } from "zod";
import { EVENT_STREAM_TYPE } from "../../http/event-stream.js";
import { Media, route } from "../../http/route.js";
import { Name, QueryFlag } from "../../http/schemas.js";
import { lastEventIdOf, resumable } from "../../http/serve-subscription.js";
import { ChannelStream } from "./channel-stream.js";
import { ChannelPath, data, id } from "./schemas.js";
import { checkPlaces, MAX_CHANNELS, ManyChannels, OneChannel, PLACES_FORM } from "./stream-formats.js";

const inbox = QueryFlag.optional().meta({
  description:
    "Also sends an event named `read` when the caller's read mark moves, and `deleted` when a message is deleted",
});

const RESETS =
  "An event named `reset` tells that messages may have been lost: reload what they kept current. " +
  "A stream ends with the session that opened it.";

export const streamRoutes = [
  route({
    id: "streamNotifications",
    method: "get",
    path: "/notifications/{channel}/stream",
    summary: "Receive a channel's messages as server-sent events",
    description:
      "The stream starts now, or after the given id, and is subscribed before its headers are sent. " +
      `Each event has the message's \`id\`, and its \`data\` as JSON. ${RESETS}`,
    access: "keyOrUser",
    params: ChannelPath,
    query: resumable.query.extend({ inbox }),
    requestHeaders: resumable.requestHeaders,
    replies: { 200: new Media(EVENT_STREAM_TYPE, `id: ${id}\ndata: ${JSON.stringify(data)}\n\n`) },
    handle(call) {
      const format = new OneChannel(lastEventIdOf(call));
      return new ChannelStream(call, {
        channels: [call.params.channel],
        format,
        inbox: !!call.query.inbox,
      }).serve();
    },
  }),
  route({
    id: "streamChannels",
    method: "get",
    path: "/streams",
    area: "notifications",
    summary: "Receive many channels' messages in one stream",
    description:
      "Each event's data is `{channel, data}`, and with `inbox` also has the message's `id` and `createdAt`. " +
      "An event's id resumes all the channels; one that it does not cover starts now. " +
      `An event named \`withdrawn\` tells that the user has lost a channel. ${RESETS}`,
    access: "keyOrUser",
    query: z.strictObject({
      channel: z
        .preprocess(
          (given) => (typeof given === "string" ? [given] : given),
          z.array(Name).min(1).max(MAX_CHANNELS),
        )
        .meta({
          description: `Repeat it for up to ${MAX_CHANNELS} channels`,
          example: ["user123", "team:7"],
        }),
      lastEventId: z
        .string()
        .regex(PLACES_FORM, "Must be the id of an event from /v1/streams")
        .optional()
        .meta({ description: "Start after this id" }),
      inbox,
    }),
    requestHeaders: resumable.requestHeaders,
    resources: ({ query }) => query.channel,
    replies: {
      200: new Media(
        EVENT_STREAM_TYPE,
        `id: 5gbjiw2M${id}\ndata: ${JSON.stringify({ channel: "user123", data })}\n\n`,
      ),
    },
    handle(call) {
      const { channel, inbox = false } = call.query;
      const channels = [...new Set(channel)];
      const format = new ManyChannels(channels, lastEventIdOf(call, checkPlaces), inbox);
      return new ChannelStream(call, { channels, format, inbox }).serve();
    },
  }),
];
