import { describeServerFault, type Role } from "../redis/failures.js";
import type { CorralError } from "../support/errors.js";
import type { Survey } from "./survey.js";
import type { Node } from "./topology.js";

/** One result of `diagnose()`. */
export interface Finding {
  /** Which server it is about. */
  role: Role;
  /** What was checked. `connection` covers the login, TLS, the ACL rules and whether writes are taken. */
  check:
    | "connection"
    | "roles"
    | "policy"
    | "headroom"
    | "evictions"
    | "consistency"
    | "version"
    | "config"
    | "aof"
    | "rdb"
    | "lazyfree-lazy-expire"
    | "latency";
  /** `risk` means that data could be lost, or that a master is away or refuses what Corral needs. */
  level: "ok" | "warning" | "risk";
  /** What was found, for a person. */
  message: string;
  /** What to do about it. Null when the level is `ok`. */
  remedy: string | null;
}

export type Verdict = Omit<Finding, "role">;

/** The three verdicts that a check can give. */
export function verdictsOf(check: Finding["check"]) {
  return {
    ok: (message: string): Verdict => ({ check, level: "ok", message, remedy: null }),
    warning: (message: string, remedy: string): Verdict => ({ check, level: "warning", message, remedy }),
    risk: (message: string, remedy: string): Verdict => ({ check, level: "risk", message, remedy }),
  };
}

/** A failure's first sentence says what is wrong, and the rest what to do. */
export function describeFault(error: CorralError): { message: string; remedy: string } {
  const [message = "", ...remedy] = describeServerFault(error).split(/(?<=\.) (?=[A-Z])/);
  return { message, remedy: remedy.join(" ") || "Read the server's log." };
}

/** Says each thing once, and names the nodes where it is not true of them all. */
export function merge(survey: Survey, byNode: { node: Node; verdicts: Verdict[] }[]): Finding[] {
  const groups = new Map<string, { verdict: Verdict; addresses: string[] }>();
  for (const { node, verdicts } of byNode) {
    for (const verdict of verdicts) {
      const group = groups.get(verdict.message) ?? { verdict, addresses: [] };
      group.addresses.push(node.replica ? `${node.address} (replica)` : node.address);
      groups.set(verdict.message, group);
    }
  }
  const nodeCount = survey.readings.length + survey.unread.length;
  return [...groups.values()].map(({ verdict, addresses }) => ({
    role: survey.role,
    ...verdict,
    message: addresses.length < nodeCount ? `${addresses.join(", ")}: ${verdict.message}` : verdict.message,
  }));
}
