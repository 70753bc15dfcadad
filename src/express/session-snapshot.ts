import { type Codec, type Encoded, jsonCodec } from "../sessions/codec.js";
import type { StoredSession } from "../sessions/storage.js";
import type { SessionCookie } from "./session-cookie.js";

/** What one session object held when it was loaded or last saved. A save writes the difference from it. */
export interface Snapshot {
  sid: string;
  id: string;
  /** Redis's reply as it came, since most requests change nothing. Undefined until a new session is saved. */
  properties: string | Encoded | undefined;
  cookie: SessionCookie | undefined;
  /** The idle life that Redis held. */
  idleMs: number | undefined;
  /** The whole session after the last save, or null if it had ended. */
  saved?: StoredSession | null;
}

/** Lets a subclass put its private fields on an object that already exists. */
class ExistingObject {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: the returned object becomes the subclass's `this`
    return target;
  }
}

/** Keeps a snapshot on an object, unseen. A WeakMap does the same, and costs a fifth of a read in collection. */
export class Snapshots extends ExistingObject {
  #snapshot: Snapshot | undefined;

  static get(owner: unknown): Snapshot | undefined {
    return typeof owner === "object" && owner !== null && #snapshot in owner ? owner.#snapshot : undefined;
  }

  static set(owner: object, snapshot: Snapshot): void {
    (#snapshot in owner ? owner : new Snapshots(owner)).#snapshot = snapshot;
  }
}

export function encodedIn(properties: string | Encoded): Encoded {
  return typeof properties === "string" ? jsonCodec.encode(JSON.parse(properties)) : properties;
}

/** By property: its new text, or undefined where it was removed. */
export async function changesSince(
  before: Encoded,
  current: Encoded,
  session: object,
  codec: Codec,
): Promise<Map<string, string | undefined>> {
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
