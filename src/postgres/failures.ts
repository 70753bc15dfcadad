import { CorralError } from "../support/errors.js";

/** SQLSTATE classes: the login was refused, or there is no such database. */
const WRONG_URL = /^(28|3D)/;
/** Connection, read-only or timed-out transaction, deadlock, resources, lock, cancellation or shutdown. */
const PASSING = /^(08|25006|25P03|40|53|55P03|57)/;
const MISSING_GRANT = "42501";
const QUERY_CANCELED = "57014";
/** PgBouncer gives this state to all its errors, so only their words tell a refusal from an outage. */
const PROTOCOL_VIOLATION = "08P01";
const POOLER_REFUSAL =
  /unsupported startup parameter|no such (database|user)|authentication failed|login rejected|SSL required|statement pooling/i;
/** Node's codes for a certificate that fails its check. */
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|INVALID_CA/;

/** An error of the driver. It is known by its fields, as a caller's pool may come from another copy of pg. */
type DriverError = Error & { code?: string; severity?: string; syscall?: string };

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
  const refused = error.severity ? refusalByServer(error) : refusalByDriver(error);
  if (refused) return refused;
  if (!error.severity) return unavailable("is away", error);
  const isPassing = PASSING.test(error.code ?? "") && !error.message.startsWith("bind message");
  return isPassing ? unavailable("cannot serve right now", error) : error;
}

function refusalByServer(error: DriverError): CorralError | undefined {
  const { code = "", message } = error;
  if (WRONG_URL.test(code) || (code === PROTOCOL_VIOLATION && POOLER_REFUSAL.test(message))) {
    const remedy = "Correct the URL, or let the server accept it.";
    return refusal(`Postgres refused the database URL: ${message}.`, remedy, error);
  }
  if (code !== MISSING_GRANT) return undefined;
  const remedy = "Grant it CONNECT, and SELECT, INSERT, UPDATE and DELETE on the corral_ tables.";
  return refusal(`Postgres refused the role: ${message}.`, remedy, error);
}

function refusalByDriver(error: DriverError): CorralError | undefined {
  const { code = "", message = "", syscall } = error;
  if (BAD_CERTIFICATE.test(code)) {
    const remedy =
      "Add sslrootcert=<the file of its authority> to the database URL and use the host name that the " +
      "certificate names, or set sslmode=no-verify to encrypt without checking who answers.";
    return refusal(`Postgres's certificate is not trusted: ${message}.`, remedy, error);
  }
  if (message.includes("client password must be")) {
    return refusal(
      "Postgres asks for a password, and the database URL has none.",
      "Add it to the URL.",
      error,
    );
  }
  if (message.includes("does not support SSL")) {
    const remedy = "Turn ssl on in the server, or set sslmode=disable.";
    return refusal("The database URL asks for TLS, which Postgres does not offer.", remedy, error);
  }
  if (code !== "ERR_INVALID_URL" && syscall !== "open" && !(error instanceof URIError)) return undefined;
  const remedy = "Percent-encode its password, and check the files that it names.";
  return refusal(`The database URL cannot be used: ${message}.`, remedy, error);
}

/** A fault that waiting cannot mend. `corral doctor` prints the remedy by itself. */
export function refusal(problem: string, remedy: string, cause?: unknown): CorralError {
  return new CorralError("INVALID_SETTING", `${problem} ${remedy}`, { remedy }, cause);
}

/** The SQLSTATE behind an error, whether or not it has been explained. */
export function sqlState(error: unknown): string | undefined {
  return ((error instanceof CorralError ? error.cause : error) as DriverError | undefined)?.code;
}

export function isMissingGrant(error: unknown): boolean {
  return sqlState(error) === MISSING_GRANT;
}

/** Postgres answers the COMMIT of a failed transaction with a rollback, and no error. */
export function rolledBack(): CorralError {
  return new CorralError(
    "INVALID_INPUT",
    "a statement of the transaction failed and its error was caught, so Postgres rolled everything back.",
  );
}

/** Whether the server ended the statement itself, as at its timeout, and so is there. */
export function wasCancelled(error: unknown): boolean {
  return sqlState(error) === QUERY_CANCELED;
}
