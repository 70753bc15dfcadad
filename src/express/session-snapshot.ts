import { type Codec, type Encoded, jsonCodec } from "../sessions/codec.js";
import type { StoredSession } from "../sessions/storage.js";

/** What one session object held when it was loaded or last saved. A save writes the difference from it. */
export interface Snapshot {
  sid: string;
  id: string;
  /** The absolute deadline, if the session was loaded. */
  endsAt?: number;
  /** The cookie's date as it was loaded. */
  cookieExpires?: Date | string | null;
  /** Redis's reply as it came, since most requests change nothing. Undefined until a new session is saved. */
  properties: string | Encoded | undefined;
  /** The save under way, which the next one waits for. */
  saving?: Promise<unknown>;
  /** The whole session after the last save, or null if it had ended. */
  saved?: StoredSession | null;
}

/** Lets a subclass put its private fields on an object that already exists. */
class Adopter {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: the returned object becomes the subclass's `this`
    return target;
  }
}

/** Keeps a snapshot on its session, unseen. A WeakMap does the same, and costs a fifth of a read in collection. */
export class Snapshots extends Adopter {
  #snapshot: Snapshot | undefined;

  static get(session: object): Snapshot | undefined {
    return session && #snapshot in session ? session.#snapshot : undefined;
  }

  static set(session: object, snapshot: Snapshot): void {
    (#snapshot in session ? session : new Snapshots(session)).#snapshot = snapshot;
  }
}

/** By property: its new text, or undefined where it was removed. */
export async function changesSince(
  snapshot: string | Encoded,
  current: Encoded,
  session: object,
  codec: Codec,
): Promise<Map<string, string | undefined>> {
  const before = typeof snapshot === "string" ? jsonCodec.encode(JSON.parse(snapshot)) : snapshot;
  const changes = new Map<string, string | undefined>();
  for (const [name, text] of current) {
    const old = before.get(name);
    if (old === text || (old !== undefined && (await codec.isSame?.(name, old, text)))) continue;
    changes.set(name, text);
  }
  for (const name of before.keys()) {
    // express-session hides a property that is named like one of its members, which is not a removal.
    const isHidden = name in session && !Object.prototype.propertyIsEnumerable.call(session, name);
    if (!current.has(name) && !isHidden) changes.set(name, undefined);
  }
  return changes;
}
