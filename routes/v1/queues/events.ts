import { EVENT_TYPES } from "../../../src/queue/events.js";
import { EVENT_STREAM_TYPE } from "../../http/event-stream.js";
import { Media, route } from "../../http/route.js";
import { resumable, serveSubscription } from "../../http/serve-subscription.js";
import { jobExample, QueuePath } from "./schemas.js";

const example = { id: "1767258000000-1", type: "completed", jobId: jobExample.id };

export const queueEventRoutes = [
  route({
    ...resumable,
    id: "streamQueueEvents",
    method: "get",
    path: "/queues/{name}/events",
    summary: "Follow what happens to a queue's jobs, as server-sent events",
    description:
      `Each has \`id\`, \`jobId\` and a \`type\`: ${EVENT_TYPES.join(", ")}. They come once and in order, and an ` +
      "event named `reset` tells of a gap. A queue records none until its `keepEvents` is set.",
    params: QueuePath,
    replies: { 200: new Media(EVENT_STREAM_TYPE, `id: ${example.id}\ndata: ${JSON.stringify(example)}\n\n`) },
    errors: ["BUSY"],
    handle: (call) =>
      serveSubscription(call, (onEvent, options) =>
        call.kit.queue(call.params.name).events.subscribe(onEvent, options),
      ),
  }),
];
