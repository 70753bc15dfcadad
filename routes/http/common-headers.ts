import type { IncomingMessage, ServerResponse } from "node:http";
import cors from "cors";
import { CorralError } from "../../src/support/errors.js";
import { type Field, Head } from "./head.js";

/** What helmet sets by default, with a stricter content policy, and without HSTS. */
const SECURITY_HEADERS = Object.entries({
  "Content-Security-Policy":
    "default-src 'self';img-src 'self' data:;object-src 'none';base-uri 'none';form-action 'self';frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Origin-Agent-Cluster": "?1",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "X-DNS-Prefetch-Control": "off",
  "X-Download-Options": "noopen",
  "X-Frame-Options": "SAMEORIGIN",
  "X-Permitted-Cross-Domain-Policies": "none",
  "X-XSS-Protection": "0",
});

const USUAL_HSTS = "max-age=31536000; includeSubDomains";

const EXPOSED = [
  "Allow",
  "Cache-Status",
  "Content-Disposition",
  "ETag",
  "RateLimit",
  "RateLimit-Policy",
  "Retry-After",
  "WWW-Authenticate",
  "X-Request-Id",
];

export interface HeaderOptions {
  /** Origins whose pages may call the API with the session cookie. */
  corsOrigins?: readonly string[];
  /**
   * `Strict-Transport-Security`: its value, true for a year with subdomains, or false for none. It binds
   * the whole host, so the default is true, but false when this app is mounted in another.
   */
  hsts?: boolean | string;
}

/** The headers of every reply. They are set for each route, so that an app which mounts Corral keeps its own. */
export class CommonHeaders {
  private readonly crossOrigin: ReturnType<typeof cors> | undefined;
  private fixed: Field[];

  constructor(private readonly options: HeaderOptions) {
    this.crossOrigin = allowOrigins(options.corsOrigins ?? []);
    this.fixed = withHsts(options.hsts ?? true);
  }

  leaveHstsToHost(): void {
    this.fixed = withHsts(this.options.hsts ?? false);
  }

  begin(req: IncomingMessage, res: ServerResponse, requestId: string): Head {
    if (req.method !== "OPTIONS") this.crossOrigin?.(req, res, doNothing);
    const head = new Head(res, this.fixed);
    head.setHeader("X-Request-Id", requestId);
    return head;
  }

  /** Gives false, and leaves the request alone, unless it is a preflight and some origin is listed. */
  answerPreflight(req: IncomingMessage, res: ServerResponse): boolean {
    if (req.method !== "OPTIONS" || !this.crossOrigin) return false;
    this.crossOrigin(req, res, doNothing);
    return true;
  }
}

function doNothing(): void {}

function withHsts(hsts: boolean | string): Field[] {
  if (hsts === false) return SECURITY_HEADERS;
  const value = hsts === true ? USUAL_HSTS : hsts;
  if (!/^max-age=\d+(; ?(includeSubDomains|preload))*$/i.test(value)) {
    throw new CorralError(
      "INVALID_SETTING",
      `HSTS (hsts) must be true, false or a value such as ${USUAL_HSTS}.`,
    );
  }
  return [...SECURITY_HEADERS, ["Strict-Transport-Security", value]];
}

function allowOrigins(origins: readonly string[]): ReturnType<typeof cors> | undefined {
  const wrong = origins.find((origin) => URL.parse(origin)?.origin !== origin);
  if (wrong !== undefined) {
    throw new CorralError(
      "INVALID_SETTING",
      `"${wrong}" in CORS_ORIGINS (corsOrigins) must be a scheme and a host alone, such as https://shop.example.com.`,
    );
  }
  if (origins.length === 0) return undefined;
  return cors({ origin: [...origins], credentials: true, exposedHeaders: EXPOSED, maxAge: 600 });
}
