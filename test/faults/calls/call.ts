import { API_KEY, clientFor } from "../../support/app.js";

/** What a call cannot do without. A "removal" is a write that a full server still takes. */
export type Need =
  | "nothing"
  | "a limiter's definition"
  | "state read"
  | "state write"
  | "state removal"
  | "state subscription"
  | "cache write"
  | "cache removal"
  | "database"
  | "cache or database";

export type Call = [name: string, need: Need, run: () => PromiseLike<unknown>];

export type Clients = ReturnType<typeof clientsFor>;

export function clientsFor(url: string, cookie: string) {
  const api = clientFor(url, { Authorization: `Bearer ${API_KEY}` });
  return {
    api,
    guest: clientFor(url),
    user: clientFor(url, { Cookie: cookie }),
    post: (path: string, body: object) => () => api.post(`/v1/${path}`).send(body),
    get: (path: string) => () => api.get(`/v1/${path}`),
  };
}

export function throwIfRefused({ status, headers, body }) {
  if (status < 300) return;
  const isRetryable = status === 503 && headers["retry-after"];
  throw { code: isRetryable ? body.code : `${status} ${body.code}` };
}
