import { type Query, queryString } from "./api/client.js";
import { Store } from "./store.js";

/** The view and what it shows, kept after the `#` so that it works under any mount path. */
export interface Place {
  view: string;
  params: Record<string, string | undefined>;
}

function withoutBlanks<Value>(entries: Iterable<[string, Value]>): Record<string, Value> {
  return Object.fromEntries([...entries].filter(([, value]) => value !== ""));
}

function readPlace(): Place {
  const [, view = "", query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, params: withoutBlanks(new URLSearchParams(query)) };
}

export const place = new Store(readPlace());
addEventListener("hashchange", () => place.set(readPlace()));

export function linkTo(view: string, params: Query = {}): string {
  return `#/${view}${queryString(withoutBlanks(Object.entries(params)))}`;
}

/** This place, with some of its parameters changed. Undefined takes one away. */
export function linkHere(changes: Query): string {
  return linkTo(place.value.view, { ...place.value.params, ...changes });
}

export function go(view: string, params?: Query): void {
  location.hash = linkTo(view, params);
}

export function goHere(changes: Query): void {
  location.hash = linkHere(changes);
}
