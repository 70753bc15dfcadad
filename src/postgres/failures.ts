import { CorralError, hasCode } from "../support/errors.js";

/** SQLSTATE classes: the login was refused, or there is no such database. */
const WRONG_URL = /^(28|3D)/;
/** Connection, read-only or timed-out transaction, deadlock, resources, lock, cancellation or shutdown. */
const PASSING = /^(08|25006|25P03|40|53|55P03|57)/;
const MISSING_GRANT = "42501";
/** PgBouncer gives this state to all its errors, so only their words tell a refusal from an outage. */
const PROTOCOL_VIOLATION = "08P01";
const POOLER_REFUSAL =
  /unsupported startup parameter|no such (database|user)|authentication failed|login rejected|SSL required|statement pooling/i;
/** Node's codes for a certificate that fails its check. */
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|INVALID_CA/;

/** An error of the driver. It is known by its fields, as a caller's pool may come from another copy of pg. */
type DriverError = Error & { code?: string; severity?: string };

export function unavailable(what: string, cause?: unknown): CorralError {
  return new CorralError(
    "DATABASE_UNAVAILABLE",
    `Postgres ${what}. Try again shortly, with the same idempotency key: a write may have landed.`,
    {},
    cause,
  );
}

/**
 * An outage becomes DATABASE_UNAVAILABLE, and a refusal that no wait will mend INVALID_SETTING.
 * An error in the statement itself stays as it is.
 */
export function explainFailure(failure: unknown): unknown {
  if (failure instanceof CorralError) return failure;
  const error = failure as DriverError;
  const refusal = error.severity ? refusalByServer(error) : refusalByDriver(error);
  if (refusal) return new CorralError("INVALID_SETTING", refusal, {}, error);
  if (!error.severity) return unavailable("is away", error);
  const isPassing = PASSING.test(error.code ?? "") && !error.message.startsWith("bind message");
  return isPassing ? unavailable("cannot serve right now", error) : error;
}

function refusalByServer({ code = "", message }: DriverError): string | undefined {
  if (WRONG_URL.test(code) || (code === PROTOCOL_VIOLATION && POOLER_REFUSAL.test(message))) {
    return `Postgres refused the database URL: ${message}. Correct the URL, or let the server accept it.`;
  }
  if (code !== MISSING_GRANT) return undefined;
  return `Postgres refused the role: ${message}. Grant it SELECT, INSERT, UPDATE and DELETE on the corral_ tables.`;
}

function refusalByDriver({ code = "", message = "" }: DriverError): string | undefined {
  if (BAD_CERTIFICATE.test(code)) {
    return (
      `Postgres's certificate is not trusted: ${message}. Add sslrootcert=<the file of its authority> to the ` +
      "database URL, or set sslmode=no-verify to encrypt without checking who answers."
    );
  }
  if (message.includes("client password must be")) {
    return "Postgres asks for a password, and the database URL has none.";
  }
  if (!message.includes("does not support SSL")) return undefined;
  return "the database URL asks for TLS, which Postgres does not offer. Turn ssl on in the server, or set sslmode=disable.";
}

/** The SQLSTATE behind an error, whether or not it has been explained. */
export function sqlState(error: unknown): string | undefined {
  return ((error instanceof CorralError ? error.cause : error) as DriverError | undefined)?.code;
}

export function isMissingGrant(error: unknown): boolean {
  return sqlState(error) === MISSING_GRANT;
}

/** At start an outage is waited out, but a refusal that no wait will mend stops the start. */
export function throwUnlessOutage(error: unknown): void {
  if (!hasCode(error, "DATABASE_UNAVAILABLE")) throw error;
}
