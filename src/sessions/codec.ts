import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { CorralError } from "../support/errors.js";
import { toJson } from "../support/json.js";
import type { Properties } from "./properties.js";

/** connect-redis's `serializer` option. */
export interface SessionSerializer {
  /** Gives text, or a Buffer. */
  // biome-ignore lint/suspicious/noExplicitAny: each app has a session type of its own
  stringify(session: any): string;
  /** Gets text, or a Buffer if `stringify` gave bytes that are not UTF-8. It may be async. */
  parse(text: string): unknown;
}

/** Each top-level property's stored text, which is JSON. */
export type Encoded = Map<string, string>;

/** Turns a session into one text for each property, and back. */
export interface Codec {
  encode(session: Properties): Encoded;
  /** `json` is an object of the stored texts. */
  decode(json: string): Properties | Promise<Properties>;
  /** Whether two texts that differ hold the same value all the same. */
  isSame?(name: string, one: string, other: string): Promise<boolean>;
}

/** What a serializer gave, as JSON holds it. Version 0.1 left a Buffer to `JSON.stringify`. */
type Serialized = string | { base64: string } | ReturnType<Buffer["toJSON"]>;

function encodeEach(session: Properties, stored: (name: string, value: unknown) => unknown): Encoded {
  const encoded: Encoded = new Map();
  for (const [name, value] of Object.entries(session)) {
    if (value === undefined || typeof value === "function") continue;
    encoded.set(name, toJson("a field of the session", stored(name, value)));
  }
  return encoded;
}

export const jsonCodec = {
  encode: (session: Properties) => encodeEach(session, (_name, value) => value),
  decode: (json: string): Properties => JSON.parse(json),
} satisfies Codec;

export function codecFor(serializer: SessionSerializer = JSON): Codec {
  if (serializer === JSON) return jsonCodec;
  const stringify = (session: Properties) => toSerialized(serializer.stringify(session));
  const parse = async (stored: Serialized) =>
    (await serializer.parse(fromSerialized(stored) as string)) as Properties;
  return {
    // A serializer is written for whole sessions, so each property travels as one, with the cookie.
    encode: (session) =>
      encodeEach(session, (name, value) => stringify({ cookie: session.cookie, [name]: value })),
    async decode(json) {
      const stored = Object.entries<Serialized>(JSON.parse(json));
      const parts = await Promise.all(stored.map(async ([name, text]) => [name, await parse(text)] as const));
      const session = Object.fromEntries(parts.map(([name, part]) => [name, part[name]]));
      const addsProperties = parts.some(([name, part]) =>
        Object.keys(part).some((each) => each !== name && each !== "cookie"),
      );
      // A default may depend on any other property, so such a `parse` must see them all.
      return addsProperties ? parse(stringify(session)) : session;
    },
    // One that encrypts never gives the same text twice.
    isSame: async (name, one, other) =>
      isDeepStrictEqual((await parse(JSON.parse(one)))[name], (await parse(JSON.parse(other)))[name]),
  };
}

function toSerialized(output: unknown): Serialized {
  if (output instanceof Uint8Array) return { base64: Buffer.from(output).toString("base64") };
  if (typeof output === "string") return output;
  throw new CorralError("INVALID_SETTING", "serializer.stringify must return text or a Buffer.");
}

function fromSerialized(stored: Serialized): string | Buffer {
  if (typeof stored === "string") return stored;
  const bytes = "base64" in stored ? Buffer.from(stored.base64, "base64") : Buffer.from(stored.data);
  return isUtf8(bytes) ? bytes.toString() : bytes;
}
