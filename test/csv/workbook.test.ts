import { randomBytes } from "node:crypto";
import { unzipSync, zipSync } from "fflate";
import { writeXlsx } from "hucre/xlsx";
import { expect, test } from "vitest";
import { startShop } from "../support/shop.js";
import { at, errorsOf, readWhole } from "./read.js";

const HEADER = ["sku", "name", "price", "stock"];
const shown = (value, numFmt) => ({ value, style: { numFmt } });

/** A cell that is an object has a format or a formula. */
function sheet(name, rows, more = {}) {
  const isRich = (cell) => cell?.constructor === Object;
  const cells = rows.flatMap((row, y) =>
    row.flatMap((cell, x) => (isRich(cell) ? [[`${y},${x}`, cell]] : [])),
  );
  return {
    name,
    rows: rows.map((row) => row.map((cell) => (isRich(cell) ? null : cell))),
    cells: new Map(cells),
    ...more,
  };
}
const workbook = async (...sheets) => Buffer.from(await writeXlsx({ sheets }));

test("a sheet reads as its CSV does", async () => {
  const file = await workbook(
    sheet("Prices", [
      ["Spring prices"],
      [],
      HEADER,
      [shown(7, "000"), "Crème\nflour, fine", 8.2 - 1e-15, shown(1200, "#,##0")],
      [4006381333931, '12" pizza', shown(1.005, '#,##0.00\\ "€"'), null],
      [shown(42, '"FL-"0000'), "Salt", 1.299, { formula: "1+1", formulaResult: 2 }],
      ["007-B", "Sugar", "4,75", 0],
      ["Total", null, 15.259],
    ]),
  );
  const csv = `Spring prices\n\n${HEADER}\n007,"Crème\nflour, fine",8.20,1200\n4006381333931,"12"" pizza",1.01,
FL-0042,Salt,1.2990,2\n007-B,Sugar,"4,75",0\nTotal,,15.259`;
  expect(await readWhole(file)).toEqual({
    ...(await readWhole(csv)),
    sheet: "Prices",
    errors: [at(8, "totals")],
  });
});

test("a failed formula, a date and a code that lost its digits are errors of their rows", async () => {
  const rows = [
    ["A", "Mug", 5, { value: "#N/A", type: "error" }],
    ["B", "Mug", 5, { formula: "1+1" }],
    ["C", "Mug", new Date("2027-05-01"), 1],
    [Number("12345678901234567"), "Mug", 5, 1],
    ["E", "Mug", shown(0.1, "0%"), 1],
  ];
  expect(await errorsOf(await workbook(sheet("A", [HEADER, ...rows])))).toEqual([
    at(2, "#N/A"),
    at(3, "formula"),
    at(4, "2027-05-01"),
    at(5, "rewritten"),
    at(6, "10%"),
  ]);
});

test("the one visible sheet of products is found, and of several the caller names one", async () => {
  const { api, shop } = await startShop();
  const upload = (file, query = "") =>
    api
      .post(`/v1/products/import${query}`)
      .type("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
      .send(file);
  const list = (name, more) => sheet(name, [HEADER, ["A", name, 5, 1]], more);
  const one = await workbook(sheet("Notes", [["Read me"]]), list("Old", { hidden: true }), list("Spring"));
  expect((await upload(one).expect(200)).body).toMatchObject({ created: 1, sheet: "Spring" });

  const two = await workbook(list("Spring"), list("Autumn"));
  for (const query of ["", "?sheet=Winter"]) {
    expect((await upload(two, query).expect(422)).body.sheets).toEqual(["Spring", "Autumn"]);
  }
  await upload(two, "?sheet=autumn").expect(200);
  expect((await shop.catalog.get("A")).name).toBe("Autumn");
  await upload(Buffer.from("sku,name\nA,B"), "?sheet=Autumn").expect(400);
});

test("a workbook that unpacks past the limit is refused, whatever size it states", async () => {
  const parts = unzipSync(await workbook(sheet("A", [HEADER])));
  const name = "xl/worksheets/sheet1.xml";
  const file = Buffer.from(zipSync({ ...parts, [name]: randomBytes(200_000) }));
  const stating = (size) => {
    const entryInDirectory = file.lastIndexOf(name) - 46;
    file.writeUInt32LE(size, entryInDirectory + 24);
    return readWhole(file);
  };
  await expect(stating(101 * 2 ** 20)).rejects.toThrow(/TOO_LARGE.*100 MB/);
  await expect(stating(1_000)).rejects.toThrow(/IMPORT_REJECTED.*exceeds/);
  await expect(stating(0)).rejects.toThrow(/IMPORT_REJECTED.*size/);
});

test("two cells in opposite corners, and an archive that is no workbook, are refused", async () => {
  const parts = unzipSync(await workbook(sheet("A", [HEADER])));
  const corner = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
  const name = "xl/worksheets/sheet1.xml";
  parts[name] = Buffer.from(Buffer.from(parts[name]).toString().replace("</sheetData>", corner));
  for (const file of [zipSync(parts), zipSync({ "prices.csv": Buffer.from("sku,name") })]) {
    expect(await errorsOf(file)).toEqual([at(1, ".xlsx")]);
  }
});
