import { CorralError, type ErrorListener } from "./errors.js";

/** Messages may quote a caller's text, so what is remembered of them has a bound. */
const MAX_REMEMBERED = 1_000;
const REPEAT_AFTER_MS = 60_000;

const warned = new Set<string>();

function warn(code: string, message: string): void {
  process.emitWarning(message, { type: "CorralWarning", code: `CORRAL_${code}` });
}

/** For a mistake that must not be an error, because programs that work today make it. */
export function warnOnce(code: string, message: string): void {
  if (warned.has(message) || warned.size >= MAX_REMEMBERED) return;
  warned.add(message);
  warn(code, message);
}

/** The listener for those who give none. It warns of each kind of error once a minute. */
export function warnOfErrors(): ErrorListener {
  const quietUntil = new Map<string, number>();
  return (error) => {
    const kind = error instanceof CorralError ? error.code : "other";
    if (performance.now() < (quietUntil.get(kind) ?? 0)) return;
    quietUntil.set(kind, performance.now() + REPEAT_AFTER_MS);
    warn("BACKGROUND_ERROR", `Background work failed. Pass onError to handle this yourself. ${error}`);
  };
}
