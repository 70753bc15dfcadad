/** Where a stream lives. Its keys share a Cluster slot. */
export interface StreamAddress {
  /** The key of the Redis stream. */
  entries: string;
  /** The key of a hash whose `head` is the newest id. */
  marks: string;
  /** The pub/sub channel on which entries are announced. */
  channel: string;
  /** For a stream whose entries can be deleted: a sorted set of the id before each, scored by its serial. */
  deleted?: string;
}

/** A process's subscribers share one such object for each entry. */
export interface StreamEntry {
  /** Null for an entry that was only announced, and not kept. */
  id: string | null;
  /** The payload, as the JSON text that was appended. */
  json: string;
}

/** What a stream holds after some id. */
export interface ReplayStep {
  /** The id that `entries` follow. If it is not the id that was asked for, there is a gap. */
  start: string;
  entries: StreamEntry[];
  /** The stream's newest id. */
  head: string;
}

/** An entry as it is heard on the channel. A kept one names the id before it. */
export interface Announcement {
  entry: StreamEntry;
  previous: string | undefined;
}

const ANNOUNCEMENT_START = /^\{"id":(?:null|"([\d-]+)","previous":"([\d-]+)"),"data":/;

/** One line of JSON for each entry. Payloads stay text, which keeps their digits and spares a parse. */
export function readAnnouncements(text: string): Announcement[] {
  if (ANNOUNCEMENT_START.test(text)) return text.split("\n").map(readLine);
  // Published by hand, as with redis-cli.
  const { id = null, previous, data = null } = JSON.parse(text);
  return [{ entry: { id, json: JSON.stringify(data) }, previous }];
}

function readLine(line: string): Announcement {
  const [start = "", id = null, previous] = ANNOUNCEMENT_START.exec(line) ?? [];
  return { entry: { id, json: line.slice(start.length, -1) }, previous };
}

/** Makes `convert` run once for each entry, however many subscribers get it. */
export function oncePerEntry<Result>(
  convert: (entry: StreamEntry) => Result,
): (entry: StreamEntry) => Result {
  const results = new WeakMap<StreamEntry, Result>();
  return (entry) => {
    if (!results.has(entry)) results.set(entry, convert(entry));
    return results.get(entry) as Result;
  };
}
