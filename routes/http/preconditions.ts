import type { IncomingMessage } from "node:http";
import { CorralError } from "../../src/support/errors.js";

/** `*`, or entity tags as they were sent, with their quotes and any `W/`. */
type Tags = "*" | string[];

/** A write's `If-Match` and `If-None-Match`, as RFC 9110 has them. */
export class Preconditions {
  private constructor(
    readonly ifMatch: Tags | undefined,
    readonly ifNoneMatch: Tags | undefined,
  ) {}

  /** Undefined if the request has neither header. */
  static of({ headers }: IncomingMessage): Preconditions | undefined {
    const { "if-match": ifMatch, "if-none-match": ifNoneMatch } = headers;
    if (ifMatch === undefined && ifNoneMatch === undefined) return undefined;
    return new Preconditions(tagsIn(ifMatch), tagsIn(ifNoneMatch));
  }

  /** `etag` is the target's own, with its quotes. It is null if there is no target, and "" if it has no tag. */
  holdFor(etag: string | null): boolean {
    const { ifMatch, ifNoneMatch } = this;
    if (etag === null) return ifMatch === undefined;
    if (Array.isArray(ifMatch) && !ifMatch.includes(etag)) return false;
    return ifNoneMatch !== "*" && !ifNoneMatch?.some((tag) => tag.replace(/^W\//, "") === etag);
  }

  /** Throws the 412 unless they hold. */
  check(etag: string | null): void {
    if (this.holdFor(etag)) return;
    throw new CorralError("PRECONDITION_FAILED", `${this.whyNot(etag)}, so nothing was written.`);
  }

  private whyNot(etag: string | null): string {
    if (etag === null) return "If-Match was sent, but there is nothing at this path to match";
    if (!Array.isArray(this.ifMatch) || this.ifMatch.includes(etag))
      return "If-None-Match was sent, and it matches what is at this path";
    return etag ? "If-Match is not the current ETag" : "If-Match was sent, but this path has no ETag";
  }
}

function tagsIn(header: string | undefined): Tags | undefined {
  if (header === undefined) return undefined;
  return header.trim() === "*" ? "*" : (header.match(/(?:W\/)?"[^"]*"|[^\s,]+/g) ?? []);
}
