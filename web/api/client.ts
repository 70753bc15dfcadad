import { parseJson } from "./json.js";
import { access, forgetKey } from "./key.js";
import type { Problem } from "./types.js";

const TIMEOUT_MS = 30_000;

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export type Query = Record<string, string | number | boolean | undefined>;

export interface CallOptions {
  query?: Query;
  /** A Blob is sent as it is, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** In place of the remembered key. */
  key?: string;
  signal?: AbortSignal;
  /** Null for a call that lasts until `signal` ends it. */
  timeoutMs?: number | null;
}

/** A call that failed. `status` is 0 when no reply came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Partial<Problem>,
  ) {
    super(problem.detail ?? `The server answered with status ${status}.`);
  }

  /** Whether the same call may work later. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }

  /** Whether the service or one of its stores was away. */
  get isOutage(): boolean {
    return this.status === 0 || this.status > 500;
  }
}

/** For input that the dashboard refuses by itself. */
export function refusal(detail: string): ApiError {
  return new ApiError(400, { detail });
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError(0, { detail: "Check that Corral is running, and that this browser can reach it." });
}

/** Builds a path with each name as one segment. Paths are relative, since the app may be mounted. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

export function queryString(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

/** A successful reply, with its body unread. */
export async function send(method: string, target: string, options: CallOptions = {}): Promise<Response> {
  const { query = {}, body, headers, key = access.value.key, signal, timeoutMs = TIMEOUT_MS } = options;
  // The browser would resolve such a segment, and call another route than the one meant.
  if (/\/\.\.?(\/|\?|$)/.test(target)) throw refusal("A name cannot be . or ..");
  const isJson = body !== undefined && !(body instanceof Blob);
  const signals = [signal, timeoutMs && AbortSignal.timeout(timeoutMs)];
  const response = await fetch(target + queryString(query), {
    method,
    headers: {
      Authorization: `Bearer ${key}`,
      ...(isJson && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: isJson ? JSON.stringify(body) : body,
    cache: "no-store",
    signal: AbortSignal.any(signals.filter((given) => given instanceof AbortSignal)),
  });
  if (response.ok) return response;
  if (response.status === 401 && key === access.value.key) forgetKey({ wasRefused: true });
  // A proxy, or the app that mounts Corral, answers with a page of its own.
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

export async function call<Reply = void>(
  method: string,
  target: string,
  options?: CallOptions,
): Promise<Reply> {
  const response = await send(method, target, options);
  return (response.status === 204 ? undefined : parseJson(await response.text())) as Reply;
}

/** Null if there is no such thing. */
export function find<Reply>(target: string, options?: CallOptions): Promise<Reply | null> {
  return call<Reply>("GET", target, options).catch((error) =>
    error.problem?.code === "NOT_FOUND" ? null : Promise.reject(error),
  );
}

/** Whether the thing was still there. The reply to a DELETE does not tell, so it is read first. */
export async function remove(target: string): Promise<boolean> {
  if ((await find(target)) === null) return false;
  await call("DELETE", target);
  return true;
}
