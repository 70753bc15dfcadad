import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Scopes } from "../routes/http/keys/scopes.js";
import type { OwnApiKey, Readiness } from "./api/types.js";
import { useLoad } from "./hooks/use-load.js";

/** What every screen may ask about the service and the key. */
export interface Service {
  /** Undefined until the service has answered, and while it does not. */
  readiness?: Readiness;
  isAway: boolean;
  /** Every store is up and takes writes. */
  isWell: boolean;
  ownKey?: OwnApiKey;
}

export const CurrentService = createContext<Service>({ isAway: false, isWell: false });

export function useService(): Service {
  const { data, error } = useLoad<Readiness>("readyz");
  const ownKey = useLoad<OwnApiKey>("v1/api-key", { isLive: false }).data;
  // A 503 from the service itself still tells which stores are away.
  const readiness = error
    ? "stores" in error.problem
      ? (error.problem as unknown as Readiness)
      : undefined
    : data;
  return { readiness, isAway: Boolean(error) && !readiness, isWell: readiness?.status === "ok", ownKey };
}

/** A permission, such as `queues:write`, and the resource that it is needed for. */
export type Need = [permission: string, name?: string];

/** Why the key may not do this, if it may not. The service checks too: this only says so sooner. */
export function useMissingScope([permission, name]: Need): string | undefined {
  const { ownKey } = useContext(CurrentService);
  if (!ownKey || new Scopes(ownKey.scopes).allows(permission, name)) return undefined;
  return `This API key lacks the scope ${permission}${name === undefined ? "" : ` for "${name}"`}.`;
}
