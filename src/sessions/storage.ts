import { randomUUID } from "node:crypto";
import type { Connection } from "../redis/connection.js";
import { DAY_MS } from "../support/checks.js";
import { CorralError, type ErrorListener } from "../support/errors.js";
import { MAX_JSON_BYTES } from "../support/json.js";
import { HotPath } from "./hot-path.js";
import { SessionKeys } from "./keys.js";
import type { SessionHolder } from "./properties.js";
import { parseHolder, parseOwn, parseRecord, type SessionRecord } from "./record.js";
import { scanKeys } from "./scan.js";
import * as scripts from "./scripts.js";
import type { Settings } from "./settings.js";
import { UserIndex } from "./user-index.js";

export interface StoredSession extends Omit<SessionRecord, "own"> {
  id: string;
  userId: string | null;
  createdAt: number;
  /** Negative if it never expires. */
  expiresAt: number;
}

export interface Write {
  mode: scripts.WriteMode;
  /** By property: its value as JSON, or undefined to remove it. */
  changes: Map<string, string | undefined>;
  /** The new user, or null for none. Left out, the user stays. */
  userId?: string | null;
  /** 0 for none. Left out, the session keeps its own. */
  idleMs?: number;
  /** Used if the session is new. `absoluteMs` is 0 for none. */
  start?: { token: string; absoluteMs: number };
  /** For an import: the time that the session has left, and how long to remember that it came. */
  imported?: { remainingMs: number; rememberMs: number };
  /** To give a stored session its user: the property that names the user, as it was read. */
  userSource?: { name: string; json: string };
}

/** Sessions by id, under one key root. The library's calls and the express-session store both stand on it. */
export class SessionStorage {
  readonly keys: SessionKeys;
  readonly users: UserIndex;
  private readonly hotPath: HotPath;

  constructor(
    readonly redis: Connection,
    keyRoot: string,
    readonly settings: Settings,
    private readonly onError: ErrorListener,
  ) {
    this.keys = new SessionKeys(keyRoot);
    this.hotPath = new HotPath(redis);
    this.users = new UserIndex(redis, this.keys, onError);
  }

  read(id: string): Promise<SessionRecord | null> {
    return this.hotPath.read(this.keys.session(id)).then(parseRecord);
  }

  async readWithExpiry(id: string): Promise<StoredSession | null> {
    return toStored(id, await this.redis.runBatched(scripts.readWithExpiry, [this.keys.session(id)], []));
  }

  async exists(id: string): Promise<boolean> {
    return (await this.redis.runBatched(scripts.readToken, [this.keys.session(id)], [])) !== null;
  }

  /** Restarts the idle time, by default the session's own. Null if there is no such session. */
  async renew(id: string, idleMs?: number): Promise<SessionHolder | null> {
    const holder = await this.redis.runBatched(
      scripts.renew,
      [this.keys.session(id)],
      idleMs ? [idleMs] : [],
    );
    return parseHolder(holder);
  }

  async readHolder(id: string): Promise<SessionHolder | null> {
    return parseHolder(await this.redis.runBatched(scripts.readHolder, [this.keys.session(id)], []));
  }

  /** `renew`, for a caller that needs no reply and may have read the session's absolute deadline. */
  touch(id: string, idleMs: number, endsAt = 0): Promise<unknown> {
    // Near the deadline, Redis's clock must decide. The day allows for this machine's being wrong.
    const isFarFromEnd = Date.now() + idleMs + DAY_MS < endsAt;
    return isFarFromEnd ? this.hotPath.expire(this.keys.session(id), idleMs) : this.renew(id, idleMs);
  }

  /** Gives null, having written nothing, if the mode forbids the write or a logout overtook it. */
  async write(id: string, request: Write): Promise<StoredSession | null> {
    const { mode, userId, start } = request;
    const plan = this.plan(request);
    const keys = [this.keys.session(id), ...(mode === "import" ? [this.keys.imported(id)] : [])];
    if (userId) {
      const suffix = `:${id}:${randomUUID().slice(0, 8)}`;
      const joining = await this.redis.runBatched(scripts.beginJoin, keys, [
        mode,
        suffix,
        start?.absoluteMs ?? 0,
      ]);
      if (!joining) return null;
      await this.users.add(userId, ...joining);
      [plan.entry, plan.endsAt] = joining.map(String);
    }

    const reply = await this.redis.runBatched(scripts.write, keys, [mode, JSON.stringify(plan)]);
    if (reply === "too large") throw this.tooLarge();
    if (!reply) return null;
    const [state, formerUserId, formerEntry] = reply;
    if (userId !== undefined && formerUserId && formerEntry)
      await this.users.forget(JSON.parse(formerUserId), [formerEntry]);
    const { maxPerUser } = this.settings;
    // The session is written, so the call succeeds. The user's next sign-in applies the cap again.
    if (userId && maxPerUser) await this.users.keepNewest(userId, maxPerUser).catch(this.onError);
    return toStored(id, state);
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

  private plan({ changes, userId, idleMs, start, imported, userSource }: Write): scripts.WritePlan {
    const fields = [...changes].map(([name, json = ""]) => [JSON.stringify(name), json] as const);
    const length = fields.reduce((sum, [name, json]) => (json ? sum + name.length + json.length : sum), 0);
    // Redis counts exactly. This spares it what is far too large, with room for an imported one to shrink.
    if (length > Math.max(this.settings.maxBytes, MAX_JSON_BYTES)) throw this.tooLarge();
    return {
      changes: Object.fromEntries(fields),
      maxBytes: String(this.settings.maxBytes),
      idleMs: idleMs?.toString(),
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

function toStored(id: string, [lines, expiresAt]: scripts.State): StoredSession | null {
  const record = parseRecord(lines.split("\n"));
  return record && { id, json: record.json, endsAt: record.endsAt, ...parseOwn(record.own), expiresAt };
}

/** What a sign-in reports when "log out everywhere" overtook it: the session began, and is over. */
export function endedAtOnce(id: string, userId: string, properties: object): StoredSession {
  const now = Date.now();
  return { id, json: JSON.stringify(properties), userId, createdAt: now, endsAt: now, expiresAt: now };
}
