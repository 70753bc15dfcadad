import { createHash } from "node:crypto";
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";

/** A 200 reply, as `cacheResponse` keeps it. */
export interface StoredResponse {
  /** Those that the handler set, and `etag`. */
  headers: OutgoingHttpHeaders;
  /** The headers of earlier middleware that the handler took away. */
  removed: string[];
  /** The request headers that its `Vary` names, and a digest of their values in the request that it answered. */
  vary: string[];
  variant: string;
  storedAt: number;
  body: Buffer;
}

const NEWLINE = 10;

/** A hit gives the same Buffer each time, so its head is parsed once. */
const unpacked = new WeakMap<Buffer, StoredResponse>();

/** One Buffer, which the cache shares between hits without a copy: a line of JSON, and then the body. */
export function pack({ body, ...head }: StoredResponse): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), body]);
}

export function unpack(packed: Buffer): StoredResponse {
  let response = unpacked.get(packed);
  if (!response) {
    const headEnd = packed.indexOf(NEWLINE);
    const head: Omit<StoredResponse, "body"> = JSON.parse(packed.toString("utf8", 0, headEnd));
    response = { ...head, body: packed.subarray(headEnd + 1) };
    unpacked.set(packed, response);
  }
  return response;
}

export function variantOf(headers: IncomingHttpHeaders, vary: readonly string[]): string {
  return vary.length === 0 ? "" : digest(JSON.stringify(vary.map((name) => [name, headers[name]])));
}

export function etagOf(body: Buffer): string {
  return `"${digest(body)}"`;
}

/** Not `req.fresh`: that ignores the header beside `Cache-Control: no-cache`, which fetch adds to it. */
export function isKnown(ifNoneMatch: string | undefined, etag: unknown): boolean {
  if (ifNoneMatch === undefined) return false;
  const weakly = (tag: string) => tag.trim().replace(/^W\//, "");
  return (
    ifNoneMatch === "*" ||
    ifNoneMatch
      .split(",")
      .map(weakly)
      .includes(weakly(String(etag)))
  );
}

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 27);
}
