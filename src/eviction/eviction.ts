import type { Connection } from "../redis/connection.js";
import type { Role } from "../redis/failures.js";
import { checkChoice } from "../support/checks.js";
import { checkAccess } from "./access-checks.js";
import {
  applyChange,
  checkChange,
  type EvictionChange,
  type NodeChange,
  refuseRisks,
  warningsOf,
} from "./change.js";
import type { Finding } from "./findings.js";
import { checkMemory } from "./memory-checks.js";
import { type EvictionPolicy, policiesOf } from "./policies.js";
import { type MemorySample, sampleMemory } from "./sample.js";
import { checkServers } from "./server-checks.js";
import { fullness, isAway, mastersOf, type Reading, readNodes, type Survey, withSurveys } from "./survey.js";

/** Each is null where the server could not be read. */
interface Figures {
  /** Its `maxmemory-policy`. */
  policy: string | null;
  /** 0 means no limit. */
  maxMemoryBytes: number | null;
  /** What counts towards the limit. */
  usedMemoryBytes: number | null;
  /** Since the server started. */
  evictedKeys: number | null;
}

/** The settings and memory of one Redis process. */
export interface NodeStatus extends Figures {
  /** Its `host:port`, or its socket's path. */
  address: string;
  /** It serves no key now, and could after a failover. */
  replica: boolean;
}

/** A limit holds for each node, so the figures are the fullest master's. `evictedKeys` sums the masters. */
export interface EvictionStatus extends Figures {
  /** One server has both roles. */
  shared: boolean;
  /** The policies that every node has. Empty if none could be read. */
  policies: EvictionPolicy[];
  /** What is wrong with the policy or the limit, each with its remedy. */
  warnings: string[];
  /** Every master and replica. */
  nodes: NodeStatus[];
}

/** A role's status after a change, with what became of the change. */
export interface EvictionResult extends EvictionStatus {
  /** Every node took the change and saved it, so it outlives a restart. */
  persisted: boolean;
  /** Some node did not confirm the change. */
  partial: boolean;
  /** The outcome on each node. */
  changes: NodeChange[];
}

/** Reads, checks and changes the memory settings of each role's servers. */
export class Eviction {
  /** @internal */
  constructor(
    private readonly connections: Record<Role, Connection>,
    private readonly prefix: string,
  ) {}

  /** Asks the servers each time. A role that is away has null figures. Rejects only if both are away. */
  status(): Promise<Record<Role, EvictionStatus>> {
    return withSurveys(this.connections, ({ state, cache }) => {
      const [outage] = state.unread;
      const away = ({ readings, unread }: Survey) =>
        readings.length === 0 && unread.every(({ error }) => isAway(error));
      if (outage && away(state) && away(cache)) throw outage.error;
      return { state: statusOf(state), cache: statusOf(cache) };
    });
  }

  /** Changes every node of a role, and has each save the change. One that could lose data needs `force`. */
  async set(role: Role, change: EvictionChange): Promise<EvictionResult> {
    checkChoice("role", role, ["state", "cache"]);
    checkChange(change);
    return withSurveys(this.connections, async (surveys) => {
      const before = surveys[role];
      requireMaster(before);
      if (!change.force) refuseRisks(before, surveys.state, change);
      const changes = await applyChange(before, change);
      const { readings, unread } = await readNodes(before.readings.map(({ node }) => node));
      const status = statusOf({ ...before, readings, unread: [...unread, ...before.unread] });
      return {
        ...status,
        warnings: [...warningsOf(changes), ...status.warnings],
        persisted: changes.every(({ persisted }) => persisted),
        partial: changes.some(({ applied }) => !applied),
        changes,
      };
    });
  }

  /** Runs every check. A server that is away is a finding, and one in both roles is checked once, as state. */
  diagnose(): Promise<Finding[]> {
    return withSurveys(this.connections, async ({ state, cache }) => {
      const checked = (state.shared ? [state] : [state, cache]).map(async (survey) => [
        ...checkMemory(survey),
        ...(await checkAccess(survey, this.prefix, this.connections[survey.role].database)),
        ...(await checkServers(survey)),
      ]);
      return (await Promise.all(checked)).flat();
    });
  }

  /** Estimates the memory that each module's keys take. It costs thousands of commands. */
  async sampleMemory(role: Role): Promise<MemorySample> {
    checkChoice("role", role, ["state", "cache"]);
    return withSurveys(this.connections, (surveys) => {
      const [unread] = mastersOf(surveys[role].unread);
      if (unread) throw unread.error;
      return sampleMemory(surveys[role], this.prefix);
    });
  }
}

function requireMaster({ readings, unread }: Survey): void {
  if (mastersOf(readings).length === 0) throw unread[0]?.error;
}

function statusOf(survey: Survey): EvictionStatus {
  const masters = mastersOf(survey.readings).sort(
    (a, b) => fullness(b) - fullness(a) || b.usedMemoryBytes - a.usedMemoryBytes,
  );
  const versions = survey.readings.map(({ info }) => info.redis_version ?? "");
  return {
    ...figuresOf(masters[0]),
    evictedKeys: masters.length > 0 ? masters.reduce((sum, { evictedKeys }) => sum + evictedKeys, 0) : null,
    shared: survey.shared,
    policies: versions.length > 0 ? policiesOf(versions) : [],
    warnings: checkMemory(survey)
      .filter(({ level }) => level !== "ok")
      .map(({ message, remedy }) => `${message} ${remedy}`),
    nodes: [...survey.readings, ...survey.unread].map((each) => ({
      address: each.node.address,
      replica: each.node.replica,
      ...figuresOf("info" in each ? each : undefined),
    })),
  };
}

function figuresOf(reading: Reading | undefined): Figures {
  const { policy = null, maxMemoryBytes = null, usedMemoryBytes = null, evictedKeys = null } = reading ?? {};
  return { policy, maxMemoryBytes, usedMemoryBytes, evictedKeys };
}
