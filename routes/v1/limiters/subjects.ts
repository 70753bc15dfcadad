import { hasCode, invalidInput } from "../../../src/support/errors.js";
import { Reply, route } from "../../http/route.js";
import { Block, OwnLimits, Subject, SubjectPath, VariantQuery } from "./schemas.js";

export const subjectRoutes = [
  route({
    id: "getLimiterSubject",
    method: "get",
    path: "/limiters/{name}/subjects/{subject}",
    summary: "Look at a subject without charging",
    description: "Also for a limiter that is defined in code.",
    params: SubjectPath,
    query: VariantQuery,
    replies: { 200: Subject },
    errors: ["NOT_FOUND", "BUSY"],
    handle: async ({ kit, params, query }) =>
      (await kit.limiters.open(params.name, query)).peek(params.subject),
  }),
  route({
    id: "resetLimiterSubject",
    method: "delete",
    path: "/limiters/{name}/subjects/{subject}",
    summary: "Forget what a subject has spent, and lift its block",
    description: "Under all the rules of this name, stored and in code.",
    params: SubjectPath,
    replies: { 204: null },
    errors: ["BUSY"],
    handle: ({ kit, params }) =>
      kit.limiters
        .reset(params.name, params.subject)
        .catch((error) => (hasCode(error, "NOT_FOUND") ? undefined : Promise.reject(error))),
  }),
  route({
    id: "blockLimiterSubject",
    method: "put",
    path: "/limiters/{name}/subjects/{subject}/block",
    summary: "Shut a subject out",
    description: "In place of any block that it has. The limiter needs `blockMs`, which may be 0.",
    audit: true,
    params: SubjectPath,
    query: VariantQuery,
    body: Block,
    replies: { 204: null },
    errors: ["NOT_FOUND", "BUSY"],
    handle: async ({ kit, params, query, body }) => {
      const limiter = await kit.limiters.open(params.name, query);
      await limiter.block(params.subject, body.blockMs).catch((error) => {
        if (!hasCode(error, "INVALID_SETTING")) throw error;
        throw invalidInput("name", "must be a limiter that has blockMs. With 0, it blocks by hand alone");
      });
    },
  }),
  route({
    id: "unblockLimiterSubject",
    method: "delete",
    path: "/limiters/{name}/subjects/{subject}/block",
    summary: "Lift a subject's block, and keep what it has spent",
    params: SubjectPath,
    query: VariantQuery,
    replies: { 204: null },
    errors: ["NOT_FOUND", "BUSY"],
    handle: async ({ kit, params, query }) =>
      (await kit.limiters.open(params.name, query)).unblock(params.subject),
  }),
  route({
    id: "putSubjectLimits",
    method: "put",
    path: "/limiters/{name}/subjects/{subject}/limits",
    summary: "Give a subject limits of its own",
    description:
      "They replace the limiter's limits for this subject, from its next request on every instance.",
    audit: true,
    params: SubjectPath,
    body: OwnLimits,
    replies: { 200: OwnLimits, 201: OwnLimits },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params, body }) => {
      const { created } = await kit.limiter(params.name).setLimits(params.subject, body.limits);
      return new Reply(created ? 201 : 200, body);
    },
  }),
  route({
    id: "deleteSubjectLimits",
    method: "delete",
    path: "/limiters/{name}/subjects/{subject}/limits",
    summary: "Take a subject's own limits away",
    params: SubjectPath,
    replies: { 204: null },
    handle: ({ kit, params }) => kit.limiter(params.name).removeLimits(params.subject),
  }),
];
