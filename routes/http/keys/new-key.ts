import { z } from "zod";
import type { ApiKey, ApiKeyStore } from "../../../src/api-keys/index.js";
import { CorralError, invalidInput } from "../../../src/support/errors.js";
import type { KeyCaller } from "../callers.js";
import { Name } from "../schemas.js";
import { describeScopes, EVERYTHING, isKnownScope, Scopes } from "./scopes.js";

const MAX_SCOPES = 100;

/** What `POST /v1/api-keys` and `corral keys create` take. */
export const NewKey = z
  .strictObject({
    name: Name.meta({ description: "Who or what uses the key. The audit log shows it" }),
    scopes: z.array(z.string().max(1_024)).min(1).max(MAX_SCOPES).meta({
      description:
        "Such as `orders:read`, `queues:work:mail` or `leaderboards:read:season-*`. `*` is everything",
    }),
    expiresAt: z.iso
      .datetime({ offset: true, error: "Give a date and a time, such as 2030-01-01T00:00:00Z" })
      .nullable()
      .optional()
      .meta({ description: "By default, when the key that makes it expires, or else never" }),
  })
  .meta({ id: "NewApiKey", example: { name: "mail worker", scopes: ["queues:work:mail"] } });

type Maker = Pick<KeyCaller, "name" | "scopes" | "stored">;

/** Makes a key that can do nothing that its maker cannot, and does not outlive the maker's expiry. */
export async function makeKey(
  store: ApiKeyStore,
  permissions: ReadonlySet<string>,
  maker: Maker,
  input: z.output<typeof NewKey>,
): Promise<ApiKey & { key: string }> {
  const unknown = input.scopes.findIndex(
    (scope) => scope !== EVERYTHING && !isKnownScope(scope, permissions),
  );
  if (unknown >= 0)
    throw invalidInput(`scopes.${unknown}`, `must be * or one of ${describeScopes(permissions)}`);
  const expiresAt = expiryOf(input.expiresAt, maker.stored?.expiresAt ?? null);
  const beyond = input.scopes.find((scope) => !maker.scopes.covers(scope));
  if (beyond !== undefined)
    throw new CorralError(
      "FORBIDDEN",
      `this API key cannot grant ${beyond}, which is more than it may do itself.`,
    );
  const granted = new Scopes(input.scopes);
  if (maker.scopes.isNarrow && !granted.isNarrow && granted.allows("metrics:read")) {
    throw new CorralError(
      "FORBIDDEN",
      "this API key sees the metrics of some resources only. With metrics:read, grant a scope that names one.",
    );
  }
  return store.create({
    name: input.name,
    scopes: [...new Set(input.scopes)],
    createdBy: maker.name,
    expiresAt,
  });
}

function expiryOf(asked: string | null | undefined, latest: string | null): string | null {
  if (asked === undefined) return latest;
  const at = asked === null ? Number.POSITIVE_INFINITY : Date.parse(asked);
  if (at <= Date.now()) throw invalidInput("expiresAt", "must be in the future");
  if (latest !== null && at > Date.parse(latest))
    throw new CorralError(
      "FORBIDDEN",
      `this API key expires at ${latest}, and cannot make one that lasts longer.`,
    );
  return asked === null ? null : new Date(at).toISOString();
}
