import { randomBytes } from "node:crypto";
import type { ModuleContext } from "../redis/context.js";
import { checkName, warnOfUnknownOptions } from "../support/checks.js";
import { toJson } from "../support/json.js";
import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../support/page.js";
import { jsonCodec } from "./codec.js";
import { importFromConnectRedis, type SessionImportCounts, type SessionImportOptions } from "./import.js";
import { idOf } from "./keys.js";
import {
  checkUserId,
  cookieLifeMs,
  LIFE,
  type NewSession,
  propertiesFor,
  type Session,
  type SessionChanges,
  type SessionHolder,
  startingProperties,
  toSession,
  type UserId,
} from "./properties.js";
import { checkSettings, type SessionSettings } from "./settings.js";
import { endedAtOnce, SessionStorage, type StoredSession } from "./storage.js";
import { UserFieldCheck } from "./user-field-check.js";
import { ENTRY_FORM, idInEntry } from "./user-index.js";

export interface DestroyAllOptions {
  /** The session that stays, for "sign out my other devices": its `id`, or its secret such as `req.sessionID`. */
  except?: string;
}

const CHANGEABLE = ["data", "userData", "channels"] satisfies (keyof SessionChanges)[];
const CREATE_OPTIONS = ["userId", ...CHANGEABLE, "ttlMs", "absoluteTtlMs"];

/** Sessions as hashes with a TTL. Parallel changes keep each other's fields, and a logout stays. */
export class Sessions {
  /** @internal For `SessionStore`. */
  readonly storage: SessionStorage;
  /** @internal For `SessionStore`. */
  readonly userFieldCheck: UserFieldCheck;

  /** @internal */
  constructor(
    private readonly context: Pick<ModuleContext, "redis" | "keyRoot" | "onError">,
    settings: SessionSettings = {},
  ) {
    this.storage = new SessionStorage(
      context.redis,
      context.keyRoot,
      checkSettings(settings),
      context.onError,
    );
    this.userFieldCheck = new UserFieldCheck(settings.userIdField !== undefined);
  }

  /** Signs a user in, always under a new id. `token` is the secret for the user to hold: see `idOf`. */
  async create(session: NewSession): Promise<Session & { token: string }> {
    warnOfUnknownOptions("sessions.create", session, CREATE_OPTIONS);
    const properties = startingProperties(session, this.storage.settings);
    this.userFieldCheck.noteUser();
    const life = properties[LIFE];
    const cookie = { originalMaxAge: cookieLifeMs(life), httpOnly: true, path: "/", sameSite: "lax" };
    const token = randomBytes(24).toString("base64url");
    const changes = jsonCodec.encode({ ...properties, cookie });
    const stored = await this.storage.write(idOf(token), {
      mode: "replace",
      changes,
      userId: session.userId,
      idleMs: life.ttlMs,
      start: { token, absoluteMs: life.absoluteTtlMs },
    });
    return { ...this.view(stored ?? endedAtOnce(idOf(token), session.userId, properties)), token };
  }

  /** The id of the session that has this secret: a `token` from `create`, or express-session's `req.sessionID`. */
  idOf(token: string): string {
    return idOf(checkName("token", token));
  }

  /** The whole session, or null once it has ended. Does not renew it. */
  async get(id: string): Promise<Session | null> {
    const stored = await this.storage.readWithExpiry(checkName("id", id));
    return stored && this.view(stored);
  }

  /** Whether the session is live. Does not renew it. */
  async exists(id: string): Promise<boolean> {
    return (await this.peek(id)) !== null;
  }

  /** Restarts the idle time and tells whose session it is, in one round trip. Null once it has ended. */
  async touch(id: string): Promise<SessionHolder | null> {
    return this.storage.renewAndReadHolder(checkName("id", id));
  }

  /** Tells whose session it is and what it was granted, as `touch` does, without renewing it. */
  async peek(id: string): Promise<SessionHolder | null> {
    return this.storage.readHolder(checkName("id", id));
  }

  /** Changes the named fields alone, all or none, and restarts the idle time. Null once it has ended. */
  async update(id: string, changes: SessionChanges = {}): Promise<Session | null> {
    warnOfUnknownOptions("sessions.update", changes, CHANGEABLE);
    const texts = propertiesFor(changes, this.storage.settings).map(
      ([name, value]) =>
        [name, value === null ? undefined : toJson("a field of the session", value)] as const,
    );
    const stored = await this.storage.write(checkName("id", id), { mode: "update", changes: new Map(texts) });
    return stored && this.view(stored);
  }

  /** Logs out, also on a full server. Tells whether there was such a session. */
  async destroy(id: string): Promise<boolean> {
    return this.storage.destroy(checkName("id", id));
  }

  /** A user's live sessions, the latest sign-in first. */
  async list(user: UserId, options: PageOptions = {}): Promise<Page<Session>> {
    warnOfUnknownOptions("sessions.list", options, ["limit", "cursor"]);
    const userId = checkUserId(user);
    const limit = pageSize(options);
    const after = options.cursor === undefined ? undefined : decodeCursor(options.cursor, ENTRY_FORM);
    const entries: string[] = [];
    for await (const entry of this.storage.users.live(userId, after)) {
      if (entries.push(entry) > limit) break;
    }
    this.userFieldCheck.noteFound(entries.length);
    const { items, next } = toPage(entries, limit, (entry) => entry);
    const sessions = await Promise.all(items.map((entry) => this.get(idInEntry(entry))));
    return { items: sessions.filter((session): session is Session => session?.userId === userId), next };
  }

  /** Logs a user out everywhere, also on a full server. Tells how many sessions that ended. */
  async destroyAll(user: UserId, options: DestroyAllOptions = {}): Promise<number> {
    warnOfUnknownOptions("sessions.destroyAll", options, ["except"]);
    const except = options?.except;
    const keptIds = except === undefined ? [] : [checkName("except", except), idOf(except)];
    const ended = await this.storage.users.endAll(checkUserId(user), keptIds);
    this.userFieldCheck.noteFound(ended);
    return ended;
  }

  /** Copies the live sessions that stock connect-redis wrote on this server. It is safe to run again. */
  importFromConnectRedis(options: SessionImportOptions = {}): Promise<SessionImportCounts> {
    return importFromConnectRedis(this.context, this.storage.settings, options);
  }

  private view(stored: StoredSession): Session {
    return toSession(stored, this.storage.settings);
  }
}
