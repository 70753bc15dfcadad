// A goal is `{ work, atLeast | atMost, unit, measure }`. `measure` reads medians, and gives the `value`,
// and for a ratio the `peer` that it is against. A goal is dropped when `--only` left out one of its trials.

/** Corral's rate over that of the fastest of `peers`. */
export function faster(work, inCase, peers, atLeast) {
  return {
    work,
    atLeast,
    unit: "×",
    measure(median) {
      const rate = (contender) => median(inCase, contender, "perSecond");
      const peer = [peers].flat().reduce((best, each) => (rate(each) > rate(best) ? each : best));
      return { peer, value: rate("Corral") / Math.max(...[peers].flat().map(rate)) };
    },
  };
}

/** One of Corral's figures against a ceiling. */
export function ceiling(work, inCase, figure, atMost, unit) {
  return { work, atMost, unit, measure: (median) => ({ value: median(inCase, "Corral", figure) }) };
}

/** One of Corral's costs, as a multiple of a peer's. */
export function costs(work, inCase, figure, peer, atMost) {
  const measure = (median) => ({
    peer,
    value: median(inCase, "Corral", figure) / median(inCase, peer, figure),
  });
  return { work, atMost, unit: "×", measure };
}

export function judge(goals, rows) {
  const median = (inCase, contender, figure) =>
    rows.find((row) => row.case === inCase && row.contender === contender)?.figures[figure].median ??
    Number.NaN;
  return goals
    .map(({ measure, ...goal }) => ({ ...goal, ...measure(median) }))
    .filter(({ value }) => !Number.isNaN(value))
    .map((goal) => ({
      ...goal,
      isMet: "atLeast" in goal ? goal.value >= goal.atLeast : goal.value <= goal.atMost,
    }));
}
