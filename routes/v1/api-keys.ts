import { z } from "zod";
import { idInKey } from "../../src/api-keys/index.js";
import { found } from "../../src/express/problems.js";
import type { KeyCaller } from "../http/callers.js";
import { makeKey, NewKey } from "../http/keys/new-key.js";
import { type Route, route } from "../http/route.js";
import { Instant, Name, PageQuery, pageOf } from "../http/schemas.js";

const example = {
  id: "019b78c8a6807c41d2e9",
  name: "mail worker",
  scopes: ["queues:work:mail"],
  createdBy: "API_KEYS entry 1",
  createdAt: "2026-01-01T09:00:00.000Z",
  expiresAt: null,
};

const ApiKey = z
  .object({
    id: z.string(),
    name: z.string(),
    scopes: z.array(z.string()),
    createdBy: z.string().meta({ description: "The name of the key that made it" }),
    createdAt: Instant,
    expiresAt: Instant.nullable(),
  })
  .meta({ id: "ApiKey", example });

const CreatedApiKey = ApiKey.extend({
  key: z.string().meta({ description: "The secret, for `Authorization: Bearer`. It is shown only here" }),
}).meta({ id: "CreatedApiKey", example: { ...example, key: `corral_${example.id}_${"x".repeat(43)}` } });

/** After a leak, the key itself is what one has in hand. It must revoke, and must not reach the log. */
const Id = Name.overwrite((id) => idInKey(id) ?? id).meta({
  description: "The key's id, or the key itself",
  example: example.id,
});

const one = { path: "/api-keys/{id}", params: z.object({ id: Id }) };

export const apiKeyRoutes: Route[] = [
  route({
    id: "createApiKey",
    method: "post",
    path: "/api-keys",
    summary: "Make an API key",
    description: "A key can grant only what it may do itself, and for no longer than it lasts.",
    body: NewKey,
    replies: { 201: CreatedApiKey },
    errors: ["OUT_OF_RANGE"],
    audit: ({ body }) => body,
    handle: ({ kit, caller, body, knownPermissions }) =>
      makeKey(kit.apiKeys, knownPermissions, caller as KeyCaller, body),
  }),
  route({
    id: "listApiKeys",
    method: "get",
    path: "/api-keys",
    summary: "List the keys that work, oldest first",
    description: "Those in `API_KEYS` are not listed.",
    query: PageQuery,
    replies: { 200: pageOf(ApiKey) },
    handle: ({ kit, query }) => kit.apiKeys.list(query),
  }),
  route({
    ...one,
    id: "getApiKey",
    method: "get",
    summary: "Read a key's name and scopes",
    replies: { 200: ApiKey },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) => found(await kit.apiKeys.get(params.id), "such API key"),
  }),
  route({
    ...one,
    id: "deleteApiKey",
    method: "delete",
    summary: "Revoke a key",
    description: "It stops working on every instance within a second, open streams and long polls included.",
    replies: { 204: null },
    handle: async ({ kit, params }) => void (await kit.apiKeys.revoke(params.id)),
  }),
  route({
    id: "getOwnApiKey",
    method: "get",
    path: "/api-key",
    summary: "Read the calling key's own name and scopes",
    description: "Any key may call it.",
    access: "anyKey",
    replies: {
      200: ApiKey.pick({ name: true, scopes: true, expiresAt: true }).meta({
        id: "OwnApiKey",
        example: { name: example.name, scopes: example.scopes, expiresAt: null },
      }),
    },
    handle: async ({ caller }) => {
      const { name, scopes, stored } = caller as KeyCaller;
      return { name, scopes: [...scopes.list], expiresAt: stored?.expiresAt ?? null };
    },
  }),
];
