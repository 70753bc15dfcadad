import { randomUUID } from "node:crypto";
import type { Request, RequestHandler, Response } from "express";
import type { Logger } from "pino";
import { sendProblem, toCorralError } from "../../src/express/problems.js";
import { ANONYMOUS, type Callers } from "./callers.js";
import type { Guard } from "./guard.js";
import { readIdempotencyKey, readJson, validate } from "./input.js";
import { fullPath, Media, Reply, type Route, type Services } from "./route.js";

export interface PipelineParts {
  services: Services;
  callers: Callers;
  guard: Guard;
  setCommonHeaders(req: Request, res: Response): void;
  logger: Logger | undefined;
}

/** One request's way: headers, caller, rate limit, access, validation, handler, reply, log. */
export class Pipeline {
  private readonly longCalls = new Set<AbortController>();

  constructor(private readonly parts: PipelineParts) {
    parts.services.stopping.addEventListener("abort", () => {
      for (const call of this.longCalls) call.abort();
    });
  }

  handlerFor(route: Route): RequestHandler {
    // The pattern is logged, not the URL, which can hold a session's id.
    const name = `${route.method.toUpperCase()} ${fullPath(route)}`;
    const usualStatus = Number(Object.keys(route.replies)[0]);
    return async (req, res) => {
      const startedAt = performance.now();
      const requestId = this.begin(req, res);
      try {
        const answer = await this.call(route, req, res);
        if (!res.headersSent) send(res, answer instanceof Reply ? answer : new Reply(usualStatus, answer));
        const durationMs = Math.round(performance.now() - startedAt);
        this.parts.logger?.debug(
          { requestId, route: name, status: res.statusCode, durationMs },
          "request served",
        );
      } catch (error) {
        this.fail(res, error, requestId, name);
      }
      this.parts.services.metrics.observe(name, res.statusCode, performance.now() - startedAt);
    };
  }

  /** Answers a request that reached no route. */
  refuse(req: Request, res: Response, error: unknown): void {
    this.fail(res, error, this.begin(req, res), "none");
  }

  private begin(req: Request, res: Response): string {
    const given = req.headers["x-request-id"];
    const requestId = typeof given === "string" && /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
    res.setHeader("X-Request-Id", requestId);
    this.parts.setCommonHeaders(req, res);
    return requestId;
  }

  private async call(route: Route, req: Request, res: Response): Promise<unknown> {
    const { services, callers, guard } = this.parts;
    const isOpen = route.unversioned && route.access === "public";
    const caller = isOpen ? ANONYMOUS : await callers.identify(route, req);
    if (!route.unversioned && caller.kind !== "key") await guard(caller, req, res);
    callers.authorize(route, caller, req);
    if (route.access !== "public") res.setHeader("Cache-Control", "no-store");

    const { params, query, body } = route;
    return route.handle({
      ...services,
      params: (params && validate(params, req.params, "path")) as never,
      query: (query && validate(query, req.query, "query")) as never,
      body: body && !(body instanceof Media) ? validate(body, await readJson(req, res), "body") : undefined,
      caller,
      idempotencyKey: route.idempotent ? readIdempotencyKey(req, caller) : undefined,
      untilGone: () => this.untilGone(res),
      req,
      res,
    });
  }

  private untilGone(res: Response): AbortSignal {
    if (res.closed || this.parts.services.stopping.aborted) return AbortSignal.abort();
    const call = new AbortController();
    this.longCalls.add(call);
    res.once("close", () => {
      this.longCalls.delete(call);
      call.abort();
    });
    return call.signal;
  }

  private fail(res: Response, thrown: unknown, requestId: string, route: string): void {
    const error = toCorralError(thrown);
    const { status, code } = error;
    const entry = { requestId, route, status, code };
    if (status === 500) this.parts.logger?.error({ ...entry, err: thrown }, "request failed");
    else this.parts.logger?.[status === 503 ? "warn" : "info"](entry, "request refused");
    // Cutting the connection is the only way left to show that a reply under way is incomplete.
    if (res.headersSent) res.destroy();
    else sendProblem(res, error, requestId);
  }
}

function send(res: Response, { status, body }: Reply<unknown>): void {
  res.statusCode = status;
  if (body === undefined) {
    res.end();
    return;
  }
  res.setHeader("Content-Type", "application/json; charset=utf-8");
  res.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
}
