import { CorralError, type ErrorCode } from "../support/errors.js";

/** What a server is used for. The two need different eviction policies. */
export type Role = "state" | "cache";

const FROM_REPLICA = /^READONLY |with write flag on readonly replica/;
/** Before 7.0, Redis reads a script's `#!lua` line as Lua. */
const TOO_OLD = /^ERR Error compiling script.*:1: unexpected symbol near '#'/;
const NO_SCRIPTS = /^ERR unknown command .eval/i;
/** Nothing rolls a script back, so this one refusal cannot promise that nothing was written. */
const DENIED_IN_SCRIPT = /ACL failure in script|user executing the script can't/;
const BAD_CERTIFICATE = /certificate|\bcert's\b|alert unknown ca/i;

type Meaning = string | ((reply: string) => string);

const REFUSALS: [reply: RegExp, code: ErrorCode, meaning: Meaning][] = [
  [
    /^OOM /,
    "REDIS_FULL",
    "is at its memory limit, so nothing was written. Drain a queue or raise maxMemoryBytes",
  ],
  [
    FROM_REPLICA,
    "REDIS_READ_ONLY",
    "is a read-only replica, so nothing was written. Use the primary's address, or wait for the failover to end",
  ],
  [
    /^MISCONF /,
    "REDIS_READ_ONLY",
    "cannot save to its disk and refuses writes (MISCONF), so nothing was written. Check the disk's space and permissions",
  ],
  [
    /^NOREPLICAS /,
    "REDIS_READ_ONLY",
    "has fewer replicas than its min-replicas-to-write, so nothing was written. Bring a replica back",
  ],
  [
    /(^|Last error: )(NOAUTH|WRONGPASS) /,
    "REDIS_DENIED",
    "refused the login. Check the user and the password, and that the ACL has the user on",
  ],
  [
    DENIED_IN_SCRIPT,
    "REDIS_DENIED",
    (reply) =>
      `stopped a script part-way, as the user's ACL rules forbid ${forbiddenIn(reply)}. ` +
      "Its earlier writes stand. Run corral doctor for the rules to add",
  ],
  [
    /(^|Last error: )NOPERM /,
    "REDIS_DENIED",
    (reply) =>
      `refused the call, as the user's ACL rules forbid ${forbiddenIn(reply)}. Run corral doctor for the rules to add`,
  ],
  [/^DENIED /, "REDIS_DENIED", "is in protected mode, and takes only local connections. Give it a password"],
  [
    /^ERR (DB index is out of range|SELECT is not allowed)/,
    "REDIS_DENIED",
    "has no such database. Check the number in its URL",
  ],
  [
    /^ERR This instance has cluster support disabled/,
    "REDIS_DENIED",
    "is not a Cluster, so its URL must not have +cluster",
  ],
  [TOO_OLD, "REDIS_ERROR", "is too old to run Corral's scripts. Upgrade to Redis 7.0 or later, or to Valkey"],
  [NO_SCRIPTS, "REDIS_ERROR", "has scripts turned off, and Corral needs them. Enable EVAL and EVALSHA"],
  [/^MOVED /, "REDIS_ERROR", "is a Cluster, so its URL must start with redis+cluster://"],
  [
    /^(LOADING|BUSY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN) |^Too many Cluster redirections.*ReplyError|^Stream isn't writeable/,
    "REDIS_UNAVAILABLE",
    "cannot serve right now, so the command was not run. Try again shortly",
  ],
];

/** Never the key's or the channel's name, which may hold a session's id. */
function forbiddenIn(reply: string): string {
  const command = /to run the '([\w|-]+)' command/.exec(reply)?.[1];
  if (command) return `the command ${command.toUpperCase()}`;
  if (/channel/.test(reply)) return "one of Corral's channels";
  return /\bkeys?\b/.test(reply) ? "one of Corral's keys" : "one of Corral's commands";
}

/** Whether the server refused a write because it is a replica. Nothing of that command ran. */
export function isFromReplica({ message }: Error): boolean {
  return FROM_REPLICA.test(message);
}

/** Turns an ioredis error into one that says whether the command ran, and what to do. */
export function explainFailure(role: Role, error: unknown): CorralError {
  if (error instanceof CorralError) return error;
  const { name } = error as Error;
  // ioredis's own error holds the command's arguments, and Redis may echo them. They must not reach a log.
  const message = (error as Error).message.replace(/, with args beginning with.*/s, "");
  const cause = new Error(message);
  for (const [reply, code, meaning] of REFUSALS) {
    if (!reply.test(message)) continue;
    const detail = `the ${role} server ${typeof meaning === "string" ? meaning : meaning(message)}.`;
    return new CorralError(code, detail, reply === DENIED_IN_SCRIPT ? { mayHaveWritten: true } : {}, cause);
  }
  if (name !== "ReplyError") return noReply(role, cause);
  return new CorralError("REDIS_ERROR", `the ${role} server answered: ${message}`, {}, cause);
}

/** A failure in words for a report on the server, where no call of the reader's was made. */
export function describeServerFault({ detail }: CorralError): string {
  return `T${detail.slice(1)}`
    .replace(/, so (nothing was written|the command was not run)/, "")
    .replace(/, so a write may.*/, ".");
}

export function noReply(role: Role, cause?: Error): CorralError {
  return new CorralError(
    "REDIS_NO_REPLY",
    `the ${role} server did not answer, so a write may or may not have landed. ` +
      "Retry it with the same idempotency key.",
    {},
    cause,
  );
}

/** `reason` is why the last attempt to connect failed. One that waiting cannot mend is `REDIS_DENIED`. */
export function notConnected(role: Role, reason: Error | undefined): CorralError {
  const explained = reason && explainFailure(role, reason);
  if (explained?.code === "REDIS_DENIED") return explained;
  const tlsFault = reason && describeTlsFault(reason);
  if (tlsFault)
    return new CorralError("REDIS_DENIED", `the ${role} server ${tlsFault}.`, {}, explained?.cause);
  return new CorralError(
    "REDIS_UNAVAILABLE",
    `the ${role} server is away, so the command was not run. Corral reconnects by itself: try again shortly.`,
    {},
    explained?.cause,
  );
}

function describeTlsFault({ message, code = "" }: NodeJS.ErrnoException): string | undefined {
  if (/alert (certificate|bad certificate|unknown ca)/.test(message)) {
    return "wants a client certificate that it trusts. Give one with the options tls: { cert, key }";
  }
  if (/wrong version number|packet length too long/.test(message)) {
    return "does not speak TLS on this port. Use its TLS port, or redis:// in place of rediss://";
  }
  if (!BAD_CERTIFICATE.test(message)) return undefined;
  if (/does not match/.test(message)) {
    return "has a TLS certificate for another name. Connect by a name that it lists, or set tls.servername";
  }
  if (/expired|not yet valid/.test(message)) {
    return "has a TLS certificate that is out of date. Renew it, or check this machine's clock";
  }
  return (
    `has a TLS certificate that is not trusted${code && ` (${code})`}. ` +
    "Give its authority with tls.ca, or in the file that NODE_EXTRA_CA_CERTS names"
  );
}
