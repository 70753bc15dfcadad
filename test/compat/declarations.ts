import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

/** Members that the release's docs leave out of its public surface. */
const INTERNAL = new Set(["connections", "storage", "remote", "writer", "json", "lastSaved", "prototype"]);
/** Programs hand these back, and never make them, so they may gain members. */
const HANDLES = ["Toolkit", "Shop"];
/** Named types that programs pass in. Where one is also returned, it is compared there too. */
const MADE_BY_PROGRAMS = /^New|(Options|Settings|Definition|Fields|Query|Changes|Handler|Listener|Loader)$/;

/** The declaration file of each entry point of a built package. */
export function entryPoints(folder: string): Record<string, string> {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const typed = Object.entries(exports).filter(([, target]) => target.types);
  return Object.fromEntries(typed.map(([name, { types }]) => [name, join(folder, types)]));
}

/** What a program that compiles against the declarations in `before` would trip over in `after`. */
export function breakingDeclarations(before: Record<string, string>, after: Record<string, string>) {
  const options = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, types: [] };
  const [old, next] = [before, after].map((files) => ts.createProgram(Object.values(files), options));
  const [oldChecker, nextChecker] = [old.getTypeChecker(), next.getTypeChecker()];
  const problems: string[] = [];
  const seen = { given: new Set<ts.Type>(), taken: new Set<ts.Type>() };

  /** A value is `given` to the program, or `taken` from it. The first may not widen, the second may not narrow. */
  function compare(path: string, was: ts.Type, is: ts.Type, way: "given" | "taken") {
    if (isOpen(was) || isOpen(is)) return;
    const [had, has] = [primitivesIn(oldChecker, was), primitivesIn(nextChecker, is)];
    if (way === "given") problems.push(...uncovered(has, had).map((value) => `${path} can now be ${value}`));
    else problems.push(...uncovered(had, has).map((value) => `${path} no longer takes ${value}`));

    const [[object, ...others], candidates] = [objectsIn(was), objectsIn(is)];
    if (!object || others.length > 0) return;
    const successor = candidates.find((each) => isCallable(each) === isCallable(object));
    if (!successor) return void problems.push(`${path} is of another kind`);
    const isHandle = object.symbol?.flags & ts.SymbolFlags.Class || HANDLES.includes(object.symbol?.name);
    if (seen[way].has(object) || (way === "taken" && isHandle)) return;
    seen[way].add(object);
    compareObjects(path, object, successor, way);
  }

  function compareObjects(path: string, was: ts.Type, is: ts.Type, way: "given" | "taken") {
    if (["Promise", "Array", "ReadonlyArray"].includes(was.symbol?.name)) {
      const [[inner], [successor]] = [oldChecker.getTypeArguments(was), nextChecker.getTypeArguments(is)];
      return successor ? compare(path, inner, successor, way) : problems.push(`${path} is of another kind`);
    }
    const [call] = was.getCallSignatures();
    if (call && was.getCallSignatures().length === 1) compareCalls(path, call, is.getCallSignatures(), way);
    for (const member of was.getProperties().filter(isPublic)) {
      const [name, successor] = [`${path}.${member.name}`, is.getProperty(member.name)];
      if (!successor) problems.push(`${name} is gone`);
      else compare(name, oldChecker.getTypeOfSymbol(member), nextChecker.getTypeOfSymbol(successor), way);
    }
    if (way === "given") return;
    for (const { name, flags } of is.getProperties().filter(isPublic)) {
      if (!was.getProperty(name) && !(flags & ts.SymbolFlags.Optional))
        problems.push(`${path}.${name} is now required`);
    }
  }

  /** One of the overloads must serve the old calls. */
  function compareCalls(path: string, was: ts.Signature, overloads: ts.Signature[], way: "given" | "taken") {
    const found = overloads.map((is) => {
      const start = problems.length;
      if (way === "given" && is.minArgumentCount > was.minArgumentCount)
        problems.push(`${path}() needs more arguments`);
      was.parameters.forEach(({ name }, index) => {
        const [argument, successor] = [was, is].map((call) => call.getTypeParameterAtPosition(index));
        if (index >= is.parameters.length) problems.push(`${path}(${name}) is gone`);
        else compare(`${path}(${name})`, argument, successor, way === "given" ? "taken" : "given");
      });
      compare(`${path}()`, was.getReturnType(), is.getReturnType(), way);
      return problems.splice(start);
    });
    problems.push(...found.sort((a, b) => a.length - b.length)[0]);
  }

  for (const entry of Object.keys(before)) {
    const successors = after[entry] ? exportsOf(next, after[entry]) : new Map();
    for (const [name, was] of exportsOf(old, before[entry])) {
      const is = successors.get(name);
      const isValue = was.flags & ts.SymbolFlags.Value;
      if (!is || (isValue && !(is.flags & ts.SymbolFlags.Value))) {
        problems.push(`${name} is gone from ${entry}`);
        continue;
      }
      if (isValue) compare(name, oldChecker.getTypeOfSymbol(was), nextChecker.getTypeOfSymbol(is), "given");
      if (!(was.flags & ts.SymbolFlags.Type)) continue;
      const types = [oldChecker.getDeclaredTypeOfSymbol(was), nextChecker.getDeclaredTypeOfSymbol(is)];
      compare(name, ...types, MADE_BY_PROGRAMS.test(name) ? "taken" : "given");
    }
  }
  return [...new Set(problems)];
}

function exportsOf(program: ts.Program, file: string) {
  const checker = program.getTypeChecker();
  const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const resolve = (symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return new Map(symbols.map((symbol) => [symbol.name, resolve(symbol)]));
}

const membersOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
const isCallable = (type: ts.Type) => type.getCallSignatures().length > 0;
const objectsIn = (type: ts.Type) =>
  membersOf(type).filter(({ flags }) => flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection));

/** Whether the program, not the package, decides what it holds. */
const isOpen = (type: ts.Type) =>
  membersOf(type).some(
    ({ flags }) => flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.Instantiable),
  );

/** Each as its own text and its base, such as `"dead"` and `string`. */
function primitivesIn(checker: ts.TypeChecker, type: ts.Type) {
  const primitives = membersOf(type).filter((member) => !objectsIn(type).includes(member));
  return primitives.map((member) =>
    [member, checker.getBaseTypeOfLiteralType(member)].map((each) => checker.typeToString(each)),
  );
}

function uncovered(values: string[][], by: string[][]) {
  const allowed = by.map(([text]) => text);
  return values.filter((names) => !names.some((name) => allowed.includes(name))).map(([text]) => text);
}

/** Not private, and not inherited from another package. */
function isPublic({ name, declarations: [declaration] = [] }: ts.Symbol) {
  if (!declaration || INTERNAL.has(name) || /^(#|__@)/.test(name)) return false;
  const isHidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !isHidden && !declaration.getSourceFile().fileName.includes("/node_modules/");
}
