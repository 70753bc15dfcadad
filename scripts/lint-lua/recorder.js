import { script as declare } from "../../dist/src/redis/script.js";

export * from "../../dist/src/redis/script.js";

/** Every script that was declared, with the file and line of its `script()` call. */
export const declared = [];

export function script(...args) {
  const [, file, line] = /\/dist\/(src\/\S+?):(\d+):\d+\)?$/.exec(new Error().stack.split("\n")[2]);
  const made = declare(...args);
  declared.push({ file, line: Number(line), script: made });
  return made;
}
