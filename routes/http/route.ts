import type { IncomingMessage, ServerResponse } from "node:http";
import type { z } from "zod";
import type { Toolkit } from "../../src/index.js";
import type { Shop } from "../../src/shop/index.js";
import type { AnyErrorCode } from "../../src/support/errors.js";
import type { Caller } from "./callers.js";
import type { Head } from "./head.js";
import type { Metrics } from "./metrics.js";
import type { Preconditions } from "./preconditions.js";
import type { SessionCookies } from "./session-cookies.js";

/** What every handler may use. */
export interface Services {
  kit: Toolkit;
  /** Absent when the app was made without a shop. Then the shop's routes are not mounted. */
  shop: Shop;
  cookies: SessionCookies;
  metrics: Metrics;
  /** Whether the service is draining or stopping. */
  isLeaving(): boolean;
  /** Every permission that a scope can grant. */
  knownPermissions: ReadonlySet<string>;
}

export interface Call<Params, Query, Body> extends Services {
  params: Params;
  query: Query;
  body: Body;
  caller: Caller;
  /** The `Idempotency-Key` of an `idempotent` route, made distinct for each caller. */
  idempotencyKey: string | undefined;
  /** A write's `If-Match` and `If-None-Match`. The handler of a `conditional` route must honour them. */
  preconditions: Preconditions | undefined;
  /** For a `filtered` route: whether the caller's key reaches this resource or, for undefined, all of them. */
  maySee(name: string | undefined): boolean;
  /** A key needs one of these for the route, such as `queues:read`. */
  permissions: readonly string[];
  /** A signal that aborts, with a `CLOSED` error, if the client leaves before its reply. */
  clientLeft(): AbortSignal;
  /** For streams and long polls: a signal that also aborts when the service stops or the key is revoked. */
  untilGone(): AbortSignal;
  req: IncomingMessage;
  /** The reply's headers. Setting them here is cheaper than on `res`. */
  head: Head;
  res: ServerResponse;
}

export type AnyCall = Parameters<Route["handle"]>[0];

/** A body that is not JSON. The handler reads it from `req`, or writes it to `res`. */
export class Media {
  constructor(
    readonly type: string,
    readonly example: string,
    /** Other types that the body may have, which are not text. */
    readonly binaryTypes: readonly string[] = [],
  ) {}
}

/** A handler's answer when it needs a status other than the first declared. A Buffer is ready JSON. */
export class Reply<Body> {
  constructor(
    readonly status: number,
    readonly body?: Body | Buffer,
  ) {}
}

/** By status: the body's schema, another media type, or null for no body. */
export type Replies = Record<number, z.ZodType | Media | null>;

/** `key` needs an API key with the route's scope, `anyKey` one with any scope, and `user` the session cookie. */
export type Access = "key" | "anyKey" | "user" | "keyOrUser" | "public";

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;
type Input<Params, Query, Body> = { params: Parsed<Params>; query: Parsed<Query>; body: Parsed<Body> };
type Answer<Declared extends Replies> = Parsed<Declared[keyof Declared]>;
// biome-ignore lint/suspicious/noConfusingVoidType: a handler without a body returns a library call's void
type NoBody<Declared extends Replies> = undefined extends Answer<Declared> ? void : never;

export interface Declaration<Params, Query, Body, Declared extends Replies> {
  /** The OpenAPI `operationId`, which generated clients use as a name. */
  id: string;
  method: "get" | "post" | "put" | "patch" | "delete";
  /** Below `/v1`, unless `unversioned`. */
  path: string;
  /** Outside `/v1`, and so not rate limited. */
  unversioned?: boolean;
  summary: string;
  description?: string;
  /** Default `key`. */
  access?: Access;
  /** The only user whose cookie may make this call. */
  ownedBy?(params: Parsed<Params>): string;
  /** The first word of its scopes. By default, that of its path. */
  area?: string;
  /**
   * A scope can name resources, as in `queues:write:mail`. The parameter that follows the path's first word
   * is checked by itself. This gives any others that the call touches, and undefined for the whole area.
   */
  resources?(input: Input<Params, Query, Body>): (string | undefined)[];
  /** Takes a key for any of the area's resources. The handler shows it only those, by `visiblePage` or `maySee`. */
  filtered?: boolean;
  /** A worker's key, such as `queues:work:mail`, may call it too. */
  forWorkers?: boolean;
  /**
   * An administrative change, which is logged with the key's name. By default, every DELETE is one.
   * The line has the path's parameters and the query, or else what this function gives.
   */
  audit?: boolean | ((input: Input<Params, Query, Body>) => object);
  params?: Params;
  query?: Query;
  body?: Body;
  /** Fields of the body, at any depth, that arrive as `JsonText` if they hold a number that a double cannot. */
  keepDigits?: readonly string[];
  /** The handler checks `preconditions` in one step with its write. On other routes the pipeline checks them. */
  conditional?: boolean;
  /** Takes `Idempotency-Key`. */
  idempotent?: boolean;
  /** Other request headers that the handler reads, with their meanings. */
  requestHeaders?: Record<string, string>;
  /** Headers that the handler sets on success, with their meanings. */
  replyHeaders?: Record<string, string>;
  replies: Declared;
  /** Its own error codes. Those of validation, access and Redis outages are added to every route. */
  errors?: AnyErrorCode[];
  handle(
    call: Call<Parsed<Params>, Parsed<Query>, Parsed<Body>>,
  ): Promise<NoInfer<Answer<Declared> | Reply<Answer<Declared>> | NoBody<Declared>>>;
}

export type Route = Declaration<z.ZodObject, z.ZodObject, z.ZodType | Media, Replies>;

/** Declares a route. Validation, the handler's types, the scope check and `openapi.yaml` all come from it. */
export function route<
  Declared extends Replies,
  Params extends z.ZodObject | undefined = undefined,
  Query extends z.ZodObject | undefined = undefined,
  Body extends z.ZodType | Media | undefined = undefined,
>(declaration: Declaration<Params, Query, Body, Declared>): Route {
  return declaration as unknown as Route;
}

export function fullPath(route: Route): string {
  return route.unversioned ? route.path : `/v1${route.path}`;
}

/** The first word of the route's scopes. */
export function areaOf(route: Route): string {
  return route.area ?? (route.path.split("/")[1] as string);
}

export function scopeOf(route: Route): string {
  return `${areaOf(route)}:${route.method === "get" ? "read" : "write"}`;
}

/** A key needs one of these, if there are any. */
export function permissionsOf(route: Route): string[] {
  if (route.access === "anyKey") return [];
  return route.forWorkers ? [scopeOf(route), `${areaOf(route)}:work`] : [scopeOf(route)];
}

/**
 * `name` for `/queues/{name}/jobs`, and `key` for `/cache/entries/{key}`. A path that borrows another's area
 * does not name that area's resources.
 */
export function resourceParamOf(route: Route): string | undefined {
  const [, word, param] = /^\/([^/]+)(?:\/entries)?\/\{(\w+)\}/.exec(route.path) ?? [];
  return word === areaOf(route) ? param : undefined;
}

export function takesKey({ access = "key" }: Route): boolean {
  return access === "key" || access === "anyKey" || access === "keyOrUser";
}

export function takesCookie({ access }: Route): boolean {
  return access === "user" || access === "keyOrUser";
}
