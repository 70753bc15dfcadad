import { z } from "zod";
import { checkId, ID_FORM, type SubscribeOptions, type Subscription } from "../../src/redis/stream/index.js";
import { jsonText } from "../../src/support/exact-numbers.js";
import { EventStream, frame, type StreamCall } from "./event-stream.js";
import { headerOf } from "./request.js";

type ResumingCall = StreamCall & { query: { lastEventId?: string } };

export const EventId = z.string().regex(ID_FORM, "Must be an id from this stream, such as 1767225600000-42");

/** Spread into the declaration of a route that `serveSubscription` answers. */
export const resumable = {
  query: z.strictObject({ lastEventId: EventId.optional().meta({ description: "Start after this id" }) }),
  requestHeaders: { "Last-Event-ID": "Start after this id. It wins over `lastEventId`" },
};

/** A browser that reconnects repeats its first URL, and sends the newer id in the header. */
export function lastEventIdOf({ req, query }: ResumingCall, check = checkId): string | undefined {
  const header = headerOf(req, "last-event-id");
  return header ? check("Last-Event-ID", header) : query.lastEventId;
}

/** Sends a subscription's events as server-sent events, each whole as JSON. Resolves when the stream has ended. */
export async function serveSubscription(
  call: ResumingCall,
  subscribe: (onEvent: (event: { id: string }) => void, options: SubscribeOptions) => Promise<Subscription>,
): Promise<void> {
  const stream = new EventStream(call);
  const subscription = await subscribe((event) => stream.write(frame(event.id, jsonText(event))), {
    after: lastEventIdOf(call),
    onReset: ({ id }) => stream.write(frame(id, '{"type":"reset"}', "reset")),
    onClose: () => stream.end(),
    whenReady: () => stream.whenReady(),
  });
  await stream.open(subscription.lastId).finally(() => subscription.close());
}
