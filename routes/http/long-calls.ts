import type { ServerResponse } from "node:http";
import { CorralError } from "../../src/support/errors.js";

/** Aborts if the connection closes before the reply is complete. */
export function clientLeft(res: ServerResponse): AbortSignal {
  const call = new AbortController();
  const onClose = () => {
    if (!res.writableEnded) call.abort(new CorralError("CLOSED", "the client left before its reply."));
  };
  if (res.closed) onClose();
  else res.once("close", onClose);
  return call.signal;
}

/** The streams and long polls under way, which would not end by themselves. */
export class LongCalls {
  private readonly open = new Set<AbortController>();

  constructor(private readonly stopping: AbortSignal) {
    stopping.addEventListener("abort", () => {
      for (const call of this.open) call.abort();
    });
  }

  /** A signal that aborts when the client leaves or the service stops. */
  begin(res: ServerResponse): AbortSignal {
    if (res.closed || this.stopping.aborted) return AbortSignal.abort();
    const call = new AbortController();
    this.open.add(call);
    res.once("close", () => {
      this.open.delete(call);
      call.abort();
    });
    return call.signal;
  }
}
