import type { IncomingMessage, ServerResponse } from "node:http";
import { parse, type SerializeOptions, serialize } from "cookie";
import { sign, unsign } from "cookie-signature";
import { LRUCache } from "lru-cache";
import type { NewSession, Session, Toolkit } from "../../src/index.js";
import { idOf } from "../../src/sessions/keys.js";
import { cookieLifeMs } from "../../src/sessions/properties.js";
import { CorralError } from "../../src/support/errors.js";
import type { UserCaller } from "./callers.js";
import { headerOf, type Proxies } from "./request.js";

export const COOKIE_NAME = "corral.sid";
export const SAME_SITE_CHOICES = ["lax", "strict", "none"] as const;

/** About 3 MB when full. */
const REMEMBERED_COOKIES = 10_000;

/** A user who came with the session cookie. */
export type SignedIn = Required<UserCaller>;

export interface CookieOptions {
  /** Signs the session cookie. With several, the first signs and all are accepted. */
  sessionSecret: string | readonly string[];
  /** Where browsers send the session cookie. */
  cookie?: {
    /** Default `lax`. A page on another site needs `none`, which also makes the cookie `Secure`. */
    sameSite?: (typeof SAME_SITE_CHOICES)[number];
    /** Such as `example.com`, to share the cookie with its subdomains. By default only this host gets it. */
    domain?: string;
  };
  /** The fields of a session's `data` that its user may see at `/v1/session`. By default all. */
  sessionFields?: readonly string[];
}

/** The cookie `corral.sid`. It is signed as express-session signs its own, so an app can share it. */
export class SessionCookies {
  private readonly secrets: string[];
  private readonly attributes: SerializeOptions;
  private readonly visibleFields: readonly string[] | undefined;
  /** Saves the HMAC and the digest of a cookie that was seen before. Its session is still asked for each time. */
  private readonly sessionIds = new LRUCache<string, string>({ max: REMEMBERED_COOKIES });

  constructor(
    private readonly kit: Toolkit,
    private readonly proxies: Proxies,
    options: CookieOptions,
  ) {
    this.secrets = checkSecrets([options.sessionSecret].flat());
    this.attributes = attributesFor(options.cookie ?? {});
    this.visibleFields = options.sessionFields;
    if (this.visibleFields !== undefined && !Array.isArray(this.visibleFields))
      throw new CorralError("INVALID_SETTING", "sessionFields must be a list of field names.");
  }

  /** The user whose live session the request's cookie names. Renews the session's idle time. */
  async identify(req: IncomingMessage): Promise<SignedIn | undefined> {
    const sessionId = this.sessionIdIn(req);
    if (!sessionId) return undefined;
    const session = await this.kit.sessions.touch(sessionId);
    if (!session?.userId) return undefined;
    const { userId, channels = [] } = session;
    const currentChannels = async () => {
      const now = await this.kit.sessions.peek(sessionId);
      return now?.userId === userId ? (now.channels ?? []) : null;
    };
    return { kind: "user", userId, channels, currentChannels, sessionId };
  }

  /** Starts a session under a new id, whatever cookie came with the request, and sets its cookie. */
  async signIn(
    req: IncomingMessage,
    res: ServerResponse,
    input: NewSession,
  ): Promise<Session & { cookie: string }> {
    if (!this.proxies.isSecure(req) && /^\s*https\b/i.test(headerOf(req, "x-forwarded-proto") ?? "")) {
      throw new CorralError(
        "INSECURE_CONNECTION",
        "X-Forwarded-Proto says https, but the proxy is not trusted, so the cookie would not be Secure. " +
          "Set TRUST_PROXY (trustProxy in createApp).",
      );
    }
    const { token, ...session } = await this.kit.sessions.create(input);
    const value = `s:${sign(token, this.secrets[0] as string)}`;
    const { ttlMs, absoluteTtlMs } = this.kit.sessions.storage.settings;
    const lifeMs = cookieLifeMs({ ttlMs, absoluteTtlMs: input.absoluteTtlMs ?? absoluteTtlMs });
    // Browsers prefer Max-Age, which holds whatever the clocks say.
    this.setCookie(req, res, value, {
      maxAge: Math.ceil(lifeMs / 1_000),
      expires: new Date(Date.now() + lifeMs),
    });
    return { ...session, cookie: serialize(COOKIE_NAME, value) };
  }

  async signOut(req: IncomingMessage, res: ServerResponse, { sessionId }: SignedIn): Promise<void> {
    await this.kit.sessions.destroy(sessionId);
    this.setCookie(req, res, "", { expires: new Date(0) });
  }

  /** A session as its own user may see it. An app that shares the cookie may keep secrets in `req.session`. */
  ownView(session: Session): Session {
    const { visibleFields } = this;
    if (!visibleFields) return session;
    const visible = Object.entries(session.data).filter(([name]) => visibleFields.includes(name));
    return { ...session, data: Object.fromEntries(visible) };
  }

  private setCookie(req: IncomingMessage, res: ServerResponse, value: string, life: SerializeOptions): void {
    // Browsers drop a cookie with SameSite=None that is not Secure.
    const secure = this.attributes.sameSite === "none" || this.proxies.isSecure(req);
    res.appendHeader("Set-Cookie", serialize(COOKIE_NAME, value, { ...this.attributes, ...life, secure }));
  }

  private sessionIdIn(req: IncomingMessage): string | undefined {
    const value = parse(req.headers.cookie ?? "")[COOKIE_NAME];
    if (!value?.startsWith("s:")) return undefined;
    const known = this.sessionIds.get(value);
    if (known) return known;
    const token = this.secrets.map((secret) => unsign(value.slice(2), secret)).find(Boolean);
    if (!token) return undefined;
    const sessionId = idOf(token);
    this.sessionIds.set(value, sessionId);
    return sessionId;
  }
}

function checkSecrets(secrets: string[]): string[] {
  if (secrets.length > 0 && secrets.every((secret) => typeof secret === "string" && secret.trim()))
    return secrets;
  throw new CorralError(
    "INVALID_SETTING",
    "sessionSecret (SESSION_SECRET) must be one or more secrets, none of them empty. There is no default.",
  );
}

function attributesFor({
  sameSite = "lax",
  domain,
  ...others
}: NonNullable<CookieOptions["cookie"]>): SerializeOptions {
  const wrong = (message: string) => new CorralError("INVALID_SETTING", message);
  const [unknown] = Object.keys(others);
  if (unknown) throw wrong(`cookie.${unknown} is not an option. cookie takes sameSite and domain.`);
  if (!SAME_SITE_CHOICES.includes(sameSite))
    throw wrong(`COOKIE_SAME_SITE (cookie.sameSite) must be one of ${SAME_SITE_CHOICES.join(", ")}.`);
  try {
    serialize(COOKIE_NAME, "", { domain });
  } catch {
    throw wrong("COOKIE_DOMAIN (cookie.domain) must be a domain name alone, such as example.com.");
  }
  return { httpOnly: true, path: "/", sameSite, domain };
}
