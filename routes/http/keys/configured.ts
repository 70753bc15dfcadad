import { hash } from "node:crypto";
import { CorralError } from "../../../src/support/errors.js";
import type { KeyCaller } from "../callers.js";
import { describeScopes, EVERYTHING, isKnownScope, Scopes } from "./scopes.js";

const digestOf = (key: string): string => hash("sha256", key, "base64url");

/** The keys of `API_KEYS`, which need no store and so work while Redis is away. */
export class ConfiguredKeys {
  /** By digest, so that the time a look-up takes tells nothing about any key. */
  private readonly byDigest = new Map<string, KeyCaller>();

  /** Each entry is `key` or `key:scope+scope`. One string may list several, with commas between. */
  constructor(entries: string | readonly string[], permissions: ReadonlySet<string>) {
    const list = typeof entries === "string" ? entries.split(",") : entries;
    list.forEach((entry, index) => {
      const [, key, scopeList] = /^([!-9;-~]+)(?::(.*))?$/.exec(entry.trim()) ?? [];
      const scopes = scopeList?.split("+");
      // The message never quotes the entry: a mistyped scope may be half of a secret.
      if (!key || scopes?.some((scope) => !isKnownScope(scope, permissions))) {
        throw new CorralError(
          "INVALID_SETTING",
          `entry ${index + 1} of API_KEYS (apiKeys) must be written key or key:scope+scope, in ASCII without spaces. ` +
            `The scopes are ${describeScopes(permissions)}.`,
        );
      }
      const id = digestOf(key);
      const name = `API_KEYS entry ${index + 1}`;
      if (!this.byDigest.has(id))
        this.byDigest.set(id, { kind: "key", id, name, scopes: new Scopes(scopes ?? [EVERYTHING]) });
    });
  }

  find(presented: string): KeyCaller | undefined {
    return this.byDigest.get(digestOf(presented));
  }
}
