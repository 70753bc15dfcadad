import type { Scopes } from "./keys/scopes.js";

/** A backend, known by its API key. */
export interface KeyCaller {
  kind: "key";
  /** Names the key in idempotency records without revealing it. */
  id: string;
  /** Names the key in the audit log. */
  name: string;
  scopes: Scopes;
  /** Absent for a key of `API_KEYS`, which lasts as long as the process. */
  stored?: {
    expiresAt: string | null;
    /** False once it is revoked or has expired. */
    isLive(): Promise<boolean>;
  };
}

/** An end user, known by the session cookie or by the app's own `authenticate`. */
export interface UserCaller {
  kind: "user";
  userId: string;
  /** The notification channels that the user may read beside their own. */
  channels: readonly string[];
  /** Asks again, for an open stream, without renewing the session. Null once the user has signed out. */
  currentChannels(): Promise<readonly string[] | null>;
  /** The id that `kit.sessions` takes, not the cookie's value. Absent for a user of `authenticate`. */
  sessionId?: string;
}

export type Caller = KeyCaller | UserCaller | { kind: "anonymous" };

export const ANONYMOUS: Caller = { kind: "anonymous" };
