import { promisify } from "node:util";
import { parse, serialize } from "cookie";
import { sign, unsign } from "cookie-signature";
import type { Request, RequestHandler, Response } from "express";
import expressSession from "express-session";
import { SessionStore } from "../../src/express/session-store.js";
import type { NewSession, Session, Toolkit } from "../../src/index.js";
import { idOf } from "../../src/sessions/keys.js";
import {
  cookieLifeMs,
  LIFE,
  propertiesFor,
  startingProperties,
  toSession,
} from "../../src/sessions/properties.js";
import type { Settings } from "../../src/sessions/settings.js";
import { endedAtOnce } from "../../src/sessions/storage.js";
import { CorralError } from "../../src/support/errors.js";

export const COOKIE_NAME = "corral.sid";
const ATTRIBUTES = { httpOnly: true, sameSite: "lax", path: "/" } as const;

export interface SignedIn {
  userId: string;
  /** The id that `kit.sessions` takes. It is not the cookie's value. */
  sessionId: string;
}

export interface CookieOptions {
  /** Signs the session cookie. With several, the first signs and all are accepted. */
  sessionSecret: string | readonly string[];
}

type RequestSession = Request["session"] & Record<string, unknown>;

/** The cookie `corral.sid`, and what is done through it. */
export class SessionCookies {
  private readonly secrets: string[];
  private readonly store: SessionStore;
  private readonly settings: Settings;
  private readonly middleware: RequestHandler;

  constructor(
    private readonly kit: Toolkit,
    { sessionSecret }: CookieOptions,
  ) {
    this.secrets = [sessionSecret].flat();
    if (
      this.secrets.length === 0 ||
      this.secrets.some((secret) => typeof secret !== "string" || !secret.trim())
    ) {
      throw new CorralError(
        "INVALID_SETTING",
        "sessionSecret (SESSION_SECRET) must be one or more secrets, none of them empty. There is no default.",
      );
    }
    this.store = new SessionStore({ kit });
    this.settings = kit.sessions.storage.settings;
    this.middleware = expressSession({
      name: COOKIE_NAME,
      secret: this.secrets,
      store: this.store,
      resave: false,
      saveUninitialized: false,
      cookie: { ...ATTRIBUTES, secure: "auto" },
    });
  }

  /** The user whose live session the request's cookie names. Renews the session's idle time. */
  async identify(req: Request): Promise<SignedIn | undefined> {
    const token = this.tokenIn(req);
    if (!token) return undefined;
    const sessionId = idOf(token);
    const userId = (await this.kit.sessions.touch(sessionId))?.userId;
    return userId ? { userId, sessionId } : undefined;
  }

  /** Starts a session under a new id, whatever cookie came with the request, and sets its cookie. */
  async signIn(req: Request, res: Response, input: NewSession): Promise<Session & { cookie: string }> {
    if (!req.secure && /^\s*https\b/i.test(req.get("x-forwarded-proto") ?? "")) {
      throw new CorralError(
        "INSECURE_CONNECTION",
        "X-Forwarded-Proto says https, but the proxy is not trusted, so the cookie would not be Secure. " +
          "Set TRUST_PROXY (trustProxy in createApp).",
      );
    }
    const properties = startingProperties(input, this.settings);
    const { session, release } = await this.open(req, res, undefined);
    Object.assign(session, properties);
    session.cookie.maxAge = cookieLifeMs(properties[LIFE]);
    const stored = await this.save(session).catch((error) => {
      release();
      throw error;
    });
    return {
      ...toSession(stored ?? endedAtOnce(idOf(session.id), input.userId, properties), this.settings),
      cookie: serialize(COOKIE_NAME, `s:${sign(session.id, this.secrets[0] as string)}`),
    };
  }

  /** Sets fields of `userData`, and removes those that are null. Gives null if the session has ended. */
  async change(req: Request, res: Response, userData: Session["userData"] = {}): Promise<Session | null> {
    const { session, release } = await this.open(req, res, req.headers.cookie);
    release();
    // express-session has made a new one in place of a session that ended a moment ago.
    if (session.id !== this.tokenIn(req)) return null;
    for (const [name, value] of propertiesFor({ userData }, this.settings))
      session[name] = value ?? undefined;
    const stored = await this.save(session);
    return stored && toSession(stored, this.settings);
  }

  async signOut(req: Request, res: Response): Promise<void> {
    const { session } = await this.open(req, res, req.headers.cookie);
    await promisify(session.destroy).call(session);
    res.append(
      "Set-Cookie",
      serialize(COOKIE_NAME, "", { ...ATTRIBUTES, secure: req.secure, expires: new Date(0) }),
    );
  }

  /**
   * Runs express-session on a stand-in for the request, so that the `req.session` of an app that mounts
   * this one is neither used nor replaced. After `release`, it saves nothing by itself and sets no cookie.
   */
  private async open(req: Request, res: Response, cookie: string | undefined) {
    const standIn = { url: "/", headers: { cookie }, secure: req.secure } as Request;
    await promisify(this.middleware)(standIn, res);
    return {
      session: standIn.session as RequestSession,
      release: () => Reflect.deleteProperty(standIn, "session"),
    };
  }

  /** Awaited, since express-session's own save comes after the headers, and answers 200 when it fails. */
  private async save(session: RequestSession) {
    await promisify(session.save).call(session);
    return this.store.lastSaved(session);
  }

  private tokenIn(req: Request): string | undefined {
    const value = parse(req.headers.cookie ?? "")[COOKIE_NAME];
    if (!value?.startsWith("s:")) return undefined;
    for (const secret of this.secrets) {
      const token = unsign(value.slice(2), secret);
      if (token) return token;
    }
    return undefined;
  }
}
