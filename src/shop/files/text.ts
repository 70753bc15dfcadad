import { isAscii, isUtf8 } from "node:buffer";
import { setImmediate as nextTurn } from "node:timers/promises";
import iconv from "iconv-lite";
import { CorralError, invalidInput } from "../../support/errors.js";
import { unreadable } from "./skipped.js";

const MAX_FILE_BYTES = 100 * 1024 * 1024;
/** The work of one turn of the event loop: a few milliseconds of parsing. */
const PIECE_BYTES = 8 * 1024;

/** A file's bytes, or a stream of them. */
export type FileSource = Uint8Array | AsyncIterable<Uint8Array>;

export function checkFileSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES) {
    throw new CorralError("TOO_LARGE", "a file may be 100 MB at most. Split it, and import each part.");
  }
}

/** Takes the whole file before any of it is read, so that one past the limit is refused at once. */
export async function receive(source: FileSource): Promise<Buffer> {
  const wrongSource = () => invalidInput("source", "must be a file's bytes, or a stream of bytes");
  if (!(source instanceof Uint8Array || source?.[Symbol.asyncIterator])) throw wrongSource();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source instanceof Uint8Array ? [source] : source) {
    if (!(chunk instanceof Uint8Array)) throw wrongSource();
    size += chunk.length;
    checkFileSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Nearly any bytes pass as windows-1252, but accents that also pass as UTF-8 were written as UTF-8. */
export function doubtAbout(bytes: Buffer, charset = "utf-8"): string | undefined {
  if (/^utf/i.test(charset) || isAscii(bytes) || !isUtf8(bytes)) return undefined;
  return `The file looks like UTF-8, but was read as ${charset}. Its accents are probably garbled, as in "grÃ¼n".`;
}

/** The file's text, in small pieces. */
export async function decode(bytes: Buffer, charset = "utf-8"): Promise<string[]> {
  // A decoder writes U+FFFD for a byte that it cannot read. Sound UTF-8 may hold that character itself.
  const garbage = /^utf-?8$/i.test(charset) && isUtf8(bytes) ? /\0/ : /[\0\x80-\x9f\ufffd]/;
  const decoder = iconv.getDecoder(charset as iconv.Encoding);
  const pieces: string[] = [];
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const end = start + PIECE_BYTES;
    const piece = decoder.write(bytes.subarray(start, end)) + ((end >= bytes.length && decoder.end()) || "");
    const at = piece.search(garbage);
    if (at >= 0) {
      throw unreadable(
        1 + countLineBreaks(pieces.join("") + piece.slice(0, at)),
        `The file is not text in the ${charset.toUpperCase()} encoding. Save it as "CSV UTF-8" or as ` +
          ".xlsx without a password, or name its charset, such as charset=windows-1252 or charset=utf-16.",
      );
    }
    pieces.push(piece);
    await nextTurn();
  }
  return pieces;
}

export function countLineBreaks(text: string): number {
  const lineBreak = /\r\n?|\n/g;
  let count = 0;
  while (lineBreak.test(text)) count++;
  return count;
}
