import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import { PROBLEM_TYPE } from "../../src/express/problems.js";
import { type AnyErrorCode, ERROR_CODES, REDIS_OUTAGE_CODES } from "../../src/support/errors.js";
import { packageVersion } from "../../src/support/package-files.js";
import { arrangeExamples } from "./openapi-examples.js";
import { fullPath, Media, permissionsOf, type Route, takesCookie, takesKey } from "./route.js";
import { exampleOf } from "./schemas.js";
import { COOKIE_NAME } from "./session-cookies.js";

/** The routes of one module: an OpenAPI tag. */
export interface RouteGroup {
  name: string;
  description: string;
  routes: Route[];
  needsShop?: boolean;
}

const NO_FIELDS = z.object({});

const Problem = z
  .looseObject({
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(ERROR_CODES)).meta({
      description: Object.entries(ERROR_CODES)
        .map(([code, [status, meaning]]) => `- \`${code}\` (${status}): ${meaning}`)
        .join("\n"),
    }),
    detail: z.string().meta({ description: "What happened, and what to do" }),
    requestId: z.string().optional(),
    errors: z
      .array(z.looseObject({ field: z.string().optional(), line: z.int().optional(), message: z.string() }))
      .optional(),
    retryAfterMs: z.int().optional(),
  })
  .meta({ id: "Problem", description: "An RFC 9457 problem. Some codes add members of their own." });

export function describeApi(groups: RouteGroup[]): object {
  const paths: ZodOpenApiPathsObject = {};
  const problems: Record<string, ReturnType<typeof problemReply>> = {};
  for (const group of groups) {
    for (const route of group.routes) {
      const operation = describeRoute(route, group);
      for (const [status, codes] of errorsByStatus(route, group)) {
        const name = codes.join("-");
        problems[name] = problemReply(status, codes);
        operation.responses[`${status}` as "400"] = { $ref: `#/components/responses/${name}` };
      }
      paths[fullPath(route)] = { ...paths[fullPath(route)], [route.method]: operation };
    }
  }
  const document = createDocument({
    openapi: "3.1.0",
    info: {
      title: "Corral",
      version: packageVersion(),
      description:
        "Leaderboards, sessions, rate limits, queues, notifications and eviction control on Redis, " +
        "over a cached product catalog. Durations are whole milliseconds, instants are ISO 8601 in UTC, " +
        "and prices are decimal strings.",
      license: { name: "MIT", identifier: "MIT" },
    },
    // Relative, so that the document is right wherever the app is mounted.
    servers: [{ url: "." }],
    tags: groups.map(({ name, description }) => ({ name, description })),
    paths,
    components: {
      responses: problems,
      securitySchemes: {
        apiKey: {
          type: "http",
          scheme: "bearer",
          description: "A backend's key, from API_KEYS or POST /v1/api-keys",
        },
        session: { type: "apiKey", in: "cookie", name: COOKIE_NAME, description: "An end user's session" },
      },
    },
  });
  for (const [path, operations] of Object.entries(document.paths ?? {})) {
    for (const { parameters = [] } of Object.values(operations)) {
      for (const parameter of parameters) arrangeExamples(path, parameter);
    }
  }
  return document;
}

function describeRoute(route: Route, group: RouteGroup): ZodOpenApiOperationObject {
  const requestHeaders = {
    ...route.requestHeaders,
    ...(route.conditional && {
      "If-Match": "An ETag. Unless it is still the current one, the reply is 412 and nothing is written",
      "If-None-Match": "`*` writes only if nothing is there yet, and else the reply is 412",
    }),
    ...(route.idempotent && {
      "Idempotency-Key": "For 24 hours, a repeat with this key gets the first reply",
    }),
  };
  const replies = Object.entries(route.replies).map(([status, body]) => [
    status,
    {
      description: STATUS_CODES[status],
      headers: route.replyHeaders && headers(route.replyHeaders),
      content: body ? content(body) : undefined,
    },
  ]);
  const bodyIsOptional = route.body instanceof z.ZodType && route.body.safeParse({}).success;
  return {
    operationId: route.id,
    tags: [group.name],
    summary: route.summary,
    description: route.description,
    security: securityOf(route),
    requestParams: {
      path: route.params ?? NO_FIELDS,
      query: route.query ?? NO_FIELDS,
      header: headers(requestHeaders),
    },
    ...(route.body && { requestBody: { required: !bodyIsOptional, content: content(route.body) } }),
    responses: Object.fromEntries(replies),
  };
}

function securityOf(route: Route): Record<string, string[]>[] {
  if (route.access === "anyKey") return [{ apiKey: [] }];
  const keys = permissionsOf(route).map((permission) => ({ apiKey: [permission] }));
  // Open to all, unless CATALOG_PUBLIC is false.
  if (route.access === "public") return route.unversioned ? [] : [{}, ...keys, { session: [] }];
  return [...(takesKey(route) ? keys : []), ...(takesCookie(route) ? [{ session: [] }] : [])];
}

function headers(meanings: Record<string, string>): z.ZodObject {
  const fields = Object.entries(meanings).map(([name, description]) => [
    name,
    z.string().optional().meta({ description }),
  ]);
  return z.object(Object.fromEntries(fields));
}

function content(body: z.ZodType | Media) {
  if (!(body instanceof Media)) return { "application/json": { schema: body, example: exampleOf(body) } };
  const file = { schema: z.string().meta({ format: "binary" }) };
  return {
    [body.type]: { schema: z.string(), example: body.example },
    ...Object.fromEntries(body.binaryTypes.map((type) => [type, file])),
  };
}

function errorsByStatus(route: Route, group: RouteGroup): Map<number, AnyErrorCode[]> {
  const codes = new Set<AnyErrorCode>(route.errors);
  const addIf = (condition: unknown, ...more: AnyErrorCode[]) => {
    if (condition) for (const code of more) codes.add(code);
  };
  addIf(route.params || route.query || route.body, "INVALID_INPUT");
  addIf(route.body, "TOO_LARGE", "UNSUPPORTED_MEDIA_TYPE");
  addIf(route.idempotent, "INVALID_INPUT", "IDEMPOTENCY_MISMATCH");
  addIf(route.method !== "get", "PRECONDITION_FAILED");
  addIf(route.access !== "public" || !route.unversioned, "UNAUTHENTICATED", "FORBIDDEN");
  addIf(takesCookie(route) && route.method !== "get", "CROSS_ORIGIN");
  addIf(!route.unversioned, "RATE_LIMITED", "REDIS_ERROR", "CLOSED", ...REDIS_OUTAGE_CODES);
  addIf(group.needsShop, "DATABASE_UNAVAILABLE");
  codes.add("INTERNAL");

  const byStatus = new Map<number, AnyErrorCode[]>();
  for (const [code, [status]] of Object.entries(ERROR_CODES) as [AnyErrorCode, readonly [number, string]][]) {
    if (codes.has(code)) byStatus.set(status, [...(byStatus.get(status) ?? []), code]);
  }
  return byStatus;
}

function problemReply(status: number, codes: AnyErrorCode[]) {
  const code = codes[0] as AnyErrorCode;
  const example = { title: STATUS_CODES[status], status, code, detail: `${ERROR_CODES[code][1]}.` };
  return {
    description: codes.map((each) => `\`${each}\`: ${ERROR_CODES[each][1]}.`).join("\n\n"),
    headers: status === 429 || status === 503 ? headers({ "Retry-After": "Seconds to wait" }) : undefined,
    content: { [PROBLEM_TYPE]: { schema: Problem, example } },
  };
}
