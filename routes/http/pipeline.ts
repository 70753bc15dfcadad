import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { sendProblem, toCorralError } from "../../src/express/problems.js";
import { CorralError, hasCode } from "../../src/support/errors.js";
import { jsonText } from "../../src/support/exact-numbers.js";
import { type AccessRules, checkResource, mayReach } from "./access.js";
import { readJson } from "./body.js";
import { ANONYMOUS } from "./callers.js";
import type { CommonHeaders } from "./common-headers.js";
import type { Guard } from "./guard.js";
import type { Head } from "./head.js";
import type { Identity } from "./identity.js";
import { readIdempotencyKey, validate, validateBody, warnOfIgnoredInput } from "./input.js";
import { clientLeft, type LongCalls } from "./long-calls.js";
import { Preconditions } from "./preconditions.js";
import type { RequestLog } from "./request-log.js";
import { type AnyCall, Media, Reply, type Services } from "./route.js";
import type { Match, Router } from "./router.js";
import { traced } from "./spans.js";

const REQUEST_ID = /^[\w.:-]{1,128}$/;

export interface PipelineParts {
  router: Router;
  headers: CommonHeaders;
  identity: Identity;
  guard: Guard;
  access: AccessRules;
  longCalls: LongCalls;
  services: Services;
  log: RequestLog;
}

/**
 * One request's way: route, headers, caller, rate limit, access, validation, handler, reply, log.
 * It works on Node's own request and reply, so it runs with Express before it or without.
 */
export class Pipeline {
  /** What every call inherits. */
  private readonly shared: object;

  constructor(private readonly parts: PipelineParts) {
    this.shared = {
      ...parts.services,
      get res() {
        return (this as AnyCall).head.release();
      },
    };
  }

  /** Gives false, and leaves the request alone, if the path is not one of the service's. */
  handle(req: IncomingMessage, res: ServerResponse): boolean {
    const match = this.parts.router.find(req.method as string, req.url as string);
    if (!match) return this.handleUnrouted(req, res);
    void traced(match.endpoint, req, res, () => this.serve(match, req, res));
    return true;
  }

  /** Answers a request that reached no route. */
  refuse(req: IncomingMessage, res: ServerResponse, error: unknown): void {
    const requestId = requestIdOf(req);
    if (!res.headersSent) this.parts.headers.begin(req, res, requestId).release();
    this.fail(res, error, requestId, "none");
  }

  private handleUnrouted(req: IncomingMessage, res: ServerResponse): boolean {
    const { router, headers } = this.parts;
    const allowed = router.methodsFor(req.url as string).join(", ");
    if (!allowed) {
      if (!router.isMalformed(req.url as string)) return false;
      this.refuse(req, res, new URIError());
    } else if (!headers.answerPreflight(req, res)) {
      res.setHeader("Allow", allowed);
      this.refuse(req, res, new CorralError("METHOD_NOT_ALLOWED", `this path takes ${allowed}.`));
    }
    return true;
  }

  /** Never rejects. */
  private async serve(match: Match, req: IncomingMessage, res: ServerResponse): Promise<void> {
    const { services, headers, log } = this.parts;
    const { endpoint } = match;
    const { name, usualStatus, route } = endpoint;
    const startedAt = performance.now();
    const requestId = requestIdOf(req);
    let head: Head | undefined;
    let call: AnyCall | undefined;
    try {
      head = headers.begin(req, res, requestId);
      call = await this.admit(match, req, res, head);
      if (call.preconditions && !route.conditional) call.preconditions.check(await this.tagAtPath(call));
      const answer = await route.handle(call);
      if (!res.headersSent) send(head, answer instanceof Reply ? answer : new Reply(usualStatus, answer));
      const durationMs = Math.round(performance.now() - startedAt);
      log.served({ requestId, route: name, status: res.statusCode, durationMs });
    } catch (error) {
      head?.release();
      this.fail(res, error, requestId, name);
    }
    if (call) log.audit({ requestId, route: name, status: res.statusCode }, endpoint, call);
    services.metrics.observe(name, res.statusCode, performance.now() - startedAt);
  }

  /** Makes every check that comes before the handler, and gives what the handler needs. */
  private async admit(match: Match, req: IncomingMessage, res: ServerResponse, head: Head): Promise<AnyCall> {
    const { identity, guard, access, longCalls } = this.parts;
    const { endpoint } = match;
    const { route } = endpoint;
    const isPublic = route.access === "public";
    const caller = route.unversioned && isPublic ? ANONYMOUS : await identity.of(req, route.access ?? "key");
    if (!route.unversioned && caller.kind !== "key") await guard(caller, req, head);
    access.check(endpoint, caller, match.params, req);
    if (!isPublic) head.setHeader("Cache-Control", "no-store");

    const bodySchema = route.body instanceof Media ? undefined : route.body;
    const call = {
      __proto__: this.shared,
      params: (route.params && validate(route.params, match.params, "path")) as never,
      query: (route.query && validate(route.query, match.query, "query")) as never,
      body: bodySchema && validateBody(endpoint, bodySchema, await readJson(req, res)),
      caller,
      idempotencyKey: route.idempotent ? readIdempotencyKey(req, caller) : undefined,
      preconditions: route.method === "get" ? undefined : Preconditions.of(req),
      maySee: (name?: string) => caller.kind !== "key" || mayReach(endpoint, caller, name),
      permissions: endpoint.permissions,
      clientLeft: () => clientLeft(res),
      untilGone: () => longCalls.begin(res, caller),
      req,
      head,
    } satisfies Omit<AnyCall, keyof Services | "res"> & { __proto__: object } as unknown as AnyCall;
    // A body can take minutes to arrive.
    if (bodySchema && caller.kind === "key" && caller.stored && !(await caller.stored.isLive()))
      access.check(endpoint, ANONYMOUS, match.params, req);
    if (caller.kind === "key") warnOfIgnoredInput(match, req);
    if (route.resources && caller.kind === "key" && !isPublic)
      for (const name of route.resources(call)) checkResource(endpoint, caller, name);
    return call;
  }

  /** For a write whose route has no ETags: "" if a GET of its path would find something, and else null. */
  private async tagAtPath(call: AnyCall): Promise<"" | null> {
    const read = this.parts.router.find("GET", call.req.url as string)?.endpoint.route;
    if (!read) return null;
    if (!read.errors?.includes("NOT_FOUND")) return "";
    try {
      await read.handle(Object.create(call, { query: { value: {} } }));
      return "";
    } catch (error) {
      if (hasCode(error, "NOT_FOUND")) return null;
      throw error;
    }
  }

  private fail(res: ServerResponse, thrown: unknown, requestId: string, route: string): void {
    const error = toCorralError(thrown);
    this.parts.log.failed({ requestId, route, status: error.status }, error, thrown);
    // Cutting the connection is the only way left to show that a reply under way is incomplete.
    if (res.headersSent) res.destroy();
    else sendProblem(res, error, requestId);
  }
}

function requestIdOf(req: IncomingMessage): string {
  const given = req.headers["x-request-id"];
  return typeof given === "string" && REQUEST_ID.test(given) ? given : randomUUID();
}

function send(head: Head, { status, body }: Reply<unknown>): void {
  head.send(status, body === undefined || Buffer.isBuffer(body) ? body : jsonText(body));
}
