declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** JSON.parse, but a number that it would round, such as a 64-bit id, keeps its digits for JSON.stringify. */
export function parseJson(text: string): unknown {
  return JSON.parse(text, (_name, value, { source }: { source?: string } = {}) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );
}
