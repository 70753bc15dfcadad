import { hash } from "node:crypto";
import { braced, FORMAT_VERSIONS } from "../redis/keyspace.js";
import { startingWith } from "../redis/scan.js";

/** The public id of a session: a digest of the secret id in its cookie, so that it cannot be made into one. */
export function idOf(token: string): string {
  return hash("sha256", token, "base64url").slice(0, 22);
}

/** The key root for a connect-redis prefix. `corral:` gives that of a toolkit whose prefix is `corral`. */
export function rootOfStorePrefix(prefix: string): string {
  return `${prefix.replace(/:$/, "")}:v${FORMAT_VERSIONS.session}:`;
}

export class SessionKeys {
  readonly root: string;

  constructor(keyRoot: string) {
    this.root = `${keyRoot}session:`;
  }

  /** A hash. lua.ts lists its fields. */
  session(id: string): string {
    return this.root + braced(id);
  }

  /** A sorted set of one user's entries, in the order of signing in. */
  user(userId: string): string {
    return `${this.root}user:${braced(userId)}`;
  }

  /** Shows that an import has brought this session over, also after it has ended. */
  imported(id: string): string {
    return `${this.root}imported:${braced(id)}`;
  }

  get everySession(): string {
    return startingWith(`${this.root}{`);
  }
}
