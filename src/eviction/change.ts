import { checkChoice, checkFlag, checkInteger, checkOptionNames } from "../support/checks.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { EVICTION_POLICIES, type EvictionPolicy, evicts, formatBytes, stateAtRisk } from "./policies.js";
import { holdsState, isAway, mastersOf, nameOf, refusalOf, type Survey } from "./survey.js";
import type { Node } from "./topology.js";

/** What `eviction.set` changes. Give `policy`, `maxMemoryBytes` or both. */
export interface EvictionChange {
  /** Left as it is when absent. */
  policy?: EvictionPolicy;
  /** The limit of each node, or 0 for none. Left as it is when absent. */
  maxMemoryBytes?: number;
  /** Makes the change even if it could lose data. */
  force?: boolean;
}

/** What became of a change on one node. */
export interface NodeChange {
  /** The node's `host:port`, or its socket's path. */
  address: string;
  /** The node confirmed it. */
  applied: boolean;
  /** The node saved it to its configuration file. */
  persisted: boolean;
  /** Why one of the two is false. */
  reason: string | null;
}

export function checkChange(change: EvictionChange): void {
  checkOptionNames(change ?? {}, ["policy", "maxMemoryBytes", "force"]);
  const { policy, maxMemoryBytes, force = false } = change ?? {};
  if (policy === undefined && maxMemoryBytes === undefined) {
    throw invalidInput("policy", "or maxMemoryBytes must be given");
  }
  if (policy !== undefined) checkChoice("policy", policy, EVICTION_POLICIES);
  if (maxMemoryBytes !== undefined)
    checkInteger("maxMemoryBytes", maxMemoryBytes, 0, Number.MAX_SAFE_INTEGER);
  checkFlag("force", force);
}

/** Throws EVICTION_RISK, with every way in which the change could lose data. */
export function refuseRisks(survey: Survey, state: Survey, change: EvictionChange): void {
  const risks: string[] = [];
  const policies = survey.readings.map(({ policy }) => change.policy ?? policy);
  const evicting = policies.find(evicts);
  if (evicting && holdsState(survey)) {
    const holder = survey.role === "state" ? nameOf(survey) : "the server, which also holds the state,";
    risks.push(`With ${evicting}, ${holder} deletes ${stateAtRisk(evicting)} at its memory limit.`);
  } else if (evicting && mastersOf(state.unread).length > 0) {
    risks.push(
      `The state server cannot be read, so it may be this same server, where ${evicting} deletes ${stateAtRisk(evicting)}.`,
    );
  }
  const usedMemoryBytes = Math.max(...survey.readings.map((reading) => reading.usedMemoryBytes));
  if (change.maxMemoryBytes && change.maxMemoryBytes < usedMemoryBytes) {
    risks.push(
      `A limit of ${formatBytes(change.maxMemoryBytes)} is below the ${formatBytes(usedMemoryBytes)} in use, ` +
        `so ${evicting ? "keys would be evicted" : "writes would be refused"} at once.`,
    );
  }
  if (risks.length === 0) return;
  const detail = `nothing was changed. ${risks.join(" ")} Repeat it with force to accept that.`;
  throw new CorralError("EVICTION_RISK", detail, { risks, usedMemoryBytes });
}

/** Changes each node that could be read, and so was checked. Rejects if none took the change. */
export async function applyChange(survey: Survey, { policy, maxMemoryBytes }: EvictionChange) {
  // One CONFIG SET takes all of its settings or none.
  const settings = [
    ...(policy === undefined ? [] : ["maxmemory-policy", policy]),
    ...(maxMemoryBytes === undefined ? [] : ["maxmemory", String(maxMemoryBytes)]),
  ];
  const errors: CorralError[] = [];
  const tried = survey.readings.map(({ node }) =>
    node.call("CONFIG", "SET", ...settings).then(
      () => persist(node),
      (error: CorralError) => {
        errors.push(error);
        return missed(node, error);
      },
    ),
  );
  const changes = [
    ...(await Promise.all(tried)),
    ...survey.unread.map(({ node, error }) => missed(node, error)),
  ];
  if (changes.some(({ applied }) => applied)) return changes;
  throw (
    errors.find(isAway) ??
    new CorralError(
      "CONFIG_REFUSED",
      `${nameOf(survey)} was not changed: ${changes[0]?.reason}.`,
      { changes },
      errors[0]?.cause,
    )
  );
}

async function persist(node: Node): Promise<NodeChange> {
  const reason = await node.call("CONFIG", "REWRITE").then(() => null, reasonOf);
  return { address: node.address, applied: true, persisted: reason === null, reason };
}

function missed({ address }: Node, error: CorralError): NodeChange {
  return { address, applied: false, persisted: false, reason: reasonOf(error) };
}

function reasonOf(error: CorralError): string {
  if (isAway(error)) return "it did not answer";
  const refusal = refusalOf(error);
  if (error.code === "REDIS_DENIED") return `its ACL rules or password forbid it (${refusal})`;
  const policies = /must be one of the following: (.*)/.exec(refusal)?.[1];
  if (policies) return `its version has no such policy. It has ${policies}`;
  return /unknown (sub)?command|unsupported/i.test(refusal)
    ? `CONFIG is disabled or renamed, as on most hosted servers, so use the provider's console or redis.conf (${refusal})`
    : `it answered ${refusal}`;
}

/** What the caller must know of a change that did not fully take. */
export function warningsOf(changes: NodeChange[]): string[] {
  return changes
    .filter(({ persisted }) => !persisted)
    .map(({ address, applied, reason }) =>
      applied
        ? `The change is not saved on ${address}, so a restart undoes it: ${reason}.`
        : `The change is not confirmed on ${address}: ${reason}.`,
    );
}
