import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// Nothing is looked up at import, since an app that is bundled has no package to find.
const loader = () => createRequire(import.meta.url);

export function packageVersion(): string {
  return loader()("redis-corral/package.json").version;
}

/** The path of a file that ships in the package, the same from the source and from the build. */
export function packageFile(path: string): string {
  return join(dirname(loader().resolve("redis-corral/package.json")), path);
}
