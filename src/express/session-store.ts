import { RedisStore } from "connect-redis";
import type { Request } from "express";
import type { SessionData } from "express-session";
import { type Codec, codecFor, type Encoded } from "../sessions/codec.js";
import { idOf } from "../sessions/keys.js";
import { LIFE, type Life, type Properties, userIdIn } from "../sessions/properties.js";
import type { Sessions } from "../sessions/sessions.js";
import type { SessionStorage, StoredSession } from "../sessions/storage.js";
import { SECOND_MS, YEAR_MS } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { changesSince, type Snapshot, Snapshots } from "./session-snapshot.js";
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
  private readonly ownsConnection: boolean;

  constructor(options: SessionStoreOptions) {
    const sessions = openSessions(options);
    const { redis, settings } = sessions.storage;
    const ttl = options.ttl || settings.ttlMs / SECOND_MS;
    super({ ...options, client: redis.client, ttl } as ConstructorParameters<typeof RedisStore>[0]);
    this.sessions = sessions;
    this.storage = sessions.storage;
    this.codec = codecFor(options.serializer);
    this.ownsConnection = !options.kit;
  }

  override get(sid: string, callback?: Callback): Promise<SessionData | null> {
    return answer(this.read(sid), callback);
  }

  /** Writes what changed in a session that was loaded, unless it has ended. Writes any other object whole. */
  override set(sid: string, session: SessionData, callback?: Callback): Promise<null> {
    return answer(this.save(sid, session), callback);
  }

  override touch(sid: string, session: SessionData, callback?: Callback): Promise<null> {
    return answer(this.renew(sid, session), callback);
  }

  override destroy(sid: string, callback?: Callback): Promise<null> {
    return answer(this.end([sid]), callback);
  }

  override clear(callback?: Callback): Promise<null> {
    const clear = async () => {
      for await (const sids of this.storage.tokens(this.scanCount)) await this.end(sids);
      return null;
    };
    return answer(clear(), callback);
  }

  override length(callback?: Callback): Promise<number> {
    const count = this.ids().then((sids) => sids.length);
    return answer(count, callback);
  }

  override ids(callback?: Callback): Promise<string[]> {
    const sids = this.collect(async (sid) => sid);
    return answer(sids, callback);
  }

  override all(callback?: Callback): Promise<(SessionData & { id: string })[]> {
    const sessions = this.collect(async (id) => {
      const session = await this.read(id);
      return session && Object.assign(session, { id });
    });
    return answer(sessions, callback);
  }

  /** express-session copies what `get` gave into an object of its own, and the snapshot must follow. */
  override createSession(req: Request, data: SessionData): ReturnType<RedisStore["createSession"]> {
    const snapshot = Snapshots.get(data) ?? {
      sid: req.sessionID,
      id: idOf(req.sessionID),
      properties: this.codec.encode(propertiesOf(data)),
    };
    data.cookie ??= { originalMaxAge: null };
    const session = super.createSession(req, data);
    Snapshots.set(session, snapshot);
    return session;
  }

  /** The whole session as the last save of this object left it, or null if it had ended. */
  lastSaved(session: object): StoredSession | null {
    return Snapshots.get(session)?.saved ?? null;
  }

  /** Closes the store's own connection. That also happens when the `client` it was given ends. */
  async close(): Promise<void> {
    if (this.ownsConnection) await this.storage.redis.close();
  }

  private async read(sid: string): Promise<SessionData | null> {
    const id = idOf(sid);
    const record = await this.storage.read(id);
    if (!record) return null;
    const { json, endsAt } = record;
    const session = (await this.codec.decode(json)) as unknown as SessionData;
    Snapshots.set(session, {
      sid,
      id,
      endsAt,
      cookieExpires: session.cookie?.expires,
      properties: json,
    });
    return session;
  }

  private async save(sid: string, session: SessionData): Promise<null> {
    const encoded = this.codec.encode(propertiesOf(session));
    const userId = userIdIn(propertiesOf(session), this.storage.settings);
    const snapshot = this.snapshotOf(sid, session);
    // A new `req.session` counts as loaded from here on. A plain object is written whole every time.
    if ("regenerate" in session) Snapshots.set(session, snapshot);
    const write = () => this.write(snapshot, session, encoded, userId);
    snapshot.saving = snapshot.saving ? snapshot.saving.then(write, write) : write();
    await snapshot.saving;
    return null;
  }

  private async write(snapshot: Snapshot, session: SessionData, encoded: Encoded, userId: string | null) {
    const { sid, id, properties } = snapshot;
    const { absoluteTtlMs, userIdPath } = this.storage.settings;
    const changes = properties ? await changesSince(properties, encoded, session, this.codec) : encoded;
    const idleMs = this.idleMs(session, snapshot);
    if (idleMs <= 0) {
      await this.end([sid]);
      return;
    }
    const absoluteMs = lifeOf(session)?.absoluteTtlMs ?? absoluteTtlMs;
    snapshot.saved = await this.storage.write(id, {
      mode: properties ? "update" : "replace",
      changes,
      userId: !properties || changes.has(userIdPath[0]) ? userId : undefined,
      idleMs: this.disableTTL ? 0 : idleMs,
      start: { token: sid, absoluteMs: this.disableTTL ? 0 : absoluteMs },
    });
    snapshot.properties = encoded;
  }

  private async renew(sid: string, session: SessionData): Promise<null> {
    if (this.disableTouch || this.disableTTL) return null;
    const snapshot = this.snapshotOf(sid, session);
    const idleMs = this.idleMs(session, snapshot);
    await (idleMs > 0 ? this.storage.touch(snapshot.id, idleMs, snapshot.endsAt) : this.end([sid]));
    return null;
  }

  private snapshotOf(sid: string, session: SessionData): Snapshot {
    const known = Snapshots.get(session);
    return known?.sid === sid ? known : { sid, id: idOf(sid), properties: undefined };
  }

  private async end(sids: string[]): Promise<null> {
    await Promise.all(sids.map((sid) => this.storage.destroy(idOf(sid))));
    return null;
  }

  private async collect<Item>(read: (sid: string) => Promise<Item | null>): Promise<Item[]> {
    const found = new Map<string, Item | null>();
    for await (const sids of this.storage.tokens(this.scanCount)) {
      await Promise.all(sids.map(async (sid) => found.set(sid, await read(sid))));
    }
    return [...found.values()].filter((item) => item !== null);
  }

  /** As connect-redis chooses it, but to the millisecond. */
  private idleMs(session: SessionData, snapshot: Snapshot): number {
    const ms = lifeOf(session)?.ttlMs ?? this.cookieIdleMs(session, snapshot);
    if (Number.isNaN(ms)) throw invalidInput("ttl", "must be a number of seconds, and cookie.expires a date");
    return Math.min(Math.ceil(ms), YEAR_MS);
  }

  private cookieIdleMs(session: SessionData, { cookieExpires }: Snapshot): number {
    if (typeof this.ttl === "function") return this.ttl(session) * SECOND_MS;
    const { expires, originalMaxAge } = session?.cookie ?? {};
    if (!expires) return this.ttl * SECOND_MS;
    // A touch does not rewrite the stored cookie, whose date may be long past in a session still in use.
    const isAsLoaded = expires === cookieExpires || +new Date(expires) === +new Date(cookieExpires ?? 0);
    return cookieExpires && isAsLoaded && originalMaxAge ? originalMaxAge : +new Date(expires) - Date.now();
  }
}

function propertiesOf(session: SessionData): Properties {
  return session as unknown as Properties;
}

function lifeOf(session: SessionData): Life | undefined {
  return propertiesOf(session)?.[LIFE] as Life | undefined;
}

/** With a callback, the outcome goes there and the promise does not reject, as in connect-redis. */
function answer<Result>(work: Promise<Result>, callback: Callback | undefined): Promise<Result> {
  if (!callback) return work;
  return work.then(
    (result) => callback(null, result),
    (error) => callback(error, null),
  ) as Promise<Result>;
}
