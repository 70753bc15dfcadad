import { access } from "./api/key.js";
import { tabStorage } from "./tab-storage.js";

/** A map of the `size` entries that were set last. It outlives a reload, and is emptied with the key. */
export function keptMap<Value>(name: string, size: number) {
  const entries = new Map<string, Value>(JSON.parse(tabStorage.get(name) ?? "[]"));
  access.addEventListener("change", () => entries.clear());
  addEventListener("pagehide", () => {
    if (entries.size > 0) tabStorage.set(name, JSON.stringify([...entries]));
  });
  return {
    get: (key: string) => entries.get(key),
    set(key: string, value: Value): void {
      entries.delete(key);
      entries.set(key, value);
      if (entries.size > size) entries.delete(entries.keys().next().value as string);
    },
  };
}
