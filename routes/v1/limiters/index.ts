import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import { Reply, route } from "../../http/route.js";
import { pageFields, pageOf } from "../../http/schemas.js";
import { visiblePage } from "../../http/visible-page.js";
import { chargeRoutes } from "./charges.js";
import { Definition, include, Limiter, LimiterPath } from "./schemas.js";
import { subjectRoutes } from "./subjects.js";

export const limiterRoutes = [
  route({
    id: "listLimiters",
    method: "get",
    path: "/limiters",
    summary: "List the limiters",
    filtered: true,
    query: z.strictObject({ ...pageFields, include }),
    replies: { 200: pageOf(Limiter) },
    handle: (call) =>
      visiblePage(call, ({ limit, cursor }) =>
        call.kit.limiters[call.query.include ? "listAll" : "list"]({ limit, cursor }),
      ),
  }),
  route({
    id: "getLimiter",
    method: "get",
    path: "/limiters/{name}",
    summary: "Read a limiter's definition",
    params: LimiterPath,
    query: z.strictObject({ include }),
    replies: { 200: Limiter },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params, query }) =>
      found(await kit.limiters[query.include ? "describeAll" : "describe"](params.name), "such limiter"),
  }),
  route({
    id: "putLimiter",
    method: "put",
    path: "/limiters/{name}",
    summary: "Define or change a limiter",
    description:
      "It holds from the next request on every instance. A changed limit keeps what was spent in its window.",
    audit: true,
    params: LimiterPath,
    body: Definition,
    replies: { 200: Limiter, 201: Limiter },
    handle: async ({ kit, params, body }) => {
      const { created, limiter } = await kit.limiters.define(params.name, body);
      return new Reply(created ? 201 : 200, limiter);
    },
  }),
  route({
    id: "deleteLimiter",
    method: "delete",
    path: "/limiters/{name}",
    summary: "Delete a limiter, with its counts and its subjects' own limits",
    params: LimiterPath,
    replies: { 204: null },
    handle: ({ kit, params }) => kit.limiters.delete(params.name),
  }),
  ...chargeRoutes,
  ...subjectRoutes,
];
