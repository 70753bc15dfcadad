import type { Logger } from "pino";
import type { CorralError } from "../../src/support/errors.js";
import type { AnyCall } from "./route.js";
import type { Endpoint } from "./router.js";

/** What every line says of its request. The route is its pattern, since a URL can hold a session's id. */
export interface Served {
  requestId: string;
  route: string;
  status: number;
}

/** The lines that requests leave in the log. */
export class RequestLog {
  constructor(private readonly logger: Logger | undefined) {}

  served(entry: Served & { durationMs: number }): void {
    this.logger?.debug(entry, "request served");
  }

  failed(entry: Served, { status, code }: CorralError, thrown: unknown): void {
    if (status === 500) this.logger?.error({ ...entry, code, err: thrown }, "request failed");
    else this.logger?.[status === 503 ? "warn" : "info"]({ ...entry, code }, "request refused");
  }

  /** Also for a call that failed, which may have changed something all the same. */
  audit(entry: Served, { route }: Endpoint, call: AnyCall): void {
    const { caller, params, query } = call;
    const { audit = route.method === "delete" } = route;
    if (!audit || caller.kind !== "key") return;
    const key = { keyName: caller.name, keyId: caller.stored && caller.id };
    const details = audit === true ? { params, query } : audit(call);
    this.logger?.info({ ...entry, audit: true, ...key, details }, "administrative change");
  }
}
