/* The data that the cache holds beyond JSON: what `pg` puts in a row, and Map and Set. */
import { types } from "node:util";
import { parse, stringify } from "devalue";
import PostgresInterval from "postgres-interval";
import { CorralError } from "../support/errors.js";

const MAX_NESTING = 128;

type Path = (string | number)[];
type Fields = Record<string, unknown>;

/** What devalue does not know. Each gives a list, since it takes an empty string for "not mine". */
const REDUCERS: Record<string, (value: unknown) => unknown> = {
  Buffer: (value) => Buffer.isBuffer(value) && [value.toString("base64")],
  Interval: (value) => isInterval(value) && Object.entries(value),
  // It refuses these keys, and the first may be a user's text in a JSON column.
  Fields: (value) =>
    isObject(value) &&
    (Object.hasOwn(value, "__proto__") ||
      (isPlain(value) && Object.getOwnPropertySymbols(value).length > 0)) &&
    Object.entries(value),
};

const REVIVERS = {
  Buffer: ([base64]: [string]) => Buffer.from(base64, "base64"),
  Interval: (entries: [string, number][]) => newInterval(Object.fromEntries(entries)),
  Fields: Object.fromEntries,
};

export function stringifyRich(value: unknown): string {
  // devalue writes lone surrogates as they are, and UTF-8 would turn them into U+FFFD.
  const text = stringify(value, REDUCERS);
  return text.isWellFormed() ? text : JSON.stringify(JSON.parse(text));
}

export function parseRich(text: string): unknown {
  return parse(text, REVIVERS);
}

/** True if JSON keeps the value as it is, and false if it takes `stringifyRich`. Throws if neither does. */
export function isPlainJson(value: unknown, path: Path = []): boolean {
  if (value === null || typeof value === "string" || typeof value === "boolean") return true;
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "bigint") return false;
  if (typeof value !== "object") throw notCacheable(path, `is of type ${typeof value}`);
  if (path.length >= MAX_NESTING) throw notCacheable([], `is circular, or over ${MAX_NESTING} levels deep`);

  const isList = Array.isArray(value);
  let isJson = isList || isPlain(value);
  const children = isList ? value.entries() : isJson ? Object.entries(value) : childrenOfRich(value, path);
  for (const [name, child] of children) {
    // JSON leaves such a property out, and it then reads as undefined all the same.
    if (child === undefined && !isList) continue;
    path.push(name);
    if (!isPlainJson(child, path)) isJson = false;
    path.pop();
  }
  return isJson;
}

/** Freezes each part that freezing protects, which rules out a Date and whatever holds one. Tells if that was all. */
export function freezeShareable(value: unknown): boolean {
  if (!isObject(value)) return true;
  if (!Array.isArray(value) && !isPlain(value)) return false;
  let isShareable = true;
  for (const child of Object.values(value)) if (!freezeShareable(child)) isShareable = false;
  if (isShareable) Object.freeze(value);
  return isShareable;
}

/** A deep copy of a parsed value, which shares the parts that are frozen. */
export function copyOf(value: unknown, freezes: boolean): unknown {
  if (!isObject(value)) return value;
  if (value instanceof Date) return new Date(value.getTime());
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (Object.isFrozen(value)) return value;
  const copyChild = (child: unknown) => copyOf(child, freezes);
  if (value instanceof Set) return new Set(Array.from(value, copyChild));
  if (value instanceof Map)
    return new Map(Array.from(value, ([key, item]) => [copyChild(key), copyChild(item)]));
  if (value instanceof PostgresInterval) return newInterval(value);
  const copy = Array.isArray(value) ? value.map(copyChild) : copyFields(value, freezes);
  return freezes ? Object.freeze(copy) : copy;
}

function copyFields(fields: object, freezes: boolean): Fields {
  // Freezing what a spread made is several times slower, but Object.assign would take this key for a prototype.
  const copy: Fields = Object.hasOwn(fields, "__proto__")
    ? { ...fields }
    : Object.assign({}, fields as Fields);
  for (const name in copy) if (isObject(copy[name])) copy[name] = copyOf(copy[name], freezes);
  return copy;
}

/** A subclass is refused, as it would come back as its base. */
function childrenOfRich(value: object, path: Path): Iterable<[string | number, unknown]> {
  const className = value.constructor?.name;
  if (Buffer.isBuffer(value) || isInterval(value)) return [];
  if (className === "Date" && types.isDate(value)) return [];
  if (className === "Set" && types.isSet(value)) return [...value].entries();
  if (className === "Map" && types.isMap(value)) {
    return Array.from(value, ([key, item], index) => [index, { key, value: item }]);
  }
  throw notCacheable(path, `is an instance of ${className}`);
}

/** Not `instanceof`: an app's `pg` may have its own copy of the class. */
function isInterval(value: unknown): value is object {
  return (
    isObject(value) &&
    typeof (value as Fields).toPostgres === "function" &&
    value.constructor?.name === "PostgresInterval"
  );
}

function newInterval(fields: object): object {
  return Object.assign(Object.create(PostgresInterval.prototype), fields);
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Not compared with Object.prototype, as test runners make objects in other realms. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function notCacheable(path: Path, problem: string): CorralError {
  return new CorralError(
    "VALUE_NOT_CACHEABLE",
    `${["value", ...path].join(".")} ${problem}, so it would not come back as it went in. ` +
      "Return plain data, or give the read a codec.",
  );
}
