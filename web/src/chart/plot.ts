// Turns a chart into what uPlot draws.
import uPlot from "uplot";
import { BYTE_STEPS, formatClock, formatTick, TIME_STEPS } from "./axes";

/** In milliseconds since the epoch. */
export type TimeRange = [from: number, to: number];

export interface Chart {
  title: string;
  /** "share", "bytes", "nanoseconds", or the plural of what is counted. */
  unit: string;
  utcOffsetSeconds: number;
  series: { name: string; points: [epochMillis: number, value: number][] }[];
  /** A stacked bar starts at its time and reaches to the next. The default is "line". */
  style?: "line" | "bars" | "stacked";
}

/** So that lines differ in more than colour. */
const DASHES = [[], [6, 3], [2, 3], [8, 3, 2, 3]];
const FONT = "11px system-ui, sans-serif";
/** Lines with fewer points than this also mark each of them. */
const SPARSE = 20;

export const colorOfSeries = (index: number): string => `--series-${(index % 8) + 1}`;
export const dashOfSeries = (index: number): number[] => DASHES[index % DASHES.length];

/** Times on the chart's own clock, then each series at those times. */
export function columnsOf({ series, utcOffsetSeconds }: Chart): uPlot.AlignedData {
  return uPlot.join(
    series.map(({ points }) => {
      const sorted = points.toSorted(([a], [b]) => a - b);
      return [sorted.map(([time]) => time + utcOffsetSeconds * 1000), sorted.map(([, value]) => value)];
    }),
  );
}

/** Running sums, the tallest first so that the others are drawn over it. */
function stack([times, ...series]: uPlot.AlignedData): uPlot.AlignedData {
  let sums = Array.from(times, () => 0);
  return [times, ...series.map((values) => (sums = sums.map((sum, i) => sum + (values[i] ?? 0)))).reverse()];
}

export function plot(host: HTMLElement, chart: Chart, columns: uPlot.AlignedData, range: TimeRange, options: Omit<uPlot.Options, "series">): uPlot {
  const { unit, style = "line" } = chart;
  const color = (variable: string, alpha = "") => (): string => getComputedStyle(host).getPropertyValue(variable) + alpha;
  const axis = { font: FONT, stroke: color("--muted"), grid: { stroke: color("--border"), width: 1 }, ticks: { show: false } };
  const series = chart.series.map(({ points }, i): uPlot.Series => {
    const paint = color(colorOfSeries(i));
    if (style !== "line") {
      const paths = uPlot.paths.bars?.(style === "bars" ? { size: [0.8, 8, 2] } : { size: [0.9, Infinity, 1], align: 1 });
      return { paths, fill: paint, width: 0, points: { show: false } };
    }
    const dash = dashOfSeries(i).map((length) => length * devicePixelRatio);
    const fill = i === 0 ? color(colorOfSeries(i), "1a") : undefined;
    return { stroke: paint, fill, width: 1.5, dash, points: { show: points.length < SPARSE, size: 4, fill: paint } };
  });
  return new uPlot(
    {
      ...options,
      series: [{}, ...(style === "stacked" ? series.reverse() : series)],
      legend: { show: false },
      padding: [8, 20, 0, 0],
      scales: { x: { time: false, range }, y: { range: (_, __, most) => [0, most * 1.05 || 1] } },
      axes: [
        { ...axis, size: 24, space: 90, incrs: TIME_STEPS, values: (_, ticks, __, ___, step) => ticks.map((tick) => formatClock(tick, step)) },
        { ...axis, size: 60, space: 26, ...(unit === "bytes" && { incrs: BYTE_STEPS }), values: (_, ticks) => ticks.map((tick) => formatTick(tick, unit)) },
      ],
    },
    style === "stacked" ? stack(columns) : columns,
    host,
  );
}
