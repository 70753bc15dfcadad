import { z } from "zod";
import { found } from "../../src/express/problems.js";
import { MAX_CHANNELS } from "../../src/sessions/properties.js";
import { YEAR_MS } from "../../src/support/checks.js";
import { CorralError } from "../../src/support/errors.js";
import { type Route, route } from "../http/route.js";
import { Instant, Name, pageFields, pageOf } from "../http/schemas.js";
import type { SignedIn } from "../http/session-cookies.js";

/** Not z.record, which copies the object and loses a field named `__proto__`. */
const fields = (description: string) =>
  z
    .unknown()
    .refine(
      (value) => typeof value === "object" && value !== null && !Array.isArray(value),
      "Expected an object",
    )
    .meta({ type: "object", additionalProperties: true, description }) as z.ZodType<Record<string, unknown>>;

const Data = fields("Written by a backend, such as a role. The user may read it");
const UserData = fields("The user may write it too, such as a cart or a theme");
const Channels = z.array(Name).max(MAX_CHANNELS).meta({
  description: "Notification channels that the user may read beside their own. Only a backend grants them",
});
const life = (description: string) => z.int().min(1).max(YEAR_MS).optional().meta({ description });

const example = {
  id: "kq3Zr0bVw8T1xYh5mN2cJg",
  userId: "user123",
  data: { role: "dealer" },
  userData: { theme: "dark" },
  channels: ["team:7"],
  createdAt: "2026-03-02T09:00:00.000Z",
  expiresAt: "2026-03-02T09:30:00.000Z",
};

const sessionFields = {
  id: z.string().meta({ description: "Names the session to a backend. It cannot be used as a cookie" }),
  userId: z
    .string()
    .nullable()
    .meta({ description: "Null in an express-session app's session before sign-in" }),
  data: Data,
  userData: UserData,
  channels: Channels,
  createdAt: Instant,
  expiresAt: Instant.nullable().meta({
    description: "When it ends unless used again. Null under `disableTTL`",
  }),
};

const Session = z.object(sessionFields).meta({ id: "Session", example });

const StartedSession = z
  .object({
    ...sessionFields,
    userId: z.string(),
    expiresAt: Instant,
    cookie: z
      .string()
      .meta({ description: "`corral.sid=…`, ready for a Cookie header. It is shown only here" }),
  })
  .meta({
    id: "StartedSession",
    example: { ...example, cookie: "corral.sid=s%3AVn4c0mT7yQx2LrB9eKd1.hW6sPz3uJf8aGo5iRt0YbE" },
  });

const NewSession = z
  .strictObject({
    userId: Name,
    data: Data.optional(),
    userData: UserData.optional(),
    channels: Channels.optional(),
    ttlMs: life("It ends after this long without use. 30 minutes by default"),
    absoluteTtlMs: life("It ends after this long in any case. 30 days by default"),
  })
  .meta({ id: "NewSession", example: { userId: "user123", data: { role: "dealer" } } });

const SessionChanges = z
  .strictObject({
    data: Data.optional(),
    userData: UserData.optional(),
    channels: Channels.nullable()
      .optional()
      .meta({ description: "Replaces the granted channels. A withdrawn one stops on open streams" }),
  })
  .meta({ id: "SessionChanges", example: { data: { role: "manager", trial: null } } });

const OwnSessionChanges = z
  .strictObject({ userData: UserData.optional() })
  .meta({ id: "OwnSessionChanges", example: { userData: { theme: "dark", coupon: null } } });

const byId = { path: "/sessions/{id}", params: z.object({ id: Name }) };
const own = { path: "/session", access: "user" } as const;
const SETS_FIELDS = "Sets top-level fields, and null removes one. Other fields stay. Restarts the idle time.";

function live<Value>(session: Value | null): Value {
  if (session === null) throw new CorralError("UNAUTHENTICATED", "the session has ended. Sign in again.");
  return session;
}

export const sessionRoutes: Route[] = [
  route({
    id: "createSession",
    method: "post",
    path: "/sessions",
    summary: "Sign a user in",
    description: "For a backend that has checked the user. Pass the `Set-Cookie` header on to the browser.",
    body: NewSession,
    replies: { 201: StartedSession },
    replyHeaders: { "Set-Cookie": "`corral.sid`: HttpOnly, SameSite=Lax, and Secure over TLS" },
    errors: ["INSECURE_CONNECTION"],
    handle: async ({ cookies, req, res, body }) =>
      (await cookies.signIn(req, res, body)) as z.output<typeof StartedSession>,
  }),
  route({
    id: "listSessions",
    method: "get",
    path: "/sessions",
    summary: "List a user's sessions, the latest sign-in first",
    query: z.strictObject({ userId: Name, ...pageFields }),
    replies: { 200: pageOf(Session) },
    handle: ({ kit, query: { userId, ...page } }) => kit.sessions.list(userId, page),
  }),
  route({
    id: "deleteUserSessions",
    method: "delete",
    path: "/sessions",
    summary: "Log a user out everywhere",
    query: z.strictObject({
      userId: Name,
      except: Name.optional().meta({
        description: "The id of a session that stays, as for the device in use",
      }),
    }),
    // A session's id stays out of the log.
    audit: ({ query }) => ({ userId: query.userId }),
    replies: { 204: null },
    handle: async ({ kit, query }) => {
      await kit.sessions.destroyAll(query.userId, { except: query.except });
    },
  }),
  route({
    ...byId,
    id: "getSession",
    method: "get",
    summary: "Read a session, without renewing it",
    replies: { 200: Session },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) => found(await kit.sessions.get(params.id), "such session"),
  }),
  route({
    ...byId,
    id: "updateSession",
    method: "patch",
    summary: "Change a session",
    description: SETS_FIELDS,
    body: SessionChanges,
    replies: { 200: Session },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params, body }) =>
      found(await kit.sessions.update(params.id, body), "such session"),
  }),
  route({
    ...byId,
    id: "deleteSession",
    // A session's id stays out of the log.
    audit: () => ({}),
    method: "delete",
    summary: "End a session",
    replies: { 204: null },
    handle: async ({ kit, params }) => {
      await kit.sessions.destroy(params.id);
    },
  }),
  route({
    ...own,
    id: "getOwnSession",
    method: "get",
    summary: "Read the cookie's session",
    replies: { 200: Session },
    handle: async ({ kit, cookies, caller }) =>
      cookies.ownView(live(await kit.sessions.get((caller as SignedIn).sessionId))),
  }),
  route({
    ...own,
    id: "updateOwnSession",
    method: "patch",
    summary: "Change the cookie's userData",
    description: SETS_FIELDS,
    body: OwnSessionChanges,
    replies: { 200: Session },
    handle: async ({ kit, cookies, caller, body }) =>
      cookies.ownView(live(await kit.sessions.update((caller as SignedIn).sessionId, body))),
  }),
  route({
    ...own,
    id: "deleteOwnSession",
    method: "delete",
    summary: "Log out",
    replies: { 204: null },
    replyHeaders: { "Set-Cookie": "Clears `corral.sid`" },
    handle: ({ cookies, req, res, caller }) => cookies.signOut(req, res, caller as SignedIn),
  }),
];
