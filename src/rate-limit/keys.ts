import { braced } from "../redis/keyspace.js";

/** The field of a limiter's hash that holds its stored definition. */
export const DEFINITION_FIELD = "definition";

/** The name under which the service limits its own callers. */
export const SERVICE_LIMITER = "corral:service";

/** A sorted set: the names of the stored limiters. */
export function namesKey(keyRoot: string): string {
  return `${keyRoot}limiter:names`;
}

/** A sorted set: each limiter defined in code, with its rules, by when it was last used. */
export function codeDefinitionsKey(keyRoot: string): string {
  return `${keyRoot}limiter:in-code`;
}

/** A hash: the stored definition, and a field for each subject that has limits of its own. */
export function limiterKey(keyRoot: string, name: string, isInCode: boolean): string {
  // No path can spell ".", so no REST caller can redefine or drain the service's own limiter.
  return `${keyRoot}limiter:${braced(isInCode && name === SERVICE_LIMITER ? "." : name)}`;
}

/** A subject's field in that hash, and the end of each of its counters' keys. */
export const subjectField = braced;

/**
 * A counter's key up to the subject. It names the window and not the limit, so a changed limit keeps
 * what was spent. The generation leaves a deleted limiter's counters behind, without a scan.
 */
export function counterStem(limiter: string, generation: string, kind: string, windowMs: number): string {
  return `${limiter}:${generation}:${kind}${windowMs}:`;
}

/** The same for a sorted set of the subject's open attempts, by when they began. */
export function attemptsStem(limiter: string, generation: string): string {
  return `${limiter}:${generation}:attempts:`;
}

/** The same for the key that shuts a subject out until it expires. It holds the reason. */
export function blockStem(limiter: string, generation: string): string {
  return `${limiter}:${generation}:block:`;
}
