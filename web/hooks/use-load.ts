import { useCallback, useEffect, useState } from "preact/hooks";
import { type ApiError, type CallOptions, call, toApiError } from "../api/client.js";

/** How often a view that shows changing things reads them again. */
export const LIVE_MS = 2_000;
/** Until a read fails, what is on screen passes for current. */
const TIMEOUT_MS = 10_000;
const MAX_SKIPPED_READS = 4;

export interface Load<Data> {
  /** The latest reply. It stays while a later read fails for a passing reason. */
  data?: Data;
  /** When that reply came. */
  readAt?: number;
  error?: ApiError;
  reload(): void;
}

export interface LoadOptions<Data> {
  /** False for what need not be read again once it has come. */
  isLive?: boolean;
  /** While true, a few reads in a row are left out. */
  isHeld?(): boolean;
  onData?(data: Data): void;
  /** In place of one GET. */
  get?(options: CallOptions): Promise<Data>;
}

/** Reads `target`, and again and again while the tab is visible. */
export function useLoad<Data>(target: string, options: LoadOptions<Data> = {}): Load<Data> {
  const { isLive = true, isHeld, onData, get = (options) => call<Data>("GET", target, options) } = options;
  const [state, setState] = useState<Omit<Load<Data>, "reload"> & { target: string }>();
  const [round, setRound] = useState(0);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let timer: number | undefined;
    const later = (skipped = 0) => {
      const shouldSkip = () => document.hidden || (skipped < MAX_SKIPPED_READS && isHeld?.());
      timer = setTimeout(() => (shouldSkip() ? later(skipped + 1) : read()), LIVE_MS);
    };
    async function read() {
      try {
        const data = await get({ signal, timeoutMs: TIMEOUT_MS });
        if (signal.aborted) return;
        onData?.(data);
        setState({ target, data, readAt: Date.now() });
        if (isLive) later();
      } catch (thrown) {
        if (signal.aborted) return;
        const error = toApiError(thrown);
        setState((old) => ({ ...(error.isPassing && old?.target === target && old), target, error }));
        if (error.isPassing) later();
      }
    }
    void read();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [target, isLive, round]);

  const reload = useCallback(() => setRound((round) => round + 1), []);
  return state?.target === target ? { ...state, reload } : { reload };
}
