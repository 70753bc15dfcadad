import { once } from "node:events";
import { z } from "zod";
import { checkId, ID_FORM, type SubscribeOptions, type Subscription } from "../../src/redis/stream/index.js";
import { StaggeredInterval } from "../../src/support/staggered-interval.js";
import { EventStream, frame } from "./event-stream.js";
import type { Call } from "./route.js";

type ResumingCall = Pick<
  Call<unknown, { lastEventId?: string }, unknown>,
  "kit" | "query" | "req" | "res" | "untilGone"
>;

export const EventId = z.string().regex(ID_FORM, "Must be an id from this stream, such as 1767225600000-42");

/** Spread into the declaration of a route that `serveSubscription` answers. */
export const resumable = {
  query: z.strictObject({ lastEventId: EventId.optional().meta({ description: "Start after this id" }) }),
  requestHeaders: { "Last-Event-ID": "Start after this id. It wins over `lastEventId`" },
};

const heartbeats = new Map<number, StaggeredInterval>();

/** Sends a subscription's events as server-sent events, each whole as JSON. Resolves when the stream has ended. */
export async function serveSubscription(
  call: ResumingCall,
  subscribe: (onEvent: (event: { id: string }) => void, options: SubscribeOptions) => Promise<Subscription>,
): Promise<void> {
  const { heartbeatMs, maxUnsentBytes } = call.kit.notifications.settings;
  // A browser that reconnects repeats its first URL, and sends the newer id in the header.
  const header = call.req.headers["last-event-id"];
  const stream = new EventStream(call.res, maxUnsentBytes);
  const subscription = await subscribe((event) => stream.send(frame(event.id, event)), {
    after: header ? checkId("Last-Event-ID", header) : call.query.lastEventId,
    onReset: ({ id }) => stream.send(frame(id, { type: "reset" }, "reset")),
    onClose: () => stream.end(),
    whenReady: () => stream.whenReady(),
  });
  const interval = heartbeats.get(heartbeatMs) ?? new StaggeredInterval(heartbeatMs);
  heartbeats.set(heartbeatMs, interval);
  const stopHeartbeats = interval.add(() => stream.heartbeat());
  try {
    stream.start(subscription.lastId);
    const gone = call.untilGone();
    if (call.req.method !== "HEAD" && !gone.aborted) await once(gone, "abort");
  } finally {
    stopHeartbeats();
    subscription.close();
  }
}
