import { useEffect, useState } from "preact/hooks";
import { type ApiError, call, type Page, path, toApiError } from "../api/client.js";
import { followEvents } from "../api/events.js";
import type { Notification } from "../api/types.js";

export const MAX_MESSAGES = 100;

/** A live-only message has no id. */
type Message = Pick<Notification, "data"> & { id?: string };

interface Feed {
  /** Newest first. Undefined until the history has come. */
  messages?: Message[];
  isLive: boolean;
  error?: ApiError;
}

/** A channel's latest messages: its history, with each new one on top. */
export function useFeed(channel: string): Feed {
  const [history, setHistory] = useState<Message[]>();
  const [arrived, setArrived] = useState<Message[]>([]);
  const [status, setStatus] = useState<Omit<Feed, "messages">>({ isLive: false });

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const feed = path`v1/notifications/${channel}`;
    const readHistory = () =>
      call<Page<Notification>>("GET", feed, { query: { limit: MAX_MESSAGES }, signal }).then(
        ({ items }) => setHistory(items),
        (error) => setStatus((old) => ({ ...old, error: toApiError(error) })),
      );
    void followEvents(
      `${feed}/stream`,
      {
        // The history is read once the stream is open, so that no message falls between the two.
        onOpen() {
          setStatus({ isLive: true });
          void readHistory();
        },
        onEvent({ id, name, data }) {
          if (name !== "reset") return setArrived((old) => [{ id, data }, ...old].slice(0, MAX_MESSAGES));
          setArrived([]);
          void readHistory();
        },
        onDrop: (error) => setStatus({ isLive: false, error }),
      },
      signal,
    );
    return () => leaving.abort();
  }, [channel]);

  const arrivedIds = new Set(arrived.map(({ id }) => id));
  const older = history?.filter(({ id }) => !arrivedIds.has(id));
  return { ...status, messages: older && [...arrived, ...older].slice(0, MAX_MESSAGES) };
}
