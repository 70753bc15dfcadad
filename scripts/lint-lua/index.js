// Runs luacheck on every script in dist/, as Redis receives it: alone, and in the loop of a batch.
// Usage: npm run lint:lua -- [src/folder...]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { declared } from "./recorder.js";

const LUACHECK_OPTIONS = [
  ["--no-config", "--formatter", "plain", "--no-max-line-length"],
  ["--std", "lua51"],
  ["--read-globals", "redis", "KEYS", "ARGV", "cjson", "cmsgpack", "struct", "bit"],
  // A batch passes both to every body, whether it reads them or not.
  ["--ignore", "212/KEYS", "212/ARGV"],
].flat();

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
register("./hooks.js", import.meta.url);

const folders = process.argv.length > 2 ? process.argv.slice(2) : ["src"];
const isWanted = (file) => folders.some((folder) => file.startsWith(folder));
const sourceOf = (file) => file.replace(/\.js$/, ".ts");

/** The modules that import `script`, with the lines on which they call it. */
const modules = readdirSync("src", { recursive: true })
  .filter((name) => name.endsWith(".ts") && !name.endsWith(".d.ts"))
  .map((name) => `src/${name.replace(/\.ts$/, ".js")}`)
  .map((file) => ({ file, code: readFileSync(`dist/${file}`, "utf8") }))
  .filter(({ code }) => /from "\.[^"]*\/script\.js"/.test(code))
  .map(({ file, code }) => ({
    file,
    calls: code.split("\n").flatMap((text, index) => (/^[^/*]*\bscript\(/.test(text) ? [index + 1] : [])),
  }));

const names = new Map();
// The entry points come too, as any module may call a function that builds a script.
for (const file of ["src/index.js", "src/shop/index.js", ...modules.map((each) => each.file)]) {
  for (const [name, value] of Object.entries(await import(`../../dist/${file}`))) names.set(value, name);
}

const unbuilt = modules
  .filter(({ file }) => isWanted(file))
  .flatMap(({ file, calls }) =>
    calls
      .filter((line) => !declared.some((each) => each.file === file && each.line === line))
      .map((line) => `dist/${file}:${line}: build this script when its module loads, so that it is checked`),
  );

const programs = declared
  .filter(({ file }) => isWanted(file))
  .flatMap(({ file, line, script }) => {
    const title = names.has(script) ? `${sourceOf(file)}, ${names.get(script)}` : `dist/${file}:${line}`;
    return [script.single, script.batch].map(({ source }) => ({ title, source }));
  });

function luacheck() {
  const folder = mkdtempSync(join(tmpdir(), "corral-lua-"));
  for (const [index, { source }] of programs.entries()) writeFileSync(join(folder, `${index}.lua`), source);
  const { stdout, stderr, status, error } = spawnSync("luacheck", [".", ...LUACHECK_OPTIONS], {
    cwd: folder,
    encoding: "utf8",
  });
  rmSync(folder, { recursive: true });
  if (error) throw new Error("luacheck did not run. Debian's package is lua-check.", { cause: error });
  const findings = [...stdout.matchAll(/(\d+)\.lua:(\d+):\d+: (.*)/g)].map(([, index, line, message]) => {
    const { title, source } = programs[index];
    return `${title}: ${message.replace(/ on line \d+/, "")}\n    ${source.split("\n")[line - 1].trim()}`;
  });
  if (status !== 0 && findings.length === 0) throw new Error(`luacheck failed: ${stdout}${stderr}`);
  return findings;
}

const problems = [...unbuilt, ...new Set(programs.length > 0 ? luacheck() : [])];
for (const problem of problems) console.log(problem);
console.log(`luacheck: ${programs.length / 2} scripts, ${problems.length} problems`);
process.exitCode = programs.length > 0 && problems.length === 0 ? 0 : 1;
