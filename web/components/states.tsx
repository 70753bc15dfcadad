import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import type { ApiError } from "../api/client.js";
import { capitalised, formatInstant } from "../format.js";
import type { Load } from "../hooks/use-load.js";
import { IsStale } from "./values.js";

const TITLES: Record<number, string> = {
  0: "The service did not answer",
  400: "That input was refused",
  403: "Not allowed with this key",
  404: "Not found",
  409: "That cannot be done now",
  413: "Too large",
  429: "Too many requests",
  503: "Unavailable for now",
};

export function ErrorNote({ error, onRetry }: { error?: ApiError; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div class="note bad" role="alert">
      <div>
        <strong>{TITLES[error.status] ?? "That did not work"}</strong>
        <p>{capitalised(error.message)}</p>
        {error.status === 500 && <small>Request {error.problem.requestId}</small>}
      </div>
      {onRetry && error.isPassing && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ComponentChildren }) {
  return (
    <p class="loading" role="status">
      {children}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Shows a load's data, its error, or that it is under way. Data that could not be read again is marked. */
export function Loaded<Data>({
  load,
  children,
}: {
  load: Load<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  const { data, readAt = 0, error, reload } = load;
  // One outage is told once, by the outermost load.
  const isTold = useContext(IsStale);
  return (
    <>
      {!isTold && <ErrorNote error={error} onRetry={reload} />}
      {data === undefined ? (
        !error && <Loading />
      ) : (
        <div class={error ? "loaded stale" : "loaded"}>
          {error && !isTold && <small>Out of date. This is how it was at {formatInstant(readAt)}.</small>}
          <IsStale.Provider value={isTold || Boolean(error)}>{children(data)}</IsStale.Provider>
        </div>
      )}
    </>
  );
}
