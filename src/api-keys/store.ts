import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import { checkName } from "../support/checks.js";
import { CorralError } from "../support/errors.js";
import { toJson } from "../support/json.js";
import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../support/page.js";
import * as scripts from "./scripts.js";

/** With the bound on a record, this bounds every script and list. */
const MAX_KEYS = 1_000;
const MAX_RECORD_BYTES = 8 * 1024;

const ID_FORM = /^[0-9a-f]{20}$/;
const KEY_FORM = /^corral_([0-9a-f]{20})_[\w-]{43}$/;

/** An API key that was made while the service ran, without its secret. */
export interface ApiKey {
  id: string;
  name: string;
  scopes: string[];
  /** The name of the key that made it. */
  createdBy: string;
  createdAt: string;
  expiresAt: string | null;
}

export interface StoredKey extends ApiKey {
  /** SHA-256 of the whole key. Its 256 random bits need no slow hash. */
  digest: string;
}

const digestOf = (key: string): string => hash("sha256", key, "base64url");

/** Undefined for text that is not in the form of a stored key. */
export function idInKey(key: string): string | undefined {
  return KEY_FORM.exec(key)?.[1];
}

export function isKeyWithDigest(key: string, digest: string): boolean {
  return timingSafeEqual(Buffer.from(digestOf(key)), Buffer.from(digest));
}

/** The service's API keys, on the state server. What a scope means is the service's business. */
export class ApiKeyStore {
  private readonly redis: Connection;
  private readonly keys: [records: string, expiries: string];

  constructor({ redis, keyRoot }: ModuleContext) {
    this.redis = redis;
    this.keys = [`${keyRoot}api-keys:{all}`, `${keyRoot}api-keys:{all}:expiries`];
  }

  /** `key` is the secret, which cannot be had again. */
  async create(fields: Omit<ApiKey, "id" | "createdAt">): Promise<ApiKey & { key: string }> {
    const createdAt = new Date();
    // The time leads, so that ids sort by age.
    const id = createdAt.getTime().toString(16).padStart(12, "0") + randomBytes(4).toString("hex");
    const key = `corral_${id}_${randomBytes(32).toString("base64url")}`;
    const made: ApiKey = { id, ...fields, createdAt: createdAt.toISOString() };
    const record = toJson("the key with its scopes", { ...made, digest: digestOf(key) }, MAX_RECORD_BYTES);
    const expiresAt = fields.expiresAt === null ? "+inf" : Date.parse(fields.expiresAt);
    if (!(await this.redis.run(scripts.create, this.keys, [id, record, expiresAt, MAX_KEYS])))
      throw new CorralError("OUT_OF_RANGE", `there are ${MAX_KEYS} API keys already. Revoke one first.`);
    return { ...made, key };
  }

  /** Null once the key is revoked or has expired. */
  async read(id: string): Promise<StoredKey | null> {
    const record = await this.redis.runBatched(scripts.read, this.keys, [checkName("id", id)], {
      cost: MAX_RECORD_BYTES,
      orderKey: this.keys[0],
    });
    return record ? JSON.parse(record) : null;
  }

  async get(id: string): Promise<ApiKey | null> {
    const stored = await this.read(id);
    return stored && withoutDigest(stored);
  }

  /** The keys that work, oldest first. */
  async list(options: PageOptions = {}): Promise<Page<ApiKey>> {
    const limit = pageSize(options);
    const after = options.cursor === undefined ? "" : decodeCursor(options.cursor, ID_FORM);
    const ids = (await this.redis.run(scripts.liveIds, this.keys, [])).filter((id) => id > after).sort();
    const { items, next } = toPage(ids, limit, String);
    const keys = await Promise.all(items.map((id) => this.get(id)));
    return { items: keys.filter((key) => key !== null), next };
  }

  /** Gives the key that was revoked, or null if there was none. */
  async revoke(id: string): Promise<ApiKey | null> {
    const record = await this.redis.run(scripts.revoke, this.keys, [checkName("id", id)]);
    return record ? withoutDigest(JSON.parse(record)) : null;
  }
}

function withoutDigest({ digest: _digest, ...key }: StoredKey): ApiKey {
  return key;
}
