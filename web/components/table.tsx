import type { ComponentChildren } from "preact";
import type { Pages } from "../hooks/use-pages.js";
import { Empty, Loaded } from "./states.js";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  kind?: "number" | "text" | "buttons";
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  keyOf(row: Row, index: number): string | number;
}

export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row> & { rows: Row[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, also by keyboard
    <div class="table" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" class={kind}>
                {kind === "buttons" ? <span class="unseen">{title}</span> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf(row, index)}>
              {columns.map(({ title, cell, kind }) => (
                <td key={title} class={kind} data-title={title}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function PagedTable<Row>({
  pages,
  empty,
  ...table
}: TableProps<Row> & { pages: Pages<Row>; empty: ComponentChildren }) {
  const { number, back, next } = pages;
  const nothing = next ? <Empty title="Nothing on this page">There may be more on the next.</Empty> : empty;
  return (
    <>
      <Loaded load={pages}>
        {({ items }) => (items.length > 0 ? <Table {...table} rows={items} /> : nothing)}
      </Loaded>
      {(back || next) && (
        // Not `disabled`, which would drop the keyboard's focus while a page loads.
        <nav class="pager" aria-label={`Pages of ${table.label}`}>
          <button type="button" data-repeats aria-disabled={!back} onClick={back?.go}>
            {back?.label ?? "Previous"}
          </button>
          <span>Page {number}</span>
          <button type="button" data-repeats aria-disabled={!next} onClick={next}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}
