import type uPlot from "uplot";
import { element, svgElement } from "../element";
import { formatWeight } from "../format";
import { watchTheme } from "../theme";
import { formatClock } from "./axes";
import { colorOfSeries, columnsOf, dashOfSeries, plot, type Chart, type TimeRange } from "./plot";

export interface ChartOptions {
  height?: number;
  /** What the time axis spans; by default, the points. */
  range?: TimeRange;
  /** The user has dragged over a range, or has cleared it. */
  onSelect?: (range: TimeRange | undefined) => void;
  /** The user has clicked near the point at this time. */
  onPick?: (epochMillis: number) => void;
}

/** A shorter drag, in pixels, is a click. */
const LEAST_DRAG = 4;

/** Series over time, with a legend that gives their values at the cursor. It needs chart.css. */
export class TimeChart {
  private readonly root: HTMLElement;
  private readonly stage = element("div", "chart-stage");
  private readonly clock = element("span", "chart-clock");
  private readonly values: HTMLElement[];
  private readonly columns: uPlot.AlignedData;
  /** From the epoch's clock to the chart's. */
  private readonly offset: number;
  private readonly plot: uPlot;
  private readonly resizes: ResizeObserver;
  private readonly unwatch: () => void;
  private selection?: TimeRange;
  /** The point where a selection by keyboard began. */
  private anchor?: number;

  constructor(
    host: HTMLElement,
    private readonly chart: Chart,
    private readonly options: ChartOptions = {},
  ) {
    const { height = 140, onSelect, onPick } = options;
    const { stage } = this;
    this.offset = chart.utcOffsetSeconds * 1000;
    this.columns = columnsOf(chart);
    this.values = chart.series.map(() => element("b", ""));
    const legend = element("ul", "toolbar", ...chart.series.map(({ name }, i) => element("li", "", this.sampleOf(i), `${name} `, this.values[i])));
    legend.ariaLive = "polite";
    this.root = element("figure", "chart", element("figcaption", "", element("h3", "", chart.title), this.clock), stage, legend);
    host.append(this.root);

    this.plot = plot(stage, chart, this.columns, this.range(), {
      width: stage.clientWidth,
      height,
      cursor: { y: false, points: { show: false }, drag: { x: Boolean(onSelect), setScale: false, dist: LEAST_DRAG }, bind: { dblclick: () => null } },
      hooks: { setCursor: [() => this.showValues()], setSelect: [() => this.dragged()], draw: [() => this.showSelection()] },
    });
    Object.assign(stage, { tabIndex: 0, role: "application" });
    stage.ariaLabel = `${chart.title}. Arrow keys read the values${onSelect ? ", and select with Shift" : ""}${onPick ? ". Enter opens one" : ""}.`;
    stage.addEventListener("keydown", (event) => this.press(event));
    stage.addEventListener("keyup", (event) => this.release(event));
    this.plot.over.addEventListener("click", () => this.pick());
    this.plot.over.addEventListener("dblclick", () => this.select(undefined));
    this.plot.over.style.cursor = onPick ? "pointer" : onSelect ? "crosshair" : "";

    this.resizes = new ResizeObserver(() => this.plot.setSize({ width: stage.clientWidth, height }));
    this.resizes.observe(stage);
    this.unwatch = watchTheme(() => this.plot.redraw(false));
  }

  destroy(): void {
    this.unwatch();
    this.resizes.disconnect();
    this.plot.destroy();
    this.root.remove();
  }

  private range(): TimeRange {
    const { range } = this.options;
    if (range) return [range[0] + this.offset, range[1] + this.offset];
    const [times] = this.columns;
    const [first = 0, last = 0] = [times.at(0), times.at(-1)];
    if (first === last) return [first - 1000, last + 1000];
    if (this.chart.style === "stacked") return [first, last + times[1] - first];
    const margin = this.chart.style === "bars" ? (last - first) / 50 : 0;
    return [first - margin, last + margin];
  }

  private sampleOf(series: number): SVGElement {
    const isLine = (this.chart.style ?? "line") === "line";
    const line = svgElement("path", { d: "M0 5h18", "stroke-width": isLine ? 2 : 10, "stroke-dasharray": isLine ? dashOfSeries(series).join() : "" });
    line.style.stroke = `var(${colorOfSeries(series)})`;
    return svgElement("svg", { width: isLine ? 18 : 10, height: 10 }, line);
  }

  /** The point under the cursor. */
  private get index(): number | undefined {
    const { idx, left = -1 } = this.plot.cursor;
    if (idx === null || idx === undefined || left < 0) return undefined;
    const isInEarlierBar = this.chart.style === "stacked" && idx > 0 && left < this.plot.valToPos(this.columns[0][idx], "x") - 0.5;
    return isInEarlierBar ? idx - 1 : idx;
  }

  private showValues(): void {
    const { index, chart } = this;
    const [times, ...series] = this.columns;
    this.clock.textContent = index === undefined ? "" : formatClock(times[index], 1);
    series.forEach((values, i) => {
      // A line stands at its last point until its next.
      let at = index ?? -1;
      while ((chart.style ?? "line") === "line" && at >= 0 && values[at] === undefined) at--;
      const value = values[at];
      this.values[i].textContent = typeof value === "number" ? formatWeight(value, chart.unit) : "";
    });
  }

  private showSelection(): void {
    const { width, height } = this.plot.bbox;
    const place = (time: number): number => Math.min(Math.max(this.plot.valToPos(time + this.offset, "x"), 0), width / devicePixelRatio);
    const [left, right] = this.selection?.map(place) ?? [0, 0];
    this.plot.setSelect({ left, top: 0, width: this.selection ? Math.max(right - left, 1) : 0, height: height / devicePixelRatio }, false);
  }

  private dragged(): void {
    const { left, width } = this.plot.select;
    const timeAt = (x: number): number => this.plot.posToVal(x, "x") - this.offset;
    if (width >= LEAST_DRAG) this.select([Math.floor(timeAt(left)), Math.ceil(timeAt(left + width))]);
  }

  private select(range: TimeRange | undefined): void {
    if (!this.options.onSelect) return;
    this.selection = range;
    this.showSelection();
    this.options.onSelect(range);
  }

  private pick(): void {
    // uPlot clears the shading on any click.
    this.showSelection();
    if (this.index !== undefined) this.options.onPick?.(this.columns[0][this.index] - this.offset);
  }

  /** A selection by keyboard ends with its Shift, as a drag does with its button. */
  private release({ key }: KeyboardEvent): void {
    if (key !== "Shift" || this.anchor === undefined) return;
    this.anchor = undefined;
    if (this.selection && this.selection[0] < this.selection[1]) this.select(this.selection);
  }

  private press(event: KeyboardEvent): void {
    const [times] = this.columns;
    const from = this.index ?? -1;
    const targets: Partial<Record<string, number>> = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: times.length - 1 };
    const target = targets[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || times.length === 0) return;
    if (target !== undefined) {
      const to = Math.min(Math.max(target, 0), times.length - 1);
      this.plot.setCursor({ left: Math.max(0, this.plot.valToPos(times[to], "x")), top: 1 });
      this.anchor = event.shiftKey ? (this.anchor ?? Math.max(from, 0)) : undefined;
      if (this.anchor !== undefined && this.options.onSelect) {
        this.selection = [times[Math.min(this.anchor, to)] - this.offset, times[Math.max(this.anchor, to)] - this.offset];
        this.showSelection();
      }
    } else if (event.key === "Enter") {
      this.pick();
    } else if (event.key === "Escape") {
      this.select(undefined);
    } else {
      return;
    }
    event.preventDefault();
  }
}
