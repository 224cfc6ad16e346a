import { formatTick } from "../chart/axes";
import { element, figureColumn, svgElement, table } from "../element";
import { describeChange, formatWeight } from "../format";
import type { Distribution } from "./comparison";
import { markAt, SIDES } from "./marks";

const LISTED = [50, 75, 90, 95, 99, 99.9, 100];
const LABELLED = [0, 50, 90, 99, 99.9, 100];

const nameOf = (percentile: number): string => (percentile === 0 ? "min" : percentile === 100 ? "max" : `p${percentile}`);

/** Stretches the tail, where each further nine would otherwise take a tenth of the width of the last. */
function placeOf(percentile: number): number {
  return percentile === 100 ? 1 : Math.sqrt(-Math.log10(1 - percentile / 100) / 4);
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The latency of every run by percentile, on a logarithmic scale, and the two sides' figures. */
export function distributionSection(distribution: Distribution): HTMLElement {
  const { unit, percentiles } = distribution;
  const rows = LISTED.filter((percentile) => percentiles.includes(percentile)).map((percentile) => {
    const [before, after] = SIDES.map((side) => median(distribution[side].map((run) => run[percentiles.indexOf(percentile)])));
    return [nameOf(percentile), formatWeight(before, unit), formatWeight(after, unit), describeChange(before, after)];
  });
  const figures = table([{ title: "Median of runs" }, ...["Before", "After", "Change"].map(figureColumn)], rows);
  const key = element("ul", "toolbar key", ...SIDES.map((side) => element("li", "", element("span", `swatch line ${side}`), `A run ${side}`)));
  return element("section", "", element("h2", "", "Distribution"), element("div", "card distribution", element("div", "", curves(distribution), key), figures));
}

function curves(distribution: Distribution): HTMLElement {
  const { unit, percentiles, before, after } = distribution;
  const ticks = ticksAround([...before, ...after].flat().filter((value) => value > 0));
  const [bottom, top] = [ticks[0], ticks[ticks.length - 1]];
  const heightOf = (value: number): number => 100 * (1 - Math.log(Math.max(value, bottom) / bottom) / Math.log(top / bottom));

  const grid = [...ticks.map((tick) => `M0 ${heightOf(tick)}H100`), ...LABELLED.map((percentile) => `M${100 * placeOf(percentile)} 0V100`)];
  const lines = SIDES.flatMap((side) =>
    distribution[side].map((run) =>
      svgElement("polyline", { class: side, points: run.map((value, i) => `${100 * placeOf(percentiles[i])},${heightOf(value)}`).join(" ") }),
    ),
  );
  const values = ticks.map((tick) => {
    const label = element("span", "value", formatTick(tick, unit));
    label.style.top = `${heightOf(tick)}%`;
    return label;
  });
  const drawing = svgElement("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svgElement("path", { d: grid.join("") }), ...lines);
  const plot = element("div", "curves", drawing, ...values, ...LABELLED.map((percentile) => markAt("percentile", placeOf(percentile), nameOf(percentile))));
  return Object.assign(plot, { role: "img", ariaLabel: "Each run's values by percentile" });
}

/** At least two round values, from below the least to above the most. */
function ticksAround(values: number[]): number[] {
  const [least, most] = values.length === 0 ? [1, 1] : [Math.min(...values), Math.max(...values)];
  const steps = most / least > 200 ? [1] : [1, 2, 5];
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(least)); power <= Math.log10(most) + 1; power++) ticks.push(...steps.map((step) => step * 10 ** power));
  return ticks.slice(ticks.findLastIndex((tick) => tick <= least), ticks.findIndex((tick) => tick > most) + 1);
}
