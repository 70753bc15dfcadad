import { useEffect, useState } from "preact/hooks";

const SHOWN_LINES = 8;
const SHOWN_BYTES = 16_384;

/** The start of a CSV file as it is written, for when the service cannot read it. */
export function FirstLines({ file, charset = "utf-8" }: { file: File; charset?: string }) {
  const [lines, setLines] = useState<string[]>([]);
  useEffect(() => {
    const split = (bytes: ArrayBuffer) =>
      new TextDecoder(charset)
        .decode(bytes)
        .trimEnd()
        .split(/\r\n|\r|\n/, SHOWN_LINES);
    // A file that cannot be read has failed the dry run too, which says why.
    file
      .slice(0, SHOWN_BYTES)
      .arrayBuffer()
      .then(split)
      .then(setLines, () => setLines([]));
  }, [file, charset]);
  if (lines.length === 0) return null;
  return (
    <ol class="lines" aria-label="First lines of the file">
      {lines.map((text, index) => (
        <li key={index}>{text}</li>
      ))}
    </ol>
  );
}
