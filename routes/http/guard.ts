import type { IncomingMessage } from "node:http";
import { rateLimited, setLimitHeaders } from "../../src/express/rate-limit-replies.js";
import { ipKey, toSubject } from "../../src/express/rate-limit-subjects.js";
import type { Toolkit } from "../../src/index.js";
import { SERVICE_LIMITER } from "../../src/rate-limit/keys.js";
import type { Caller } from "./callers.js";
import type { Head } from "./head.js";
import type { Proxies } from "./request.js";

export interface GuardOptions {
  /** Default 600. */
  limit?: number;
  /** Default 60,000. */
  windowMs?: number;
}

/** Charges one request to its user, or else to its address. Sets the limit headers, and throws when over. */
export type Guard = (caller: Caller, req: IncomingMessage, head: Head) => Promise<void>;

export function createGuard(
  kit: Toolkit,
  proxies: Proxies,
  { limit = 600, windowMs = 60_000 }: GuardOptions = {},
): Guard {
  // It fails open: the public catalog must outlive the state server.
  const limiter = kit.limiter(SERVICE_LIMITER, { limits: [{ limit, windowMs }], onOutage: "allow" });
  return async (caller, req, head) => {
    const subject =
      caller.kind === "user" ? toSubject(`user:${caller.userId}`) : ipKey(proxies.addressOf(req));
    const decision = await limiter.consume(subject);
    setLimitHeaders(head, "api", decision);
    if (!decision.allowed) throw rateLimited(decision);
  };
}
