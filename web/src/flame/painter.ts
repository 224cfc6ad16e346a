import { categoryOf } from "./category";
import { formatWeight } from "./format";
import { fitLabel } from "./label";
import type { Layout } from "./layout";
import { colorOf, INK, shadeOf } from "./palette";
import { NONE } from "./stacks";
import type { FlameState } from "./state";
import { ROW_HEIGHT, type Viewport } from "./viewport";

// Fixed width, so that labels are fitted without being measured.
const FONT = '11.5px ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';
const PADDING = 4;
const MATCH = { light: colorOf("match", "light"), dark: colorOf("match", "dark") };

/** Draws the rows in view. It works in device pixels, so that edges are sharp at any pixel ratio. */
export class Painter {
  private readonly context: CanvasRenderingContext2D;
  private readonly colors = new Map<number, string>();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly state: FlameState,
  ) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("This browser gives no 2D canvas.");
    this.context = context;
  }

  paint(layout: Layout, viewport: Viewport, ratio: number): void {
    const { canvas, context } = this;
    const width = Math.round(layout.width * ratio);
    const height = Math.round(viewport.height * ratio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width / ratio}px`, height: `${height / ratio}px` });

    context.resetTransform();
    context.clearRect(0, 0, width, height);
    if (this.state.total === 0) return;
    this.paintBoxes(layout, viewport, ratio);
    context.scale(ratio, ratio);
    this.paintLabels(layout, viewport);
  }

  private paintBoxes(layout: Layout, viewport: Viewport, ratio: number): void {
    const { context } = this;
    const gap = Math.max(1, Math.floor(ratio));
    // Setting a fill costs more than a rectangle, so rectangles are gathered by colour.
    const rectangles = new Map<string, number[]>();
    for (let depth = viewport.firstRow; depth <= viewport.lastRow; depth++) {
      const top = Math.round(viewport.topOf(depth) * ratio);
      const height = Math.round((viewport.topOf(depth) + ROW_HEIGHT) * ratio) - top - gap;
      for (const box of layout.row(depth)) {
        const left = Math.round(box.left * ratio);
        const width = Math.round(box.right * ratio) - left;
        if (width === 0) continue;
        const color = this.fillOf(box.node);
        let list = rectangles.get(color);
        if (!list) rectangles.set(color, (list = []));
        list.push(left, top, width > 2 * gap ? width - gap : width, height);
      }
    }
    for (const [color, list] of rectangles) {
      context.fillStyle = color;
      for (let i = 0; i < list.length; i += 4) context.fillRect(list[i], list[i + 1], list[i + 2], list[i + 3]);
    }
  }

  private paintLabels(layout: Layout, viewport: Viewport): void {
    const { context, state } = this;
    const ink = INK[state.theme];
    context.font = FONT;
    context.textBaseline = "middle";
    const letter = context.measureText("m").width;
    for (let depth = viewport.firstRow; depth <= viewport.lastRow; depth++) {
      const y = viewport.topOf(depth) + ROW_HEIGHT / 2;
      for (const { node, left, right } of layout.row(depth)) {
        const space = right - left - 2 * PADDING;
        const room = Math.floor(space / letter);
        if (node === NONE || room < 3) continue;
        const name = state.nameOf(node);
        context.fillStyle = this.isMatch(node) ? ink.matchText : this.isFaded(node) ? ink.fadedText : ink.text;
        context.fillText(fitLabel(name, room), left + PADDING, y, space);
        if (name.length >= room) continue;
        const weight = formatWeight(state.tree.total[node], state.profile.unit);
        if (name.length + weight.length + 2 > room) continue;
        context.fillText(weight, right - PADDING - 1 - weight.length * letter, y);
      }
    }
  }

  private fillOf(node: number): string {
    const { theme, tree, profile } = this.state;
    if (node === NONE) return INK[theme].narrow;
    if (this.isMatch(node)) return MATCH[theme];
    const frame = tree.frame[node];
    const faded = this.isFaded(node);
    const key = frame * 4 + (faded ? 2 : 0) + (theme === "dark" ? 1 : 0);
    let color = this.colors.get(key);
    if (color === undefined) {
      const name = this.state.nameOf(node);
      color = colorOf(categoryOf(name, profile.kinds[frame] ?? "label"), theme, shadeOf(name), faded);
      this.colors.set(key, color);
    }
    return color;
  }

  private isMatch(node: number): boolean {
    const { search, tree } = this.state;
    return search.status === "done" && search.frames[tree.frame[node]] === 1;
  }

  /** Ancestors of the focus are not to scale, and what a search passes over is beside the point. */
  private isFaded(node: number): boolean {
    const { search, tree, focus } = this.state;
    return tree.depth[node] < tree.depth[focus] || (search.status === "done" && search.weight > 0);
  }
}
