import fc from "fast-check";
import { expect, test } from "vitest";
import { hasLongNumber, jsonText, keepDigits, parseExactly } from "../../src/support/exact-numbers.js";

test.each([
  ["1234567890123456789", true],
  ['{"a":[-9007199254740993]}', true],
  ["1000000000000000000000000", true],
  ["0.12345678901234567891", true],
  ["1e-400", true],
  ["9007199254740992", false],
  ["0.30000000000000004", false],
  ["1.5000000000000000", false],
  ['"1234567890123456789"', false],
  ['"a\\":1234567890123456789"', false],
])("JSON.parse changes a number in %s: %s", (text, changes) => {
  expect(hasLongNumber(text)).toBe(changes);
});

test("a long number comes back with its digits, whatever is around it", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.bigInt(), (around, number) => {
      const text = `{"around":${JSON.stringify(around)},"ids":[${number}]}`;
      expect(jsonText(parseExactly(text))).toBe(text);
      const job = keepDigits({ data: JSON.parse(text) }, "data", text);
      expect(typeof job.data.ids[0]).toBe("number");
      expect(jsonText({ items: [{ ...job }] })).toBe(`{"items":[{"data":${text}}]}`);
    }),
    { seed: 12 },
  );
});
