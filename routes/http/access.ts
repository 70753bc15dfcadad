import type { IncomingMessage } from "node:http";
import { CorralError } from "../../src/support/errors.js";
import type { Caller, KeyCaller } from "./callers.js";
import type { Proxies } from "./request.js";
import { takesCookie, takesKey } from "./route.js";
import type { Endpoint, PathParams } from "./router.js";

/** Decides whether a caller may make a call. */
export class AccessRules {
  constructor(
    private readonly trustedOrigins: readonly string[],
    private readonly proxies: Proxies,
  ) {}

  /** All that can be told before the query and the body are read. */
  check(endpoint: Endpoint, caller: Caller, params: PathParams, req: IncomingMessage): void {
    const { route } = endpoint;
    if (route.access === "public") return;
    if (caller.kind === "anonymous" || (caller.kind === "key" && !takesKey(route))) {
      const ways = [
        takesKey(route) && "a valid API key, as Authorization: Bearer <key>",
        takesCookie(route) && `the cookie of a live session${takesKey(route) ? "" : ", and no API key"}`,
      ];
      throw new CorralError("UNAUTHENTICATED", `this route needs ${ways.filter(Boolean).join(", or ")}.`);
    }
    if (caller.kind === "key") {
      if (route.access !== "anyKey") checkKey(endpoint, caller, params);
      return;
    }
    if (!takesCookie(route))
      throw new CorralError("FORBIDDEN", "this route needs an API key, not a session.");
    if (route.ownedBy && route.ownedBy(params) !== caller.userId)
      throw new CorralError("FORBIDDEN", "this belongs to another user.");
    if (route.method !== "get" && this.isFromAnotherOrigin(req)) {
      throw new CorralError(
        "CROSS_ORIGIN",
        "a page of another origin cannot write with the session cookie. If it is yours, list it in CORS_ORIGINS.",
      );
    }
  }

  /** A browser sends one of these two headers with every write, and a page cannot forge them. */
  private isFromAnotherOrigin(req: IncomingMessage): boolean {
    const { origin, "sec-fetch-site": site } = req.headers;
    if (origin !== undefined && this.trustedOrigins.includes(origin)) return false;
    if (site !== undefined) return site !== "same-origin" && site !== "none";
    return origin !== undefined && URL.parse(origin)?.host !== this.proxies.hostOf(req);
  }
}

function checkKey(endpoint: Endpoint, key: KeyCaller, params: PathParams): void {
  const { route, resourceParam } = endpoint;
  if (resourceParam) checkResource(endpoint, key, params[resourceParam]);
  else if (!route.resources && !route.filtered) checkResource(endpoint, key, undefined);
  else if (!reachesAny(endpoint, key)) throw lacking(endpoint, "");
}

/** Without a name, the key needs the whole area. */
export function checkResource(endpoint: Endpoint, key: KeyCaller, name: string | undefined): void {
  if (mayReach(endpoint, key, name)) return;
  if (name !== undefined) throw lacking(endpoint, ` for ${JSON.stringify(name)}`);
  throw lacking(endpoint, reachesAny(endpoint, key) ? " for the whole area" : "");
}

export function mayReach(
  { permissions }: Endpoint,
  { scopes }: KeyCaller,
  name: string | undefined,
): boolean {
  return permissions.some((permission) => scopes.allows(permission, name));
}

function reachesAny({ permissions }: Endpoint, { scopes }: KeyCaller): boolean {
  return permissions.some((permission) => scopes.patternsFor(permission).length > 0);
}

function lacking({ permissions: [scope] }: Endpoint, where: string): CorralError {
  return new CorralError("FORBIDDEN", `this API key lacks the scope ${scope}${where}.`, { scope });
}
