import type { IncomingMessage } from "node:http";
import type { Request } from "express";
import { checkList, checkName } from "../../src/support/checks.js";
import { CorralError, isRedisOutage } from "../../src/support/errors.js";
import { ANONYMOUS, type Caller, type UserCaller } from "./callers.js";
import type { ConfiguredKeys } from "./keys/configured.js";
import type { StoredKeys } from "./keys/stored.js";
import type { Access } from "./route.js";
import type { SessionCookies } from "./session-cookies.js";

/** A user of the app's own login. */
export interface AuthenticatedUser {
  /** Whose orders and notifications the request may reach. */
  userId: string | number;
  /** More notification channels that the user may read, such as a team's. */
  channels?: readonly string[];
}

type Found = AuthenticatedUser | null | undefined;

/** Tells who made a request, by the app's own login. Null is nobody. */
export type Authenticate = (req: Request) => Found | Promise<Found>;

const BEARER = /^Bearer +(\S+)$/i;

/** Finds out who is calling: by API key, then by the app's own login, then by the session cookie. */
export class Identity {
  constructor(
    private readonly configuredKeys: ConfiguredKeys,
    private readonly storedKeys: StoredKeys,
    private readonly cookies: SessionCookies,
    private readonly authenticate: Authenticate | undefined,
  ) {}

  async of(req: IncomingMessage, access: Access): Promise<Caller> {
    const { authorization, cookie } = req.headers;
    const bearer = authorization && BEARER.exec(authorization)?.[1];
    try {
      const key = bearer && (this.configuredKeys.find(bearer) ?? (await this.storedKeys.find(bearer)));
      if (key) return key;
      // The routes for users alone act on Corral's own session. A bearer that is no key may be the app's token.
      const user = this.authenticate && access !== "user" && (await this.askApp(req));
      if (user) return user;
      if (bearer || cookie === undefined) return ANONYMOUS;
      return (await this.cookies.identify(req)) ?? ANONYMOUS;
    } catch (error) {
      // The catalog needs no session. Elsewhere an outage stays a 503: a 401 would log the user out.
      if (access === "public" && isRedisOutage(error)) return ANONYMOUS;
      throw error;
    }
  }

  private async askApp(req: IncomingMessage): Promise<UserCaller | undefined> {
    const user = await this.authenticate?.(req as Request);
    if (!user) return undefined;
    try {
      const userId = checkName("userId", Number.isFinite(user.userId) ? String(user.userId) : user.userId);
      const channels = checkList("channels", user.channels ?? []).map((name) => checkName("a channel", name));
      const currentChannels = async () => {
        const now = await this.askApp(req);
        return now?.userId === userId ? now.channels : null;
      };
      return { kind: "user", userId, channels, currentChannels };
    } catch (error) {
      // The app is at fault, and not its client.
      throw new CorralError("INVALID_SETTING", `in what authenticate gave, ${(error as CorralError).detail}`);
    }
  }
}
