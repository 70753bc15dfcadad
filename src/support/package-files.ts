import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const root = dirname(require.resolve("redis-corral/package.json"));

export const VERSION: string = require("redis-corral/package.json").version;

/** The path of a file that ships in the package, the same from the source and from the build. */
export function packageFile(path: string): string {
  return join(root, path);
}
