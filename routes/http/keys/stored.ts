import { LRUCache } from "lru-cache";
import { type ApiKeyStore, idInKey, isKeyWithDigest } from "../../../src/api-keys/index.js";
import type { KeyCaller } from "../callers.js";
import { Scopes } from "./scopes.js";

/**
 * How long what Redis said of a key is relied on. Asking again, and not waiting for a message,
 * means that no lost message can keep a revoked key alive.
 */
const TRUSTED_MS = 500;

type Known = { digest: string; caller: KeyCaller } | undefined;

/** The keys that were made while the service ran, as this instance last saw them. */
export class StoredKeys {
  private readonly lookUps = new LRUCache<string, { askedAt: number; answer: Promise<Known> }>({
    max: 2_000,
  });

  constructor(private readonly store: ApiKeyStore) {}

  /** Rejects while Redis is away: a key that may have been revoked is not let in. */
  async find(presented: string): Promise<KeyCaller | undefined> {
    const id = idInKey(presented);
    const known = id === undefined ? undefined : await this.lookUp(id);
    return known && isKeyWithDigest(presented, known.digest) ? known.caller : undefined;
  }

  private lookUp(id: string): Promise<Known> {
    const recent = this.lookUps.get(id);
    if (recent && performance.now() - recent.askedAt < TRUSTED_MS) return recent.answer;
    const lookUp = { askedAt: performance.now(), answer: this.read(id) };
    this.lookUps.set(id, lookUp);
    lookUp.answer.catch(() => this.lookUps.delete(id));
    return lookUp.answer;
  }

  private async read(id: string): Promise<Known> {
    const stored = await this.store.read(id);
    if (!stored) return undefined;
    const { name, scopes, expiresAt, digest } = stored;
    const isLive = async () => (await this.lookUp(id)) !== undefined;
    return {
      digest,
      caller: { kind: "key", id, name, scopes: new Scopes(scopes), stored: { expiresAt, isLive } },
    };
  }
}
