import { PERMISSIONS } from "../../routes/groups.js";
import { validate } from "../../routes/http/input.js";
import { makeKey, NewKey } from "../../routes/http/keys/new-key.js";
import { EVERYTHING, Scopes } from "../../routes/http/keys/scopes.js";
import { type ApiKeyStore, idInKey } from "../../src/api-keys/index.js";
import { found } from "../../src/express/problems.js";
import { MAX_ITEMS } from "../../src/support/checks.js";
import { withCleanUp } from "../clean-up.js";
import type { Outcome } from "../output.js";
import type { Settings } from "../settings.js";
import { Stores } from "../stores.js";

/** Whoever can reach Redis can write any key there. */
const COMMAND_LINE = { name: "corral keys", scopes: new Scopes([EVERYTHING]) };

function withStore(settings: Settings, work: (store: ApiKeyStore) => Promise<Outcome>): Promise<Outcome> {
  return withCleanUp(async (cleanUp) =>
    work((await new Stores(settings, cleanUp, () => undefined).openKit()).apiKeys),
  );
}

/** Prints the secret alone, so that `KEY=$(corral keys create …)` works. */
export async function createKey(
  settings: Settings,
  name: string,
  { scope: scopes, expiresAt }: { scope: string[]; expiresAt?: string },
): Promise<Outcome> {
  const input = validate(NewKey, { name, scopes, expiresAt }, "key");
  return withStore(settings, async (store) => {
    const result = await makeKey(store, PERMISSIONS, COMMAND_LINE, input);
    return { result, text: result.key };
  });
}

export function listKeys(settings: Settings): Promise<Outcome> {
  return withStore(settings, async (store) => {
    const { items } = await store.list({ limit: MAX_ITEMS });
    const lines = items.map(
      ({ id, name, scopes, expiresAt }) =>
        `${id}   ${name}   ${scopes.join(" ")}${expiresAt ? `   until ${expiresAt}` : ""}`,
    );
    return {
      result: { items },
      text: lines.join("\n") || "No keys have been made. Those in API_KEYS are not listed.",
    };
  });
}

/** Takes the key itself too, which is what one has in hand after a leak. */
export function revokeKey(settings: Settings, idOrKey: string): Promise<Outcome> {
  return withStore(settings, async (store) => {
    const result = found(
      await store.revoke(idInKey(idOrKey) ?? idOrKey),
      "such API key. See corral keys list",
    );
    return { result, text: `Revoked ${result.id} (${result.name}).` };
  });
}
