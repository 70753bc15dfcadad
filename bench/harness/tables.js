const HEADINGS = {
  perSecond: "Per second",
  nodeUs: "Node CPU, µs each",
  redisUs: "Redis CPU, µs each",
  clientUs: "Load generator CPU, µs each",
  p50Ms: "p50, ms",
  p95Ms: "p95, ms",
  p99Ms: "p99, ms",
  slowestMs: "Slowest, ms",
  slowestRatio: "Slowest reply ÷ query time",
  queries: "Queries",
  bytes: "Bytes each",
  heapMiddleMb: "Heap in the middle third, MB",
  heapLastMb: "Heap in the last third, MB",
  redisMiddleMb: "Redis in the middle third, MB",
  redisLastMb: "Redis in the last third, MB",
  visits: "Visits",
};

const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;

/** Two decimals, rounded away from the goal, so that a near miss never reads as the goal itself. */
export function measuredText(goal) {
  const round = "atLeast" in goal ? Math.floor : Math.ceil;
  const number = goal.value >= 1_000 ? String(round(goal.value)) : (round(goal.value * 100) / 100).toFixed(2);
  return number + goal.unit;
}

export function goalsTable(goals) {
  return markdownTable(
    ["Work", "Against", "Goal", "Measured", "Result"],
    goals.map((goal) => [
      goal.work,
      goal.peer ?? "",
      "atLeast" in goal ? `≥ ${goal.atLeast}${goal.unit}` : `≤ ${goal.atMost}${goal.unit}`,
      measuredText(goal),
      goal.isMet ? "met" : "**missed**",
    ]),
  );
}

/** Medians, each with its range. */
export function figuresTable({ rows }) {
  const names = [...new Set(rows.flatMap(({ figures }) => Object.keys(figures)))];
  return markdownTable(
    ["Case", "Contender", ...names.map((name) => HEADINGS[name])],
    rows.map((row, index) => [
      row.case === rows[index - 1]?.case ? "" : row.case,
      row.contender,
      ...names.map((name) => (row.figures[name] ? figureText(row.figures[name]) : "")),
    ]),
  );
}

function figureText(figure) {
  const [median, min, max] = [figure.median, figure.min, figure.max].map(threeDigits);
  return min === max ? median : `${median} (${min}–${max})`;
}

/** Padded, so that it also reads in a terminal. */
function markdownTable(headings, rows) {
  const widths = headings.map((heading, column) =>
    Math.max(heading.length, ...rows.map((row) => row[column].length)),
  );
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [headings, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
