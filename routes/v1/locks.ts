import { z } from "zod";
import { MAX_LEASE_MS, MAX_PERMITS, MIN_LEASE_MS } from "../../src/lock/options.js";
import { MINUTE_MS } from "../../src/support/checks.js";
import { CorralError } from "../../src/support/errors.js";
import { type Route, route } from "../http/route.js";
import { Instant, Name, PageQuery, pageOf } from "../http/schemas.js";
import { visiblePage } from "../http/visible-page.js";

const lease = "MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x";
const fence = 1_798_553_400_000_000;

const LockPath = z.strictObject({ name: Name.meta({ example: "invoice-42" }) });
const LeaseId = z.string().min(1).max(256).meta({ description: "The `lease` that acquire gave" });
const Fence = z.int().meta({ description: "Greater than that of every earlier holder" });
const LeaseMs = z
  .int()
  .min(MIN_LEASE_MS)
  .max(MAX_LEASE_MS)
  .optional()
  .meta({ description: "How long the permit lasts unless it is extended, 10,000 by default" });

const Acquisition = z
  .strictObject({
    permits: z
      .int()
      .min(1)
      .max(MAX_PERMITS)
      .optional()
      .meta({ description: "How many may hold the lock at once, 1 by default" }),
    leaseMs: LeaseMs,
    waitMs: z
      .int()
      .min(0)
      .max(MINUTE_MS)
      .optional()
      .meta({ description: "How long to wait for a permit, 10,000 by default. 0 does not wait" }),
  })
  .meta({ id: "LockAcquisition", example: { leaseMs: 10_000, waitMs: 10_000 } });

const Lease = z
  .object({
    lease: LeaseId,
    fence: Fence,
    validForMs: z
      .int()
      .meta({ description: "Extend it or stop within this time, less the reply's way to you" }),
  })
  .meta({ id: "LockLease", example: { lease, fence, validForMs: 8_998 } });

const Claimant = z
  .object({
    fence: Fence,
    permits: z.int().meta({ description: "The `permits` that it asked under" }),
    owner: z
      .string()
      .meta({ description: "The host and process id that asked. Over HTTP, those of the service" }),
    requestedAt: Instant,
    expiresAt: Instant.meta({ description: "When it is dropped unless it renews" }),
  })
  .meta({ id: "LockClaimant" });

const Status = z
  .object({
    name: z.string(),
    holderCount: z.int(),
    waiterCount: z.int(),
    holders: z.array(Claimant).meta({ description: "The oldest first: up to 100, or 10 in a list" }),
    waiters: z.array(Claimant).meta({ description: "The next first: up to 100, or 10 in a list" }),
  })
  .meta({
    id: "LockStatus",
    example: {
      name: "invoice-42",
      holderCount: 1,
      waiterCount: 0,
      holders: [
        {
          fence,
          permits: 1,
          owner: "web-1:4242",
          requestedAt: "2026-12-29T14:10:00.000Z",
          expiresAt: "2026-12-29T14:10:10.000Z",
        },
      ],
      waiters: [],
    },
  });

export const lockRoutes: Route[] = [
  route({
    id: "acquireLock",
    method: "post",
    path: "/locks/{name}/acquire",
    summary: "Wait for a permit",
    description:
      "Callers are served in order of arrival, those of the library among them. 503 `WAIT_TIMEOUT` if no " +
      "permit came free within `waitMs`. A client that disconnects leaves the line.",
    params: LockPath,
    body: Acquisition,
    replies: { 201: Lease },
    errors: ["WAIT_TIMEOUT", "BUSY", "LEASE_LOST"],
    async handle({ kit, params, body, untilGone }) {
      const signal = untilGone();
      return kit.locks.remote.acquire(params.name, { ...body, signal }).catch((error) => {
        throw signal.aborted
          ? new CorralError("CLOSED", "the wait was ended early. Acquire the lock again.")
          : error;
      });
    },
  }),
  route({
    id: "extendLock",
    method: "post",
    path: "/locks/{name}/extend",
    summary: "Make a lease last at least leaseMs from now",
    params: LockPath,
    body: z
      .strictObject({ lease: LeaseId, leaseMs: LeaseMs })
      .meta({ id: "LockExtension", example: { lease, leaseMs: 10_000 } }),
    replies: { 200: Lease },
    errors: ["LEASE_LOST"],
    handle: ({ kit, params, body }) => kit.locks.remote.extend(params.name, body.lease, body.leaseMs),
  }),
  route({
    id: "releaseLock",
    method: "post",
    path: "/locks/{name}/release",
    summary: "Give a permit back",
    description: "Repeating it is safe: it never frees another holder's permit.",
    params: LockPath,
    body: z.strictObject({ lease: LeaseId }).meta({ id: "LockRelease", example: { lease } }),
    replies: {
      200: z
        .object({ released: z.boolean().meta({ description: "False if it had run out or been released" }) })
        .meta({ id: "LockReleased", example: { released: true } }),
    },
    handle: async ({ kit, params, body }) => ({
      released: await kit.locks.remote.release(params.name, body.lease),
    }),
  }),
  route({
    id: "getLock",
    method: "get",
    path: "/locks/{name}",
    summary: "Who holds a lock, and who waits",
    params: LockPath,
    replies: { 200: Status },
    handle: ({ kit, params }) => kit.lock(params.name).status(),
  }),
  route({
    id: "listLocks",
    method: "get",
    path: "/locks",
    summary: "The locks that are held, by name",
    filtered: true,
    query: PageQuery,
    replies: { 200: pageOf(Status) },
    handle: (call) => visiblePage(call, (page) => call.kit.locks.list(page)),
  }),
];
