import { once } from "node:events";
import type { NotificationMessage, Toolkit } from "../../src/index.js";
import { CorralError } from "../../src/support/errors.js";
import { StaggeredInterval } from "../../src/support/staggered-interval.js";
import { EventStream, frame } from "./event-stream.js";
import type { Call } from "./route.js";

/** How soon a silent stream notices that its session has ended. */
const SESSION_CHECK_MS = 2_000;

type StreamCall = Pick<Call<unknown, unknown, unknown>, "caller" | "req" | "res" | "untilGone">;

const frames = new WeakMap<NotificationMessage, Buffer>();
const byToolkit = new WeakMap<Toolkit, NotificationStreams>();

export function streamsOf(kit: Toolkit): NotificationStreams {
  const streams = byToolkit.get(kit) ?? new NotificationStreams(kit);
  byToolkit.set(kit, streams);
  return streams;
}

/** The open streams of one instance. */
class NotificationStreams {
  private readonly openByUser = new Map<string, number>();
  private readonly sessionChecks = new StaggeredInterval(SESSION_CHECK_MS);
  private readonly heartbeats: StaggeredInterval;

  constructor(private readonly kit: Toolkit) {
    this.heartbeats = new StaggeredInterval(kit.notifications.settings.heartbeatMs);
  }

  /** Resolves when the stream has ended. */
  async serve(channel: string, after: string | undefined, call: StreamCall): Promise<void> {
    const { caller, req, res } = call;
    const user = caller.kind === "user" ? caller : undefined;
    // A Redis outage is not a logout.
    const isSignedIn = user?.sessionId
      ? () => this.kit.sessions.exists(user.sessionId as string).catch(() => true)
      : undefined;
    const stream = new EventStream(res, this.kit.notifications.settings.maxUnsentBytes, isSignedIn);
    const cleanUps = user ? [this.admit(user.userId, call)] : [];
    try {
      const subscription = await this.kit.notifications.subscribe(
        channel,
        (message) => stream.send(frameOnce(message)),
        {
          after,
          onReset: ({ id }) => stream.send(frame(id, { type: "reset" }, "reset")),
          onClose: () => stream.end(),
          whenReady: () => stream.whenReady(),
        },
      );
      cleanUps.push(() => subscription.close());
      stream.start(subscription.lastId);
      cleanUps.push(this.heartbeats.add(() => stream.heartbeat()));
      if (user) cleanUps.push(this.sessionChecks.add(() => stream.recheck()));
      const gone = call.untilGone();
      if (req.method !== "HEAD" && !gone.aborted) await once(gone, "abort");
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
    }
  }

  /** Returns a function that gives the place back. */
  private admit(userId: string, { res }: StreamCall): () => void {
    const { maxStreamsPerUser } = this.kit.notifications.settings;
    const open = this.openByUser.get(userId) ?? 0;
    if (open >= maxStreamsPerUser) {
      res.setHeader("Retry-After", "5");
      throw new CorralError(
        "RATE_LIMITED",
        `a user may hold ${maxStreamsPerUser} streams open. Close one first.`,
      );
    }
    this.openByUser.set(userId, open + 1);
    return () => {
      const left = (this.openByUser.get(userId) as number) - 1;
      if (left === 0) this.openByUser.delete(userId);
      else this.openByUser.set(userId, left);
    };
  }
}

function frameOnce(message: NotificationMessage): Buffer {
  let bytes = frames.get(message);
  if (!bytes) {
    bytes = frame(message.id, message.data);
    frames.set(message, bytes);
  }
  return bytes;
}
