/** What Redis spends on an entry besides its value: its key, its hash and its tags' tokens. */
const ENTRY_OVERHEAD_BYTES = 750;

/** Bounds the bytes that this process keeps in the cache for one kind of request, of which anyone can invent more. */
export class CacheBudget {
  /** In the order in which they end. */
  private readonly entries = new Map<string, { bytes: number; endsAt: number }>();
  private usedBytes = 0;

  /** `lifeMs` is the longest that Redis keeps such an entry. */
  constructor(
    private readonly maxBytes: number,
    private readonly lifeMs: number,
  ) {}

  /** Whether a value of this size would fit. */
  hasRoom(valueBytes = 0): boolean {
    const now = performance.now();
    for (const [key, { endsAt }] of this.entries) {
      if (endsAt > now) break;
      this.forget(key);
    }
    return this.usedBytes + valueBytes + ENTRY_OVERHEAD_BYTES <= this.maxBytes;
  }

  /** Counts the entry, in place of its earlier value, if it fits. */
  admit(key: string, valueBytes: number): boolean {
    this.forget(key);
    if (!this.hasRoom(valueBytes)) return false;
    const bytes = valueBytes + ENTRY_OVERHEAD_BYTES;
    this.entries.set(key, { bytes, endsAt: performance.now() + this.lifeMs });
    this.usedBytes += bytes;
    return true;
  }

  private forget(key: string): void {
    this.usedBytes -= this.entries.get(key)?.bytes ?? 0;
    this.entries.delete(key);
  }
}
