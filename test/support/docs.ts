import { readFileSync } from "node:fs";

/** The first JavaScript example of a page that holds `text`. */
export function exampleIn(page: string, text: string): string {
  const markdown = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8");
  const examples = [...markdown.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
  const example = examples.find((code) => code.includes(text));
  if (!example) throw new Error(`${page} has no example with ${text}`);
  return example;
}

/** Runs an example in this process. `names` stands in for its imports, and for what its page made before it. */
export function runExample(example: string, names: Record<string, unknown>): Promise<void> {
  const body = example.replace(/^import .*$/gm, "");
  return new Function(...Object.keys(names), `return (async () => {${body}})()`)(...Object.values(names));
}
