import type { IncomingMessage } from "node:http";
import { etagOfJson } from "../../src/shop/catalog/etag.js";
import type { CachedJson } from "../../src/shop/index.js";
import type { Head } from "../http/head.js";
import { Reply } from "../http/route.js";

/** Spread into a route that answers with `cachedReply`. */
export const cachedRead = {
  method: "get",
  access: "public",
  area: "products",
  requestHeaders: { "If-None-Match": "An earlier ETag. If it still holds, the reply is 304" },
  replyHeaders: {
    ETag: "Changes with the body, and is the same on every instance",
    "Cache-Status": "RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`",
  },
} as const;

const FORWARDED = {
  loaded: "corral; fwd=miss; stored",
  collapsed: "corral; fwd=miss; collapsed",
  bypass: "corral; fwd=bypass",
};

/** A hit gives the same Buffer each time, so a page is hashed once. */
const etags = new WeakMap<Buffer, string>();

export function cachedReply(
  req: IncomingMessage,
  head: Head,
  { body, outcome, ttlMs }: CachedJson,
): Reply<never> {
  let etag = etags.get(body);
  if (etag === undefined) {
    etag = etagOfJson(body);
    etags.set(body, etag);
  }
  const isHit = outcome === "hit" || outcome === "stale";
  head.setHeader("Cache-Status", isHit ? `corral; hit; ttl=${Math.floor(ttlMs / 1000)}` : FORWARDED[outcome]);
  head.setHeader("ETag", etag);
  // Browsers may keep the page, but must ask before they use it. So may proxies, unless the pipeline
  // has marked the reply as one that needed a sign-in.
  head.setHeader(
    "Cache-Control",
    head.getHeader("Cache-Control") === "no-store" ? "private, no-cache" : "no-cache",
  );
  // Not req.fresh: it ignores the header beside Cache-Control: no-cache, which fetch adds to it.
  const known = req.headers["if-none-match"];
  return known === "*" || known?.includes(etag) ? new Reply(304) : new Reply<never>(200, body);
}
