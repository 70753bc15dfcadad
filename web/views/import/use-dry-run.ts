import { useEffect, useState } from "preact/hooks";
import { type ApiError, toApiError } from "../../api/client.js";
import { type Reading, sendFile } from "../../api/import.js";
import type { ImportResult } from "../../api/types.js";

/** What can be chosen in a file. It stays known while a later dry run is under way, or fails. */
export interface Outline {
  headers: string[];
  sheets: string[];
}

interface DryRun {
  result?: ImportResult;
  error?: ApiError;
  outline: Outline;
  repeat(): void;
}

export function useDryRun(file: File, reading: Reading): DryRun {
  const [outcome, setOutcome] = useState<Pick<DryRun, "result" | "error"> & { reading: Reading }>();
  const [outline, setOutline] = useState<Outline>({ headers: [], sheets: [] });
  const [round, setRound] = useState(0);

  useEffect(() => {
    const leaving = new AbortController();
    const learn = ({ headers, sheets }: Partial<Outline>) =>
      setOutline((old) => ({ headers: [...new Set(headers ?? old.headers)], sheets: sheets ?? old.sheets }));
    sendFile(file, reading, { dryRun: true, skipInvalid: true }, leaving.signal).then(
      (result) => {
        const { used, consulted, ignored } = result.columns;
        learn({ headers: [...Object.values(used), ...consulted, ...ignored] });
        setOutcome({ reading, result });
      },
      (thrown) => {
        if (leaving.signal.aborted) return;
        const error = toApiError(thrown);
        learn(error.problem as Partial<Outline>);
        setOutcome({ reading, error });
      },
    );
    return () => leaving.abort();
  }, [file, reading, round]);

  function repeat() {
    setOutcome(undefined);
    setRound((round) => round + 1);
  }

  // The preview of other choices must not be confirmed for these.
  return { ...(outcome?.reading === reading && outcome), outline, repeat };
}
