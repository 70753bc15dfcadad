import { describeFault, type Finding, merge, type Verdict, verdictsOf } from "./findings.js";
import { evicts, formatBytes, hasRoom, stateAtRisk } from "./policies.js";
import {
  fullness,
  hidesInfo,
  holdsState,
  isAway,
  nameOf,
  type Reading,
  refusalOf,
  type Survey,
  type Unread,
} from "./survey.js";

const SECOND_SERVER = "Give the cache a server of its own, with CACHE_REDIS_URL or the cacheRedis option.";

/** The findings on policy and memory. They cost no call beyond the survey's, so every status has them. */
export function checkMemory(survey: Survey): Finding[] {
  const { role, readings, unread } = survey;
  const ofRole = [roles(survey), consistency(survey)].filter((verdict) => verdict !== undefined);
  const ofNodes = merge(survey, [
    ...unread.map((each) => ({ node: each.node, verdicts: [connection(each, survey)] })),
    ...readings.map((reading) => ({
      node: reading.node,
      verdicts: [policy, headroom, evictions].flatMap((check) => check(reading, survey) ?? []),
    })),
  ]);
  return [...ofNodes, ...ofRole.map((verdict) => ({ role, ...verdict }))];
}

function connection({ node, error }: Unread, survey: Survey): Verdict {
  const { warning, risk } = verdictsOf("connection");
  const server = `T${nameOf(survey).slice(1)}`;
  if (hidesInfo(error)) {
    return warning(
      `${server} hides INFO (${refusalOf(error)}). Corral works, but cannot check its memory or persistence.`,
      "Allow the user INFO (ACL rule +info), or check maxmemory-policy and appendonly in the provider's console.",
    );
  }
  const verdict = node.replica ? warning : risk;
  if (!isAway(error)) {
    const { message, remedy } = describeFault(error);
    return verdict(message, remedy);
  }
  const reason = error.cause instanceof Error ? ` (${refusalOf(error)})` : "";
  return verdict(
    `${server} does not answer${reason}, so its settings are unknown.`,
    `Check that ${node.address} is running and can be reached from here, and whether it needs rediss:// for TLS.`,
  );
}

function roles({ shared }: Survey): Verdict | undefined {
  if (!shared) return undefined;
  return verdictsOf("roles").warning(
    "One server holds both state and cache, so a cache flood either evicts state or has its writes refused.",
    SECOND_SERVER,
  );
}

function consistency({ role, readings }: Survey): Verdict | undefined {
  const settings = readings.map(({ policy, maxMemoryBytes }) => `${policy} ${maxMemoryBytes}`);
  if (new Set(settings).size < 2) return undefined;
  return verdictsOf("consistency").warning(
    "The nodes differ in policy or limit, so a failover or a reshard changes what is kept.",
    `Set both on every node with PUT /v1/eviction/${role}.`,
  );
}

function policy({ policy }: Reading, survey: Survey): Verdict {
  const { ok, warning, risk } = verdictsOf("policy");
  if (holdsState(survey)) {
    if (!evicts(policy)) return ok("noeviction: at the limit, writes are refused and nothing is lost.");
    return risk(
      `At the memory limit, ${policy} deletes ${stateAtRisk(policy)}.`,
      `Set maxmemory-policy noeviction.${survey.shared ? ` ${SECOND_SERVER}` : ""}`,
    );
  }
  if (evicts(policy)) return ok(`${policy}: at the limit, entries make room for new ones.`);
  return warning(
    "With noeviction, a full cache stores nothing new until its entries expire.",
    "Set maxmemory-policy allkeys-lru.",
  );
}

function headroom(reading: Reading, survey: Survey): Verdict {
  const { ok, warning, risk } = verdictsOf("headroom");
  const { policy, maxMemoryBytes, usedMemoryBytes } = reading;
  if (maxMemoryBytes === 0) {
    return warning(
      `There is no memory limit, so ${evicts(policy) ? `${policy} does nothing and ` : ""}` +
        "Redis can grow until the system kills it.",
      "Set maxmemory, well below the machine's memory.",
    );
  }
  const use = `${formatBytes(usedMemoryBytes)} of ${formatBytes(maxMemoryBytes)} is in use`;
  // A cache that evicts is meant to be full.
  if (hasRoom(usedMemoryBytes, maxMemoryBytes) || (evicts(policy) && !holdsState(survey)))
    return ok(`${use}.`);
  const remedy = holdsState(survey) ? "Raise maxmemory, or drain a queue." : "Raise maxmemory.";
  const outcome = evicts(policy) ? "state is evicted" : "writes are refused";
  if (fullness(reading) < 1) {
    const free = formatBytes(maxMemoryBytes - usedMemoryBytes);
    return warning(`${use}, which leaves only ${free}. At the limit, ${outcome}.`, remedy);
  }
  return (holdsState(survey) ? risk : warning)(`${use}, so ${outcome}.`, remedy);
}

function evictions({ evictedKeys }: Reading, survey: Survey): Verdict | undefined {
  if (evictedKeys === 0 || !holdsState(survey)) return undefined;
  return verdictsOf("evictions").warning(
    `Keys evicted since the server started: ${evictedKeys}. Some may have been sessions, jobs or scores.`,
    "Set maxmemory-policy noeviction. CONFIG RESETSTAT then clears the count.",
  );
}
