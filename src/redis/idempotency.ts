// An idempotency record is a request's fingerprint joined to its first reply, written by the script that
// does the work, so that neither can exist without the other.
import { IDEMPOTENCY_TTL_MS } from "../support/idempotency.js";
import { lua } from "./script.js";

/** What a script replies when the key was used for another request. Answer it with `idempotencyMismatch()`. */
export const MISMATCH = "mismatch";

/**
 * `firstReply(record, fingerprint, replyLeads)` gives the reply in a record, or `MISMATCH`. The fingerprint
 * stands first in the record, unless `replyLeads`.
 */
export const firstReply = lua(
  [],
  `
local function firstReply(record, fingerprint, replyLeads)
  local length = #fingerprint
  if replyLeads then
    return record:sub(-length) == fingerprint and record:sub(1, -length - 1) or '${MISMATCH}'
  end
  return record:sub(1, length) == fingerprint and record:sub(length + 1) or '${MISMATCH}'
end`,
);

/** `keepReply(key, fingerprint, reply, replyLeads)` stores a record in a key of its own. */
export const keepReply = lua(
  [],
  `
local function keepReply(key, fingerprint, reply, replyLeads)
  redis.call('SET', key, replyLeads and reply .. fingerprint or fingerprint .. reply, 'PX', '${IDEMPOTENCY_TTL_MS}')
end`,
);
