/** The scope of a key that may do everything. */
export const EVERYTHING = "*";

const SCOPE = /^([a-z-]+:[a-z]+)(?::([^*]+\*?|\*))?$/;

/** A scope's permission, such as `queues:write`, and its pattern: a name, a prefix and `*`, or `*` alone. */
export function partsOf(scope: string): [permission: string, pattern: string] | undefined {
  const [, permission, pattern = "*"] = SCOPE.exec(scope) ?? [];
  return permission === undefined ? undefined : [permission, pattern];
}

/** These areas have no resources, so a scope with a name would grant nothing. */
const NAMED_IN_VAIN = /^(metrics|outbox):[a-z]+:(?!\*$)/;

/** Whether `scope` is one of `permissions`, with a name only where that means something. */
export function isKnownScope(scope: string, permissions: ReadonlySet<string>): boolean {
  return scope.isWellFormed() && permissions.has(partsOf(scope)?.[0] ?? "") && !NAMED_IN_VAIN.test(scope);
}

export function describeScopes(permissions: ReadonlySet<string>): string {
  return `${[...permissions].join(", ")}, which :name or :prefix* may follow except in metrics and outbox`;
}

export function matches(pattern: string, name: string): boolean {
  return pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}

/** What an API key may do. */
export class Scopes {
  /** Whether some scope names a resource. Such a key sees only its own resources in the metrics too. */
  readonly isNarrow: boolean;
  private readonly isUnlimited: boolean;
  private readonly patterns = new Map<string, string[]>();

  /** A scope that cannot be read grants nothing. */
  constructor(readonly list: readonly string[]) {
    this.isUnlimited = list.includes(EVERYTHING);
    this.isNarrow = !this.isUnlimited && list.some((scope) => partsOf(scope)?.[1] !== "*");
    for (const [permission, pattern] of list.map(partsOf).filter((parts) => parts !== undefined))
      this.patterns.set(permission, [...this.patternsFor(permission), pattern]);
  }

  patternsFor(permission: string): readonly string[] {
    return this.isUnlimited ? ["*"] : (this.patterns.get(permission) ?? []);
  }

  /** Without a name: whether it holds the permission on every resource. */
  allows(permission: string, name?: string): boolean {
    if (this.isUnlimited) return true;
    return this.patternsFor(permission).some((pattern) =>
      name === undefined ? pattern === "*" : matches(pattern, name),
    );
  }

  /** Whether these scopes allow all that `scope` does. */
  covers(scope: string): boolean {
    if (this.isUnlimited) return true;
    const parts = partsOf(scope);
    if (!parts) return false;
    const [permission, pattern] = parts;
    // Read as a name, `mail-*` is matched by just those patterns that are at least as wide.
    const holds = (action: string) => this.allows(permission.replace(/:work$/, `:${action}`), pattern);
    return holds("work") || (holds("read") && holds("write"));
  }
}
