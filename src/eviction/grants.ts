import type { Node } from "./topology.js";

/** The commands that the modules send, themselves or from a script. docs/production.md has them as an ACL rule. */
const NEEDED_COMMANDS = `
  eval evalsha time ping info publish subscribe unsubscribe
  del unlink exists scan persist pexpire pexpireat pexpiretime pttl
  get mget set incr incrby decr
  hdel hexists hget hgetall hincrby hkeys hlen hmget hset hstrlen
  llen lpos lpush lrange lrem rpop rpush
  sadd scard sismember smismember srem
  xadd xrange xrevrange xtrim
  zadd zcard zcount zrandmember zrange zrangebyscore zrank zrem
  zremrangebyrank zremrangebyscore zrevrange zrevrank zscan zscore`
  .trim()
  .split(/\s+/);

/** The rule has these too. Each serves one feature, so a user who lacks it can still run the rest. */
const FEATURE_COMMANDS: Record<string, string> = {
  hrandfield: "clearing the logs of jobs that an older version dropped",
  lset: "removing waiting jobs in bulk",
  xdel: "deleting a notification",
  zlexcount: "locks",
};

export const EVERY_COMMAND = [...NEEDED_COMMANDS, ...Object.keys(FEATURE_COMMANDS)];

interface MissingRules {
  keys: string[];
  channels: string[];
  commands: string[];
  features: { rule: string; feature: string }[];
}

/**
 * Gives the commands in ARGV[3…] that the user may not run on the key ARGV[1], or the channel ARGV[2].
 * It runs none of them. Some versions want a command's exact number of arguments, so each is tried.
 */
const FIND_FORBIDDEN = `#!lua flags=no-writes
  local forbidden = {}
  for i = 3, #ARGV do
    local command = ARGV[i]
    local name = (command == 'publish' or command:find('subscribe')) and ARGV[2] or ARGV[1]
    if command:find('^eval') then name = '0' end
    local args = {name, name, name, name, name}
    for count = #args, 0, -1 do
      local fits, isAllowed = pcall(redis.acl_check_cmd, command, unpack(args, 1, count))
      if fits then
        if not isAllowed then forbidden[#forbidden + 1] = command end
        break
      end
    end
  end
  return forbidden`;

const ON_CHANNELS = ["publish", "subscribe", "unsubscribe"];
/** One of each type. A user that may run none of them lacks the keys, and not just the commands. */
const ON_KEYS = ["get", "hget", "zscore", "del"];

/** The ACL rules that a node's user lacks. `key` and `channel` are samples of those under `prefix`. */
export async function missingRules(
  node: Node,
  prefix: string,
  { key, channel }: { key: string; channel: string },
): Promise<MissingRules> {
  // Without INFO everything works, and another finding names it.
  const asked = EVERY_COMMAND.filter((command) => command !== "info");
  const forbidden = await node.call<string[]>("EVAL", FIND_FORBIDDEN, 0, key, channel, ...asked);
  const lacksKeys = ON_KEYS.every((command) => forbidden.includes(command));
  const onChannels = forbidden.filter((command) => ON_CHANNELS.includes(command));
  const others = lacksKeys ? [] : forbidden.filter((command) => !ON_CHANNELS.includes(command));
  return {
    keys: lacksKeys ? [`~${prefix}:*`] : [],
    channels: onChannels.length > 0 ? [`&${prefix}:*`, ...onChannels.map((command) => `+${command}`)] : [],
    commands: others.filter((command) => !FEATURE_COMMANDS[command]).map((command) => `+${command}`),
    features: Object.entries(FEATURE_COMMANDS)
      .filter(([command]) => others.includes(command))
      .map(([command, feature]) => ({ rule: `+${command}`, feature })),
  };
}
