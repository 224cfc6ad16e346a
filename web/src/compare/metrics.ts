import { element, type Content } from "../element";
import { formatChange, formatPercent, formatWeight } from "../format";
import { groupBy } from "../group-by";
import type { Comparison, Metric } from "./comparison";
import { markAt, markBetween, SIDES, VERDICTS } from "./marks";

/** One wild interval must not squeeze the others, so the scale ends here. */
const WIDEST = 1;

/** Each metric with its interval against the tolerance, on one scale, and its runs as dots. */
export function metricsSection({ metrics, tolerance }: Comparison): HTMLElement {
  const farthest = metrics.flatMap(({ change, low, high }) => [change, low, high]).reduce<number>((most, end) => Math.max(most, Math.abs(end ?? 0)), 0);
  const reach = Math.max(2 * tolerance, Math.min(Math.ceil(farthest * 10.5) / 10, WIDEST), 0.1);
  const scale = element("span", "scale", ...[-reach, 0, reach].map((tick) => element("span", "", formatChange(tick))));
  const heads: Content[] = ["Metric", "Before", "After", "Change", scale, "Each run", "Verdict"];
  const grid = element("div", "card metrics", row("metric heads", heads, "columnheader"));
  grid.role = "table";
  const urgency = (group: Metric[]): number => Math.max(0, ...group.map(({ primary, verdict }) => (primary ? ["better", "worse"].indexOf(verdict) + 1 : 0)));
  // Of many benchmarks, those that got worse come first, then those that got better.
  for (const [subject, group] of groupBy(metrics, (metric) => metric.subject).sort(([, a], [, b]) => urgency(b) - urgency(a))) {
    if (subject !== null) grid.append(row("subject", [element("code", "", subject)], "rowheader"));
    grid.append(...group.map((metric) => metricRow(metric, tolerance, reach)));
  }
  const key = element(
    "ul",
    "toolbar key",
    element("li", "", element("span", "swatch tolerance"), `Tolerance, ±${formatPercent(tolerance)}`),
    element("li", "", element("span", "swatch span"), "Confidence interval"),
    ...SIDES.map((side) => element("li", "", element("span", `swatch dot ${side}`), `A run ${side}`)),
    element("li", "", element("b", "", "Bold"), " metrics decide the verdict"),
  );
  return element("section", "", element("h2", "", "Metrics"), grid, key);
}

function row(className: string, cells: Content[], cellRole = "cell"): HTMLElement {
  const made = element("div", className, ...cells.map((cell) => Object.assign(element("div", "", cell), { role: cellRole })));
  made.role = "row";
  return made;
}

function metricRow(metric: Metric, tolerance: number, reach: number): HTMLElement {
  const { name, unit, per, before, after, change, low, high, primary, higherIsBetter } = metric;
  const { tone, label } = VERDICTS[metric.verdict];
  const interval = low === null || high === null ? "no interval" : `${formatChange(low)} to ${formatChange(high)}`;
  // A cost of next to nothing is the same on both sides, however wide its interval.
  const isNegligible = metric.verdict === "same" && Math.max(-(low ?? 0), high ?? 0) > tolerance;
  return row(`metric ${tone}`, [
    element(primary ? "b" : "span", "", name, element("small", "", higherIsBetter ? "higher is better" : per === null ? "" : `per ${per}`)),
    formatWeight(before, unit),
    formatWeight(after, unit),
    element("b", "", change === null ? "–" : formatChange(change), element("small", "", interval)),
    intervalPlot(metric, tolerance, reach),
    runsPlot(metric),
    element("span", "", element("span", "badge", label), element("small", "", isNegligible ? "too small to matter" : "")),
  ]);
}

function intervalPlot({ change, low, high }: Metric, tolerance: number, reach: number): HTMLElement {
  const place = (value: number): number => (1 + Math.min(Math.max(value / reach, -1), 1)) / 2;
  const plot = element("div", "plot", markBetween("tolerance", place(-tolerance), place(tolerance)), markAt("zero", 0.5));
  if (low !== null && high !== null) plot.append(markBetween("span", place(low), place(high)));
  if (change !== null && Math.abs(change) <= reach) plot.append(markAt("estimate", place(change)));
  if ((low ?? change ?? 0) < -reach) plot.append(markAt("beyond", 0, "◀"));
  if ((high ?? change ?? 0) > reach) plot.append(markAt("beyond", 1, "▶"));
  return plot;
}

function runsPlot({ beforeRuns, afterRuns, unit }: Metric): HTMLElement {
  const all = [...beforeRuns, ...afterRuns];
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const dots = SIDES.flatMap((side) =>
    (side === "before" ? beforeRuns : afterRuns).map((value, run) => {
      const dot = markAt(`dot ${side}`, most === least ? 0.5 : (value - least) / (most - least));
      dot.title = `Run ${run + 1} ${side}: ${formatWeight(value, unit)}`;
      return dot;
    }),
  );
  return Object.assign(element("div", "plot runs", ...dots), { role: "img", ariaLabel: dots.map((dot) => dot.title).join("; ") });
}
