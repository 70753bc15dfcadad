import { lua } from "./script.js";

/**
 * `publish(channel, message)` for a script that has already written. Nothing rolls a script back, so a
 * PUBLISH that the ACL refuses must not become an error, which would say that nothing was stored.
 * Gives whether Redis took the message. `corral doctor` reports the missing grant.
 */
export const publish = lua(
  [],
  `
local function publish(channel, message)
  return type(redis.pcall('PUBLISH', channel, message)) == 'number'
end`,
);
