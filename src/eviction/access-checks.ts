import { EMPTY_WRITE } from "../redis/connection.js";
import { keyspaceOf } from "../redis/keyspace.js";
import type { CorralError } from "../support/errors.js";
import { describeFault, type Finding, merge, type Verdict, verdictsOf } from "./findings.js";
import { missingRules } from "./grants.js";
import { hidesInfo, holdsState, isAway, type Survey } from "./survey.js";
import type { Node } from "./topology.js";

const { warning, risk } = verdictsOf("connection");

/** The findings on what a node that answers would refuse: writes, scripts, or what its ACL rules leave out. */
export async function checkAccess(survey: Survey, prefix: string, database: number): Promise<Finding[]> {
  const hidden = survey.unread.filter(({ error }) => hidesInfo(error));
  const checked = [...survey.readings, ...hidden].map(async (each) => {
    const { node } = each;
    // The version check has said it already.
    if ("info" in each && Number.parseInt(each.info.redis_version ?? "", 10) < 7)
      return { node, verdicts: [] };
    const verdicts = await Promise.all([writes(node), grants(node, survey, prefix, database)]);
    return { node, verdicts: verdicts.flat() };
  });
  return merge(survey, await Promise.all(checked));
}

async function writes(node: Node): Promise<Verdict[]> {
  if (node.replica) return [];
  const error = await node.call("EVAL", EMPTY_WRITE, 0).then(
    () => undefined,
    (thrown: CorralError) => thrown,
  );
  // The headroom check covers a full server.
  if (!error || isAway(error) || error.code === "REDIS_FULL") return [];
  const { message, remedy } = describeFault(error);
  return [risk(message, error.code === "REDIS_DENIED" ? "Add the ACL rules +eval +evalsha." : remedy)];
}

async function grants(node: Node, survey: Survey, prefix: string, database: number): Promise<Verdict[]> {
  const module = holdsState(survey) ? "queue" : "cache";
  const { keyRoot, channelRoot } = keyspaceOf(module, prefix, database);
  const samples = { key: `${keyRoot}${module}:{sample}`, channel: `${channelRoot}${module}:{sample}` };
  // A server that cannot run this script has failed the check of writes.
  const missing = await missingRules(node, prefix, samples).catch(() => undefined);
  if (!missing) return [];
  const needs: [rules: string[], level: typeof risk, message: string][] = [
    [missing.keys, risk, "The user may not touch Corral's keys, so every call is refused."],
    [
      holdsState(survey) ? missing.channels : [],
      risk,
      "The user may not use Corral's channels, so nobody can subscribe, and workers learn of jobs late.",
    ],
    [
      missing.commands,
      holdsState(survey) ? risk : warning,
      `The user may not run ${missing.commands.join(", ").replaceAll("+", "").toUpperCase()}, ` +
        "so a call that needs one stops part-way.",
    ],
    [
      holdsState(survey) ? missing.features.map(({ rule }) => rule) : [],
      warning,
      `The user lacks a command for: ${missing.features.map(({ feature }) => feature).join("; ")}. The rest works.`,
    ],
  ];
  return needs
    .filter(([rules]) => rules.length > 0)
    .map(([rules, level, message]) => level(message, `Add the ACL rules ${rules.join(" ")}.`));
}
