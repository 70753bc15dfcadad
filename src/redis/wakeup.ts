import type { ModuleContext } from "./context.js";

/** Tells a sleeper when to look again: on a message, after a break in hearing them, or at a set time. */
export class Wakeup {
  /** How often it has woken. A look that found nothing is out of date if this changed meanwhile. */
  count = 0;
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;
  private readonly stopListening: () => void;

  constructor(
    { subscriber }: Pick<ModuleContext, "subscriber">,
    channel: string,
    private readonly onWake: (message?: string) => void,
  ) {
    const wake = () => this.wake();
    const listening = subscriber.listen(channel, { message: (text) => this.wake(text), resumed: wake });
    // What was published before the subscription stood went unheard.
    listening.confirmed.then(wake, wake);
    this.stopListening = listening.stop;
  }

  /** Replaces the time that was set before. */
  wakeIn(ms: number): void {
    clearTimeout(this.timer);
    if (!this.stopped) this.timer = setTimeout(() => this.wake(), Math.max(ms, 1));
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
    this.stopListening();
  }

  private wake(message?: string): void {
    if (this.stopped) return;
    this.count++;
    this.onWake(message);
  }
}
