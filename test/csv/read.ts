import { expect } from "vitest";
import { readSheet } from "../../src/shop/files/reader.js";

/** What a file holds, without a database. */
export async function readWhole(file, options = {}) {
  const { rows, skipped, warnings, layout } = await readSheet(Buffer.from(file), options);
  const products = [...rows.values()].sort((a, b) => a.line - b.line).map(({ line, ...product }) => product);
  if (!options.skipInvalid) skipped.rejectIfAnyBad();
  return { products, ...skipped.summary(), ...layout, warnings: warnings.list() };
}

export async function read(file, options = {}) {
  const { products, skipped, errors } = await readWhole(file, options);
  return { products, skipped, errors };
}

/** The errors of a file that is rejected. */
export async function errorsOf(file, options = {}) {
  const error = await read(file, options).catch((thrown) => thrown);
  expect(error.code).toBe("IMPORT_REJECTED");
  return error.facts.errors;
}

export const at = (line, text) => expect.objectContaining({ line, message: expect.stringContaining(text) });
