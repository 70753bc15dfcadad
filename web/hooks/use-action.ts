import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, toApiError } from "../api/client.js";
import { announce } from "../components/toast.js";
import { CurrentService } from "../service.js";
import { LIVE_MS } from "./use-load.js";

/** A quick reply comes between two presses of a key that were meant as one. */
const SETTLE_MS = 400;

export interface Action {
  isBusy: boolean;
  /** That of an outage goes when the outage has. */
  error?: ApiError;
  /** Does nothing while an earlier run is under way, or has only just succeeded. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  // State alone would let two events of one frame through.
  const isRunning = useRef(false);
  const { isWell } = useContext(CurrentService);

  useEffect(() => {
    if (!isWell || !state.error?.isOutage) return;
    // Health may not have noticed the outage yet, so it must stay good for two more readings.
    const timer = setTimeout(() => {
      setState({ isBusy: false });
      announce("The service is back. Your last action was not repeated.");
    }, 2 * LIVE_MS);
    return () => clearTimeout(timer);
  }, [isWell, state.error]);

  async function run(work: () => Promise<unknown>) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const settled = new Promise<undefined>((resolve) => setTimeout(resolve, SETTLE_MS));
    const error = await work().then(() => settled, toApiError);
    isRunning.current = false;
    setState({ isBusy: false, error });
  }

  return { ...state, run };
}
