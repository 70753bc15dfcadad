import { RedisStore } from "connect-redis";
import type { SessionData } from "express-session";
import { type Codec, codecFor, type Encoded, jsonCodec } from "../sessions/codec.js";
import { idOf } from "../sessions/keys.js";
import { type Properties, userIdIn } from "../sessions/properties.js";
import { idleMsIn, type SessionRecord } from "../sessions/record.js";
import type { Sessions } from "../sessions/sessions.js";
import type { IdleLife, SessionStorage, StoredSession } from "../sessions/storage.js";
import { SECOND_MS } from "../support/checks.js";
import { CorralError, hasCode, invalidInput } from "../support/errors.js";
import { copyOfCookie, isCookieUnchanged, renewPastDate } from "./session-cookie.js";
import { idleLifeOf, lifeOf } from "./session-idle-life.js";
import { changesSince, encodedIn, type Snapshot, Snapshots } from "./session-snapshot.js";
import { openSessions, type SessionStoreOptions } from "./session-store-options.js";

export type { SessionStoreOptions };

// biome-ignore lint/suspicious/noExplicitAny: as connect-redis declares it
type Callback = (error?: unknown, result?: any) => unknown;

/** A store for express-session in which parallel requests keep each other's changes, and a logout stays. */
export class SessionStore extends RedisStore {
  /** The same sessions by public id and by user, as in `store.sessions.destroyAll(userId)`. */
  readonly sessions: Sessions;
  private readonly storage: SessionStorage;
  private readonly codec: Codec;
  private readonly closeConnection: () => Promise<void>;
  /** By secret id. A save takes several steps, so later calls on its session wait for it. These never reject. */
  private readonly saves = new Map<string, Promise<unknown>>();

  /** With `client` it opens a connection of its own. With `kit` it shares the toolkit's. */
  constructor(options: SessionStoreOptions) {
    const { sessions, close } = openSessions(options);
    const { redis, settings } = sessions.storage;
    const ttl = options.ttl || settings.ttlMs / SECOND_MS;
    super({ ...options, client: redis.client, ttl } as ConstructorParameters<typeof RedisStore>[0]);
    this.sessions = sessions;
    this.storage = sessions.storage;
    this.codec = codecFor(options.serializer);
    this.closeConnection = close;
    sessions.userFieldCheck.noteStore();
  }

  /** The session, or null once it has ended. Does not renew it. */
  override get(sid: string, callback?: Callback): Promise<SessionData | null> {
    return answer(
      this.inTurn(sid, (token) => this.read(token)),
      callback,
    );
  }

  /** Writes what changed in a session that was loaded, unless it has ended. Writes any other object whole. */
  override set(sid: string, session: SessionData, callback?: Callback): Promise<null> {
    return answer(this.save(sid, session), callback);
  }

  /** Restarts the idle time, and keeps a change of the cookie's settings. */
  override touch(sid: string, session: SessionData, callback?: Callback): Promise<null> {
    return answer(
      this.inTurn(sid, (token) => this.renew(token, session)),
      callback,
    );
  }

  /** Logs out. No request that is under way can bring the session back. */
  override destroy(sid: string, callback?: Callback): Promise<null> {
    return answer(
      this.inTurn(sid, (token) => this.end([token])),
      callback,
    );
  }

  /** Ends every session. It scans the whole server. */
  override clear(callback?: Callback): Promise<null> {
    const clear = async () => {
      for await (const sids of this.everyId()) await this.end(sids);
      return null;
    };
    return answer(clear(), callback);
  }

  /** How many sessions there are. It scans the whole server. */
  override length(callback?: Callback): Promise<number> {
    const count = this.ids().then((sids) => sids.length);
    return answer(count, callback);
  }

  /** The secret id of every session. It scans the whole server. */
  override ids(callback?: Callback): Promise<string[]> {
    const sids = this.collect(async (sid) => sid);
    return answer(sids, callback);
  }

  /** Every session, with its secret `id`. It scans the whole server. */
  override all(callback?: Callback): Promise<(SessionData & { id: string })[]> {
    const sessions = this.collect(async (id) => {
      const session = await this.read(id);
      return session && Object.assign(session, { id });
    });
    return answer(sessions, callback);
  }

  /** For express-session, which copies what `get` gave into an object of its own. The snapshot must follow. */
  override createSession(
    req: Parameters<RedisStore["createSession"]>[0],
    data: SessionData,
  ): ReturnType<RedisStore["createSession"]> {
    const snapshot = Snapshots.get(data) ?? {
      ...newSnapshot(req.sessionID),
      properties: this.codec.encode(propertiesOf(data)),
    };
    data.cookie ??= { originalMaxAge: null };
    const session = super.createSession(req, data);
    snapshot.cookie = copyOfCookie(session.cookie);
    Snapshots.set(session, snapshot);
    Snapshots.set(session.cookie, snapshot);
    return session;
  }

  /** @internal The whole session as the last save of this object left it, or null if it had ended. */
  lastSaved(session: object): StoredSession | null {
    return Snapshots.get(session)?.saved ?? null;
  }

  /** Closes the store's own connection. That also happens when the `client` it was given ends. */
  async close(): Promise<void> {
    await Promise.all(this.saves.values());
    await this.closeConnection();
  }

  /** Runs `work` after the saves of this session that are under way. Without an id there is no session. */
  private inTurn<Result>(sid: unknown, work: (sid: string) => Promise<Result>): Promise<Result | null> {
    if (sid === undefined || sid === null) return Promise.resolve(null);
    const token = String(sid);
    const saving = this.saves.size > 0 && this.saves.get(token);
    return saving ? saving.then(() => work(token)) : work(token);
  }

  private async read(sid: string): Promise<SessionData | null> {
    const id = idOf(sid);
    const record = await this.storage.read(id);
    if (!record) return null;
    const [decoded, properties] =
      this.codec === jsonCodec
        ? [jsonCodec.decode(record.json), record.json]
        : await this.deserialize(record);
    const session = decoded as unknown as SessionData;
    const snapshot: Snapshot = { sid, id, properties, cookie: undefined, idleMs: idleMsIn(record.own) };
    Snapshots.set(session, snapshot);
    if (typeof session.cookie === "object" && session.cookie !== null) {
      renewPastDate(session.cookie);
      snapshot.cookie = copyOfCookie(session.cookie);
      Snapshots.set(session.cookie, snapshot);
    }
    return session;
  }

  /** A default that the serializer adds counts as loaded. Saved as a change, it could undo another's value. */
  private async deserialize({ json }: SessionRecord): Promise<[Properties, Encoded]> {
    const session = await this.codec.decode(json);
    const stored = encodedIn(json);
    const hasDefaults = Object.keys(session).some((name) => !stored.has(name));
    return [session, hasDefaults ? new Map([...this.codec.encode(session), ...stored]) : stored];
  }

  private async save(sid: string, session: SessionData): Promise<null> {
    checkSaved(sid, session);
    const token = String(sid);
    const encoded = this.codec.encode(propertiesOf(session));
    const userId = userIdIn(propertiesOf(session), this.storage.settings);
    if (userId !== null) this.sessions.userFieldCheck.noteUser();
    const snapshot = snapshotOf(token, session);
    // A new `req.session` counts as loaded from here on. A plain object is written whole every time.
    if ("regenerate" in session) Snapshots.set(session, snapshot);
    const written = this.inTurn(token, () => this.write(snapshot, session, encoded, userId));
    const forget = () => this.saves.get(token) === settled && this.saves.delete(token);
    const settled: Promise<unknown> = written.then(forget, forget);
    this.saves.set(token, settled);
    await written;
    return null;
  }

  private async write(snapshot: Snapshot, session: SessionData, encoded: Encoded, userId: string | null) {
    const { sid, id, properties } = snapshot;
    const { absoluteTtlMs, userIdPath } = this.storage.settings;
    const life = idleLifeOf(session, snapshot, this.ttl);
    if (!life) return this.end([sid]);
    const cookie = copyOfCookie(session.cookie);
    const keptCookie = snapshot.cookie && isCookieUnchanged(session.cookie, snapshot.cookie);
    const before = properties ? encodedIn(properties) : undefined;
    const changes = before ? await changesSince(before, encoded, session, this.codec) : encoded;
    const absoluteMs = lifeOf(session)?.absoluteTtlMs ?? absoluteTtlMs;
    snapshot.saved = await this.storage.write(id, {
      mode: before ? "update" : "replace",
      changes,
      loadedCookie: keptCookie ? before?.get("cookie") : undefined,
      userId: !before || changes.has(userIdPath[0]) ? userId : undefined,
      ...(this.disableTTL ? { idleMs: 0 } : life),
      start: { token: sid, absoluteMs: this.disableTTL ? 0 : absoluteMs },
    });
    Object.assign(snapshot, { properties: encoded, cookie, idleMs: life.idleMs ?? snapshot.idleMs });
    return null;
  }

  private async renew(sid: string, session: SessionData): Promise<null> {
    if (this.disableTouch || this.disableTTL) return null;
    const snapshot = snapshotOf(sid, session);
    const life = idleLifeOf(session, snapshot, this.ttl);
    if (!life) return this.end([sid]);
    if (!snapshot.cookie || isCookieUnchanged(session.cookie, snapshot.cookie))
      await this.storage.renew(snapshot.id, life);
    else await this.saveCookie(snapshot, session, life);
    return null;
  }

  /** express-session only touches a session whose cookie alone has changed, and the next request would undo that. */
  private async saveCookie({ id }: Snapshot, { cookie }: SessionData, life: IdleLife): Promise<void> {
    try {
      await this.storage.write(id, { mode: "update", changes: this.codec.encode({ cookie }), ...life });
    } catch (error) {
      if (!hasCode(error, "REDIS_FULL", "TOO_LARGE")) throw error;
      await this.storage.renew(id, life);
    }
  }

  private async end(sids: string[]): Promise<null> {
    await Promise.all(sids.map((sid) => this.storage.destroy(idOf(sid))));
    return null;
  }

  private async *everyId(): AsyncGenerator<string[]> {
    await Promise.all(this.saves.values());
    yield* this.storage.tokens(this.scanCount);
  }

  private async collect<Item>(read: (sid: string) => Promise<Item | null>): Promise<Item[]> {
    const found = new Map<string, Item | null>();
    for await (const sids of this.everyId()) {
      await Promise.all(sids.map(async (sid) => found.set(sid, await read(sid))));
    }
    return [...found.values()].filter((item) => item !== null);
  }
}

function checkSaved(sid: unknown, session: SessionData): void {
  if (sid === undefined || sid === null) throw invalidInput("sid", "must be text");
  if (typeof session !== "object" || session === null) throw invalidInput("session", "must be an object");
  if ("encryptedSessionId" in session && "isModified" in session) {
    throw new CorralError(
      "INVALID_SETTING",
      "SessionStore does not work under @fastify/session, which saves a copy of what it loaded: parallel writes " +
        "would be lost and logouts undone. In Fastify, use kit.sessions.",
    );
  }
}

function newSnapshot(sid: string): Snapshot {
  return { sid, id: idOf(sid), properties: undefined, cookie: undefined, idleMs: undefined };
}

function snapshotOf(sid: string, session: SessionData): Snapshot {
  const known = Snapshots.get(session);
  return known?.sid === sid ? known : newSnapshot(sid);
}

function propertiesOf(session: SessionData): Properties {
  return session as unknown as Properties;
}

/** With a callback, the outcome goes there and the promise does not reject, as in connect-redis. */
function answer<Result>(work: Promise<Result>, callback: Callback | undefined): Promise<Result> {
  if (!callback) return work;
  return work.then(
    (result) => callback(null, result),
    (error) => callback(error, null),
  ) as Promise<Result>;
}
