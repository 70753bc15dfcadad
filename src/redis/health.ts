import type { CorralError } from "../support/errors.js";
import type { Connection } from "./connection.js";
import { describeServerFault } from "./failures.js";

/**
 * What keeps a server from serving every call.
 * - `full` and `read-only`: it is up and serves reads, but refuses writes.
 * - `away`: it does not answer. Corral reconnects by itself.
 * - `misconfigured`: waiting will not mend it, as with a wrong password, a certificate or too old a server.
 */
export type ServerCondition = "ok" | "full" | "read-only" | "away" | "misconfigured";

/** How one role's server is now. On a Cluster, how its worst master is. */
export interface ServerHealth {
  /** `up` if it serves reads, as `health()` reports it. */
  status: "up" | "down";
  /** Whether it also takes writes, and if not, why. */
  condition: ServerCondition;
  /** What is wrong and what to do, for a person. Null when the condition is `ok`. */
  message: string | null;
}

/** Asks each master whether it would take a write. Never rejects. */
export async function healthOf(redis: Connection): Promise<ServerHealth> {
  const reports = await redis.everyMaster().then(
    (masters) => Promise.all(masters.map((node) => redis.tryWriting(node).then(healthy, unhealthy))),
    (error) => [unhealthy(error)],
  );
  return (
    reports.find(({ status }) => status === "down") ??
    reports.find(({ condition }) => condition !== "ok") ??
    healthy()
  );
}

function healthy(): ServerHealth {
  return { status: "up", condition: "ok", message: null };
}

function unhealthy(error: CorralError): ServerHealth {
  const { code } = error;
  const message = describeServerFault(error);
  if (code === "REDIS_FULL") return { status: "up", condition: "full", message };
  if (code === "REDIS_READ_ONLY") return { status: "up", condition: "read-only", message };
  const isLasting = code === "REDIS_DENIED" || code === "REDIS_ERROR";
  return { status: "down", condition: isLasting ? "misconfigured" : "away", message };
}
