import { CorralError } from "../support/errors.js";
import { copyOf, freezeShareable, isPlainJson, parseRich, stringifyRich } from "./rich-data.js";

const MAX_VALUE_BYTES = 16 * 1024 * 1024;

/** The first byte of a stored value says what follows. */
const JSON_TEXT = "j";
const BYTES = "b";
const UNDEFINED = "u";
const RICH_TEXT = "r";
/** Followed by the stored form of what a codec made. */
const ENCODED = "c";

/** Lets the cache hold what it would refuse, such as an instance of a class. It never sees undefined or null. */
export interface CacheCodec<Value> {
  /** Turns a loaded value into one that the cache can hold: text, a Buffer or data. */
  encode(value: Value): unknown;
  /** The reverse. It runs for each read, on a copy of its own. */
  // biome-ignore lint/suspicious/noExplicitAny: only the caller knows what `encode` gave
  decode(encoded: any): Value;
}

/** A stored value, parsed once for all of this process's readers. */
export interface Content {
  readonly value: unknown;
  /** How a reader gets it: as it is, as a copy of the parts that cannot be frozen, or through its codec. */
  readonly form: "shared" | "copied" | "encoded";
}

/** Refuses a value that would come back changed, so that a hit and a miss never differ. */
export function serialize(value: unknown, codec?: CacheCodec<unknown>): Buffer {
  const isEncoded = codec !== undefined && value !== undefined && value !== null;
  const stored = isEncoded ? join(ENCODED, toBytes(encodeWith(codec, value))) : toBytes(value);
  if (stored.length - 1 > MAX_VALUE_BYTES) {
    throw new CorralError("TOO_LARGE", "a cached value may be 16 MB at most. Cache it in parts.");
  }
  return stored;
}

/** The reverse of `serialize`. */
export function parse(stored: Buffer): Content {
  if (kindOf(stored) === ENCODED) return { value: fromBytes(stored.subarray(1)), form: "encoded" };
  const value = fromBytes(stored);
  return { value, form: kindOf(stored) === BYTES || freezeShareable(value) ? "shared" : "copied" };
}

/** One reader's value. The content must fit the codec. */
export function open({ value, form }: Content, codec: CacheCodec<unknown> | undefined): unknown {
  if (form === "shared") return value;
  return codec ? codec.decode(copyOf(value, false)) : copyOf(value, true);
}

/** A codec must not be given what it did not encode, nor may its output reach a reader who has none. */
export function fitsCodec({ value, form }: Content, codec: CacheCodec<unknown> | undefined): boolean {
  return codec === undefined
    ? form !== "encoded"
    : form === "encoded" || value === undefined || value === null;
}

/** Whether version 0.1 does not know its kind, and would take it for a Buffer. */
export function isRich(stored: Buffer): boolean {
  return kindOf(stored) === RICH_TEXT || kindOf(stored) === ENCODED;
}

function encodeWith(codec: CacheCodec<unknown>, value: unknown): unknown {
  const encoded = codec.encode(value);
  if (encoded !== undefined && encoded !== null) return encoded;
  throw new CorralError("VALUE_NOT_CACHEABLE", `codec.encode gave ${encoded}. It must return what to store.`);
}

function toBytes(value: unknown): Buffer {
  if (value === undefined) return Buffer.from(UNDEFINED);
  if (Buffer.isBuffer(value)) return join(BYTES, value);
  return Buffer.from(
    isPlainJson(value) ? JSON_TEXT + JSON.stringify(value) : RICH_TEXT + stringifyRich(value),
  );
}

function fromBytes(stored: Buffer): unknown {
  const kind = kindOf(stored);
  if (kind === UNDEFINED) return undefined;
  if (kind === JSON_TEXT) return JSON.parse(stored.toString("utf8", 1));
  if (kind === RICH_TEXT) return parseRich(stored.toString("utf8", 1));
  // Memory of its own: a slice would keep a whole socket chunk or pool alive.
  const bytes = Buffer.allocUnsafeSlow(stored.length - 1);
  stored.copy(bytes, 0, 1);
  return bytes;
}

function kindOf(stored: Buffer): string {
  return stored.toString("latin1", 0, 1);
}

function join(kind: string, bytes: Buffer): Buffer {
  return Buffer.concat([Buffer.from(kind), bytes]);
}
