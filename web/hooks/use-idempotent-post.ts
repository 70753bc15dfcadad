import { useRef } from "preact/hooks";
import { call } from "../api/client.js";

/** A POST that the user may repeat after a failure: if the first one landed after all, the repeat adds nothing. */
export function useIdempotentPost() {
  const unconfirmed = useRef<{ request: string; key: string }>(null);
  return async <Reply>(target: string, body: unknown): Promise<Reply> => {
    const request = JSON.stringify([target, body]);
    // Not randomUUID, which a page that is served without TLS lacks.
    if (unconfirmed.current?.request !== request)
      unconfirmed.current = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const headers = { "Idempotency-Key": unconfirmed.current.key };
    const reply = await call<Reply>("POST", target, { body, headers });
    unconfirmed.current = null;
    return reply;
  };
}
