import { Store } from "../store.js";
import { tabStorage } from "../tab-storage.js";

/** The key lasts as long as the tab. `wasRefused` tells why the user is asked for one again. */
export const access = new Store({ key: tabStorage.get("key"), wasRefused: false });

export function rememberKey(key: string): void {
  tabStorage.set("key", key);
  access.set({ key, wasRefused: false });
}

export function forgetKey({ wasRefused = false } = {}): void {
  tabStorage.clear();
  access.set({ key: null, wasRefused });
}
