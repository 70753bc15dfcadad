// Compiles the source and gathers the web pages into dist/. Types are checked by `npm run check`.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "vite";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
chmodSync("dist/cli/main.js", 0o755);

await import("./write-api-types.js");
await build({
  root: "web",
  // Relative links, since the app can be mounted under any path.
  base: "./",
  configFile: false,
  logLevel: "warn",
  build: { outDir: "../dist/web", emptyOutDir: false, reportCompressedSize: false, modulePreload: false },
});
for (const library of ["preact", "uplot"]) {
  cpSync(`node_modules/${library}/LICENSE`, `dist/web/assets/${library}.LICENSE.txt`);
}

cpSync("web/docs/index.html", "dist/web/docs.html");
cpSync("web/docs/start.js", "dist/web/assets/docs/start.js");
for (const file of [
  "swagger-ui-bundle.js",
  "swagger-ui-bundle.js.LICENSE.txt",
  "swagger-ui.css",
  "LICENSE",
  "NOTICE",
]) {
  cpSync(`node_modules/swagger-ui-dist/${file}`, `dist/web/assets/docs/${file}`);
}

writeFileSync("dist/.built", "");
