import { type ApiError, send, toApiError } from "./client.js";
import { parseJson } from "./json.js";

const RECONNECT_MS = 1_000;

export interface StreamListener {
  onOpen(): void;
  onEvent(event: { id?: string; name?: string; data: unknown }): void;
  /** The stream is opened again unless the error is a lasting one. */
  onDrop(error?: ApiError): void;
}

/** Follows server-sent events until `signal` aborts. EventSource could only send the key in the URL. */
export async function followEvents(
  target: string,
  listener: StreamListener,
  signal: AbortSignal,
): Promise<void> {
  let lastEventId: string | undefined;
  while (!signal.aborted) {
    let error: ApiError | undefined;
    try {
      const response = await send("GET", target, { query: { lastEventId }, signal, timeoutMs: null });
      listener.onOpen();
      for await (const { id, event, data } of readFrames(response)) {
        lastEventId = id ?? lastEventId;
        if (data !== undefined) listener.onEvent({ id, name: event, data: parseJson(data) });
      }
    } catch (thrown) {
      error = toApiError(thrown);
    }
    if (signal.aborted) return;
    listener.onDrop(error);
    if (error && !error.isPassing) return;
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** Corral writes each field on one line, as `name: value`. */
async function* readFrames(response: Response): AsyncGenerator<Record<string, string | undefined>> {
  const reader = (response.body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (unfinished + chunk.value).split("\n\n");
    unfinished = frames.pop() as string;
    for (const frame of frames) {
      yield Object.fromEntries(frame.split("\n").map((line) => line.split(/: (.*)/s, 2)));
    }
  }
}
