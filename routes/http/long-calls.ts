import type { ServerResponse } from "node:http";
import { CorralError } from "../../src/support/errors.js";
import type { Caller, KeyCaller } from "./callers.js";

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

/** With the half second for which a look-up is relied on, a revoked key's streams end within a second. */
const KEY_CHECK_MS = 200;

/** The streams and long polls under way, which would not end by themselves. */
export class LongCalls {
  private readonly open = new Set<AbortController>();
  private readonly byStoredKey = new Map<string, Set<AbortController>>();

  constructor(private readonly stopping: AbortSignal) {
    stopping.addEventListener("abort", () => abortAll(this.open));
  }

  /** A signal that aborts when the client leaves, the service stops, or the caller's key stops working. */
  begin(res: ServerResponse, caller: Caller): AbortSignal {
    if (res.closed || this.stopping.aborted) return AbortSignal.abort();
    const call = new AbortController();
    const ofKey = caller.kind === "key" && caller.stored ? this.callsOf(caller.id, caller.stored) : undefined;
    this.open.add(call);
    ofKey?.add(call);
    res.once("close", () => {
      this.open.delete(call);
      ofKey?.delete(call);
      call.abort();
    });
    return call.signal;
  }

  /** One timer watches a key for as long as it has calls open. */
  private callsOf(id: string, key: NonNullable<KeyCaller["stored"]>): Set<AbortController> {
    const known = this.byStoredKey.get(id);
    if (known) return known;
    const calls = new Set<AbortController>();
    this.byStoredKey.set(id, calls);
    const timer = setInterval(async () => {
      if (calls.size === 0) {
        clearInterval(timer);
        this.byStoredKey.delete(id);
        return;
      }
      // While Redis is away, nothing flows through these calls either.
      if (!(await key.isLive().catch(() => true))) abortAll(calls);
    }, KEY_CHECK_MS).unref();
    return calls;
  }
}

function abortAll(calls: Set<AbortController>): void {
  for (const call of calls) call.abort();
}
