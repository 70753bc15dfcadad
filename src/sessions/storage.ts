import { randomUUID } from "node:crypto";
import { STEP_COST } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import { scanKeys } from "../redis/scan.js";
import { CorralError, type ErrorListener } from "../support/errors.js";
import { MAX_JSON_BYTES } from "../support/json.js";
import { SessionKeys } from "./keys.js";
import type { SessionHolder } from "./properties.js";
import { ReadsAndRenewals } from "./reads-and-renewals.js";
import { parseHolder, parseOwn, parseRecord, type SessionRecord } from "./record.js";
import * as scripts from "./scripts.js";
import type { Settings } from "./settings.js";
import { UserIndex } from "./user-index.js";
import { beginJoin, type WriteMode, type WritePlan, write } from "./write-scripts.js";

export interface StoredSession extends Pick<SessionRecord, "json"> {
  id: string;
  userId: string | null;
  createdAt: number;
  /** Negative if it never expires. */
  expiresAt: number;
}

/** The idle life that a call asks for. Without `idleMs`, the session keeps its own. */
export interface IdleLife {
  /** 0 for none. */
  idleMs?: number;
  /** From a caller that did not change the life: `idleMs` holds only if the session's is still this one. */
  loadedIdleMs?: number;
}

export interface Write extends IdleLife {
  mode: WriteMode;
  /** By property: its value as JSON, or undefined to remove it. */
  changes: Map<string, string | undefined>;
  /** From a caller that did not change the cookie's settings: its cookie is written only over this one. */
  loadedCookie?: string;
  /** The new user, or null for none. Left out, the user stays. */
  userId?: string | null;
  /** Used if the session is new. `absoluteMs` is 0 for none. */
  start?: { token: string; absoluteMs: number };
  /** For an import: the time that the session has left, and how long to remember that it came. */
  imported?: { remainingMs: number; rememberMs: number };
  /** To give a stored session its user: the property that names the user, as it was read. */
  userSource?: { name: string; json: string };
}

/**
 * Sessions by id, under one key root. The library's calls and the express-session store both stand on it.
 * @internal
 */
export class SessionStorage {
  readonly keys: SessionKeys;
  readonly users: UserIndex;
  private readonly readsAndRenewals: ReadsAndRenewals;
  /** Sessions are seldom near their limit, and a batch of full ones still takes under 20 ms. */
  private readonly readCost: number;

  constructor(
    readonly redis: Connection,
    keyRoot: string,
    readonly settings: Settings,
    private readonly onError: ErrorListener,
  ) {
    this.keys = new SessionKeys(keyRoot);
    this.readCost = settings.maxBytes / 4;
    this.readsAndRenewals = new ReadsAndRenewals(redis, this.readCost);
    this.users = new UserIndex(redis, this.keys, onError);
  }

  read(id: string): Promise<SessionRecord | null> {
    return this.readsAndRenewals.read(this.keys.session(id));
  }

  async readWithExpiry(id: string): Promise<StoredSession | null> {
    const keys = [this.keys.session(id)];
    const state = await this.redis.runBatched(scripts.readWithExpiry, keys, [], { cost: this.readCost });
    return this.toStored(id, state);
  }

  async readHolder(id: string): Promise<SessionHolder | null> {
    return parseHolder(await this.redis.runBatched(scripts.readHolder, [this.keys.session(id)], []));
  }

  async renewAndReadHolder(id: string): Promise<SessionHolder | null> {
    return parseHolder(await this.redis.runBatched(scripts.renewAndReadHolder, [this.keys.session(id)], []));
  }

  /** Restarts the idle time. */
  renew(id: string, { idleMs, loadedIdleMs }: IdleLife): Promise<unknown> {
    const key = this.keys.session(id);
    if (idleMs === undefined) return this.readsAndRenewals.renew(key);
    const lives: [number] | [number, number] = loadedIdleMs === undefined ? [idleMs] : [idleMs, loadedIdleMs];
    return this.redis.runBatched(scripts.renewFor, [key], lives);
  }

  /** Gives null if the mode forbids the write or a logout overtook it. */
  async write(id: string, request: Write): Promise<StoredSession | null> {
    const { mode, userId, start, changes } = request;
    const plan = this.plan(request);
    const keys = [this.keys.session(id), ...(mode === "import" ? [this.keys.imported(id)] : [])];
    if (userId) {
      const suffix = `:${id}:${randomUUID().slice(0, 8)}`;
      const joining = await this.redis.runBatched(beginJoin, keys, [mode, suffix, start?.absoluteMs ?? 0]);
      if (!joining) return null;
      await this.users.add(userId, ...joining);
      [plan.entry, plan.endsAt] = joining.map(String);
    }

    const cost = this.readCost + 2 * STEP_COST * changes.size;
    const reply = await this.redis.runBatched(write, keys, [mode, JSON.stringify(plan)], { cost });
    if (!Array.isArray(reply)) {
      if (userId) await this.users.forget(userId, [plan.entry as string]);
      if (reply === "too large") throw this.tooLarge();
      return null;
    }
    const [state, formerUserId, formerEntry] = reply;
    if (userId !== undefined && formerUserId && formerEntry)
      await this.users.forget(JSON.parse(formerUserId), [formerEntry]);
    const { maxPerUser } = this.settings;
    // The session is written, so the call succeeds. The user's next sign-in applies the cap again.
    if (userId && maxPerUser) await this.users.keepNewest(userId, maxPerUser).catch(this.onError);
    return this.toStored(id, state).catch(writtenButUnread);
  }

  async destroy(id: string): Promise<boolean> {
    const ended = await this.redis.runBatched(scripts.destroy, [this.keys.session(id)], []);
    if (!ended) return false;
    const [userId, entry] = ended;
    if (userId) await this.users.forget(JSON.parse(userId), [entry]);
    return true;
  }

  /** The secret id of every live session, in steps. It scans the whole server. */
  async *tokens(scanCount: number): AsyncGenerator<string[]> {
    for await (const keys of scanKeys(this.redis, this.keys.everySession, "hash", scanCount)) {
      const tokens = await Promise.all(
        keys.map((key) => this.redis.runBatched(scripts.readToken, [key], [])),
      );
      yield tokens.flatMap((token) => JSON.parse(token ?? "null") ?? []);
    }
  }

  private async toStored(id: string, [lines, expiresAt]: scripts.State): Promise<StoredSession | null> {
    const record =
      lines === null
        ? await this.readsAndRenewals.readWide(this.keys.session(id))
        : parseRecord(lines.split("\n"));
    return record && { id, json: record.json, ...parseOwn(record.own), expiresAt };
  }

  private plan(request: Write): WritePlan {
    const { changes, userId, idleMs, loadedIdleMs, loadedCookie, start, imported, userSource } = request;
    const fields = [...changes].map(([name, json = ""]) => [JSON.stringify(name), json] as const);
    const length = fields.reduce((sum, [name, json]) => (json ? sum + name.length + json.length : sum), 0);
    // Redis counts exactly. This spares it what is far too large, with room for an imported one to shrink.
    if (length > MAX_JSON_BYTES) throw this.tooLarge();
    return {
      changes: Object.fromEntries(fields),
      maxBytes: String(this.settings.maxBytes),
      idleMs: idleMs?.toString(),
      loadedIdleMs: loadedIdleMs?.toString(),
      loadedCookie,
      token: JSON.stringify(start?.token),
      absoluteMs: start?.absoluteMs.toString(),
      userId: userId === null ? "" : JSON.stringify(userId),
      remainingMs: imported?.remainingMs.toString(),
      rememberMs: imported?.rememberMs.toString(),
      userSource: userSource && [JSON.stringify(userSource.name), userSource.json],
    };
  }

  private tooLarge(): CorralError {
    return new CorralError(
      "TOO_LARGE",
      `the session would be over its limit of ${this.settings.maxBytes} bytes, so nothing was written. ` +
        "Remove a field, or keep large data elsewhere.",
    );
  }
}

/** The read's own error might say that nothing was written. */
function writtenButUnread(cause: unknown): never {
  throw new CorralError("REDIS_NO_REPLY", "the session was written, but could not be read back.", {}, cause);
}

/** What a sign-in reports when "log out everywhere" overtook it: the session began, and is over. */
export function endedAtOnce(id: string, userId: string, properties: object): StoredSession {
  const now = Date.now();
  return { id, json: JSON.stringify(properties), userId, createdAt: now, expiresAt: now };
}
