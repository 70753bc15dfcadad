import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { WORKLOADS } from "../workloads/index.js";
import { drawChart } from "./chart.js";
import { figuresTable, goalsTable } from "./tables.js";

/** What the page was last written from, so that one workload can be measured again alone. */
const RESULTS = new URL("../results.json", import.meta.url);
const PAGE = new URL("../../docs/performance.md", import.meta.url);
const CHART = new URL("../../docs/images/performance.svg", import.meta.url);

/** Stores one workload's result, and rewrites the chart and what stands between the page's markers. */
export function publish(name, result) {
  const stored = { ...(existsSync(RESULTS) && JSON.parse(readFileSync(RESULTS, "utf8"))), [name]: result };
  const results = WORKLOADS.filter((each) => stored[each]).map((each) => [each, stored[each]]);
  writeFileSync(RESULTS, `${JSON.stringify(Object.fromEntries(results), null, 2)}\n`);

  const goals = results.flatMap(([, each]) => each.goals);
  const met = goals.filter(({ isMet }) => isMet).length;
  const blocks = [
    [
      "goals",
      `![Corral's speed as a multiple of each peer's](images/performance.svg)\n\n${met} of ${goals.length} goals are met.\n\n${goalsTable(goals)}`,
    ],
    ["machine", machinesOf(results)],
    ...results.map(([each, figures]) => [each, figuresTable(figures)]),
  ];
  writeFileSync(PAGE, blocks.reduce(withBlock, readFileSync(PAGE, "utf8")));
  mkdirSync(new URL(".", CHART), { recursive: true });
  writeFileSync(CHART, drawChart(goals.filter((goal) => "atLeast" in goal && goal.peer)));
}

function withBlock(page, [name, text]) {
  const [start, end] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
  const [from, to] = [page.indexOf(start), page.indexOf(end)];
  if (from < 0 || to < from) throw new Error(`docs/performance.md lacks the markers ${start} and ${end}.`);
  return `${page.slice(0, from)}${start}\n\n${text}\n\n${page.slice(to)}`;
}

/** One paragraph, unless the workloads were measured on different setups. */
function machinesOf(results) {
  const setups = new Map();
  for (const [name, { hardware, software, peers }] of results) {
    const setup = `${hardware}; ${software}.\nThe peers and tools are ${peers}.`;
    setups.set(setup, [...(setups.get(setup) ?? []), `\`${name}\``]);
  }
  const paragraph = ([setup, names]) =>
    `${setups.size > 1 ? `${names.join(", ")}: measured` : "Measured"} on ${setup}`;
  return Array.from(setups, paragraph).join("\n\n");
}
