import findMyWay, { type HTTPMethod } from "find-my-way";
import { fullPath, permissionsOf, type Route, resourceParamOf } from "./route.js";

export type PathParams = Record<string, string>;

/** A route, with what follows from its declaration worked out once. */
export interface Endpoint {
  route: Route;
  /** Such as `GET /v1/sessions/{id}`. It is what logs show, since a URL can hold a session's id. */
  name: string;
  usualStatus: number;
  /** A key needs one of these, such as `queues:write`. */
  permissions: string[];
  /** The path parameter that names the resource, if one does. */
  resourceParam: string | undefined;
}

export interface Match {
  endpoint: Endpoint;
  params: PathParams;
  query: Record<string, unknown>;
}

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

/** Finds a request's route in a radix tree. A fixed word wins over a parameter: `/products/export` is no SKU. */
export class Router {
  // A name that is too long is for its schema to refuse, with a 400 that says so.
  private readonly tree = findMyWay({ maxParamLength: Number.MAX_SAFE_INTEGER });

  constructor(routes: readonly Route[]) {
    for (const route of routes) {
      const method = route.method.toUpperCase() as HTTPMethod;
      const endpoint: Endpoint = {
        route,
        name: `${method} ${fullPath(route)}`,
        usualStatus: Number(Object.keys(route.replies)[0]),
        permissions: permissionsOf(route),
        resourceParam: resourceParamOf(route),
      };
      this.tree.on(method, fullPath(route).replace(/\{(\w+)\}/g, ":$1"), () => undefined, endpoint);
    }
  }

  find(method: string, url: string): Match | undefined {
    const found = this.tree.find((method === "HEAD" ? "GET" : method) as HTTPMethod, url);
    if (!found) return undefined;
    // Clients turn …/entries/%2E into …/entries/, which names no member.
    for (const name in found.params) if (found.params[name] === "") return undefined;
    return { endpoint: found.store, params: found.params as PathParams, query: found.searchParams };
  }

  /** The methods that a URL takes. None if it is not one of the service's. */
  methodsFor(url: string): string[] {
    return METHODS.filter((method) => this.find(method, url));
  }

  /** For a URL without a route: whether it would have one, were its percent signs not malformed. */
  isMalformed(url: string): boolean {
    return this.methodsFor(url.replaceAll("%", "%25")).length > 0;
  }
}
