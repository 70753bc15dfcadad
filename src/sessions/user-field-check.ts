import { warnOnce } from "../support/warnings.js";

/**
 * Notices an express-session app that keeps its user's id somewhere else than in `userId` and has not said
 * where. "Log out everywhere" would find nothing there, and every device would stay signed in.
 * @internal
 */
export class UserFieldCheck {
  private hasStore = false;

  /** `isSettled` is true if the app has named the field. */
  constructor(private isSettled: boolean) {}

  noteStore(): void {
    this.hasStore = true;
  }

  /** A session with a user shows that the default field is the right one. */
  noteUser(): void {
    this.isSettled = true;
  }

  /** For a call that looked for a user's sessions. */
  noteFound(count: number): void {
    if (count > 0) this.noteUser();
    if (!this.hasStore || this.isSettled) return;
    warnOnce(
      "NO_USER_FIELD",
      "No session that this process has saved is tied to a user, so list and destroyAll may find none. " +
        'Set userIdField to where req.session holds the id: "passport.user" for Passport, or "userId", the default.',
    );
  }
}
