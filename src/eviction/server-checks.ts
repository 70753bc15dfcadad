import type { CorralError } from "../support/errors.js";
import { type Finding, merge, type Verdict, verdictsOf } from "./findings.js";
import { holdsState, isAway, type Reading, refusalOf, type Survey } from "./survey.js";
import type { Node } from "./topology.js";

const PINGS = 5;
/** A request makes several round trips, one after another. */
const SLOW_MS = 10;
const DISK_REMEDY = "Check the disk's free space and permissions, and read the server's log.";
const COMES_BACK = "so a restart can bring invalidated entries back.";

type Info = Reading["info"];
/** Empty where CONFIG is not allowed. */
type Config = Record<string, string | undefined>;

/** The findings on version, persistence and latency. */
export async function checkServers(survey: Survey): Promise<Finding[]> {
  const checked = survey.readings.map(async ({ node, info }) => {
    const { config, refusal } = await readConfig(node);
    const ofRole = holdsState(survey)
      ? [stateAof(info, config), stateRdb(info, config), lazyExpiry(config)]
      : [cacheAof(info), cacheRdb(config)];
    const verdicts = [version(info), refusal, ...ofRole, await latency(node)];
    return { node, verdicts: verdicts.filter((verdict) => verdict !== undefined) };
  });
  return merge(survey, await Promise.all(checked));
}

async function readConfig(node: Node): Promise<{ config: Config; refusal?: Verdict }> {
  try {
    // One name a call: a server before 7.0 takes no more, and must still be told that it is too old.
    const names = ["save", "appendfsync", "lazyfree-lazy-expire"];
    const pairs = await Promise.all(names.map((name) => node.call<string[]>("CONFIG", "GET", name)));
    return { config: Object.fromEntries(pairs) };
  } catch (thrown) {
    const error = thrown as CorralError;
    const refusal = verdictsOf("config").warning(
      `CONFIG ${isAway(error) ? "got no answer" : `is not allowed (${refusalOf(error)})`}, ` +
        "so snapshots, fsync and lazy expiry were not checked.",
      "Check save, appendfsync and lazyfree-lazy-expire in the provider's console or redis.conf.",
    );
    return { config: {}, refusal };
  }
}

function version({ redis_version: redis = "0", valkey_version: valkey }: Info): Verdict {
  const { ok, risk } = verdictsOf("version");
  if (valkey) return ok(`Valkey ${valkey}.`);
  if (Number.parseInt(redis, 10) >= 7) return ok(`Redis ${redis}.`);
  return risk(`Redis ${redis} cannot run Corral's scripts.`, "Upgrade to Redis 7.0 or later, or to Valkey.");
}

function stateAof(info: Info, { appendfsync }: Config): Verdict {
  const { ok, warning, risk } = verdictsOf("aof");
  if (info.aof_enabled !== "1") {
    return risk(
      "There is no append-only file, so a crash loses every write since the last snapshot, if there is one.",
      "Run CONFIG SET appendonly yes, then put it in redis.conf. A restart with only the file changed can lose the data.",
    );
  }
  if (info.aof_last_write_status === "err")
    return risk("The append-only file cannot be written.", DISK_REMEDY);
  if (info.aof_last_bgrewrite_status === "err") {
    return warning("The last rewrite of the append-only file failed, so it keeps growing.", DISK_REMEDY);
  }
  if (appendfsync === "no") {
    return warning(
      "With appendfsync no, a power cut loses whatever the system has not flushed.",
      "Set appendfsync everysec.",
    );
  }
  return ok(`The append-only file is on${appendfsync ? `, with appendfsync ${appendfsync}` : ""}.`);
}

function stateRdb(info: Info, { save }: Config): Verdict | undefined {
  const { ok, warning, risk } = verdictsOf("rdb");
  if (info.rdb_last_bgsave_status === "err") {
    return risk("The last snapshot failed, and Redis may refuse writes until one succeeds.", DISK_REMEDY);
  }
  if (save === undefined) return undefined;
  if (save !== "") return ok(`Snapshots are on (save ${save}).`);
  if (info.aof_enabled === "1") return ok("Snapshots are off. The append-only file keeps the data.");
  return warning(
    "Snapshots are off too, so even a clean restart loses everything.",
    "Turn the append-only file on, or at least set save 60 1.",
  );
}

function lazyExpiry({ "lazyfree-lazy-expire": lazy }: Config): Verdict | undefined {
  const { ok, warning } = verdictsOf("lazyfree-lazy-expire");
  if (lazy === undefined) return undefined;
  if (lazy === "yes") return ok("Expired keys are freed in the background.");
  return warning(
    "When a large leaderboard period expires, every client waits while it is freed.",
    "Set lazyfree-lazy-expire yes.",
  );
}

function cacheAof(info: Info): Verdict {
  const { ok, warning } = verdictsOf("aof");
  if (info.aof_enabled !== "1") return ok("There is no append-only file, as suits a cache.");
  return warning(`The cache has an append-only file, ${COMES_BACK}`, "Set appendonly no.");
}

function cacheRdb({ save }: Config): Verdict | undefined {
  const { ok, warning } = verdictsOf("rdb");
  if (save === undefined) return undefined;
  if (save === "") return ok("Snapshots are off, as suits a cache.");
  return warning(`The cache takes snapshots, ${COMES_BACK}`, 'Set save "", and delete its dump.rdb.');
}

/** The fastest trip, since the others also time whatever else this process is doing. */
async function latency(node: Node): Promise<Verdict> {
  const { ok, warning } = verdictsOf("latency");
  const remedy = "Run Corral near the server, and look for slow commands with SLOWLOG GET.";
  let fastestMs = Number.POSITIVE_INFINITY;
  for (let ping = 0; ping < PINGS; ping++) {
    const start = performance.now();
    // A refusal, such as MISCONF, is a round trip too.
    if (await node.call("PING").then(() => false, isAway)) return warning("A PING got no answer.", remedy);
    fastestMs = Math.min(fastestMs, performance.now() - start);
  }
  const message = `The fastest of ${PINGS} round trips took ${fastestMs.toFixed(2)} ms.`;
  return fastestMs < SLOW_MS ? ok(message) : warning(message, remedy);
}
