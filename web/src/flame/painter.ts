import { describeChange, formatWeight } from "../format";
import { categoryOf } from "./category";
import { sidesOf, trendOf, TRENDS } from "./difference";
import { fitLabel } from "./label";
import type { Layout } from "./layout";
import { colorOf, INK, shadeOf } from "./palette";
import type { Profile } from "./profile";
import { NONE } from "./stacks";
import type { FlameState } from "./state";
import { ROW_HEIGHT, type Viewport } from "./viewport";

// Fixed width, so that labels are fitted without being measured.
const FONT = '11.5px ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';
const PADDING = 4;
const MATCH = { light: colorOf("match", "light"), dark: colorOf("match", "dark") };

function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser gives no 2D canvas.");
  return context;
}

function resize(canvas: HTMLCanvasElement, width: number, height: number): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** Draws the rows in view. It works in device pixels, so that edges are sharp at any pixel ratio. */
export class Painter {
  private readonly context: CanvasRenderingContext2D;
  private readonly lines = contextOf(document.createElement("canvas"));
  private readonly colorPixels = new Map<string, number>();
  /** Four for each frame, by theme and fading; 0 until first used. */
  private framePixels = new Uint32Array();
  private painted?: Profile;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly state: FlameState,
  ) {
    this.context = contextOf(canvas);
  }

  paint(layout: Layout, viewport: Viewport, ratio: number): void {
    const { canvas, context } = this;
    const width = Math.round(layout.width * ratio);
    const height = Math.round(viewport.height * ratio);
    resize(canvas, width, height);
    Object.assign(canvas.style, { width: `${width / ratio}px`, height: `${height / ratio}px` });

    context.resetTransform();
    context.clearRect(0, 0, width, height);
    if (this.state.total === 0 || width === 0) return;
    if (this.painted !== this.state.profile) {
      this.painted = this.state.profile;
      this.framePixels = new Uint32Array(4 * (this.painted.names.length + 1));
    }
    this.paintBoxes(layout, viewport, ratio);
    context.scale(ratio, ratio);
    this.paintLabels(layout, viewport);
  }

  /**
   * A rectangle for each of 20,000 boxes would take longer than a frame lasts. So each row is
   * written as one line of pixels, which is then stretched to the row's height.
   */
  private paintBoxes(layout: Layout, viewport: Viewport, ratio: number): void {
    const { context, lines } = this;
    const { width } = this.canvas;
    const { firstRow, lastRow } = viewport;
    const gap = Math.max(1, Math.floor(ratio));
    const image = new ImageData(width, lastRow - firstRow + 1);
    for (let line = 0; line < image.height; line++) {
      const pixels = new Uint32Array(image.data.buffer, 4 * width * line, width);
      for (const box of layout.row(firstRow + line)) {
        const left = Math.round(box.left * ratio);
        const right = Math.round(box.right * ratio);
        const pixel = this.pixelOf(box.node);
        for (let x = left, end = right - left > 2 * gap ? right - gap : right; x < end; x++) pixels[x] = pixel;
      }
    }
    resize(lines.canvas, width, image.height);
    lines.putImageData(image, 0, 0);

    context.imageSmoothingEnabled = false;
    for (let line = 0; line < image.height && layout.row(firstRow + line).length > 0; line++) {
      const y = viewport.topOf(firstRow + line);
      const top = Math.round(y * ratio);
      context.drawImage(lines.canvas, 0, line, width, 1, 0, top, width, Math.round((y + ROW_HEIGHT) * ratio) - top - gap);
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
        if (node === NONE || space < letter) continue;
        const sign = state.profile.before ? TRENDS[trendOf(state.tree, node)].sign : "";
        const room = Math.floor(space / letter) - sign.length;
        const name = state.nameOf(node);
        context.fillStyle = this.isMatch(node) ? ink.matchText : this.isFaded(node) ? ink.fadedText : ink.text;
        const label = (sign + fitLabel(name, room)).trimEnd();
        if (label !== "") context.fillText(label, left + PADDING, y, space);
        if (name.length >= room) continue;
        const weight = state.profile.before ? describeChange(...sidesOf(state.tree, node)) : formatWeight(state.tree.total[node], state.profile.unit);
        if (name.length + weight.length + 2 > room) continue;
        context.fillText(weight, right - PADDING - 1 - weight.length * letter, y);
      }
    }
  }

  private pixelOf(node: number): number {
    const { theme, tree, profile } = this.state;
    if (node === NONE) return this.pixelOfColor(INK[theme].narrow);
    if (this.isMatch(node)) return this.pixelOfColor(MATCH[theme]);
    const frame = tree.frame[node];
    const faded = this.isFaded(node);
    if (profile.before) return this.pixelOfColor(colorOf(trendOf(tree, node), theme, 0, faded));
    const key = (frame + 1) * 4 + (faded ? 2 : 0) + (theme === "dark" ? 1 : 0);
    if (this.framePixels[key] === 0) {
      const name = this.state.nameOf(node);
      const category = frame === NONE ? "label" : categoryOf(name, profile.kinds[frame]);
      this.framePixels[key] = this.pixelOfColor(colorOf(category, theme, shadeOf(name), faded));
    }
    return this.framePixels[key];
  }

  private pixelOfColor(color: string): number {
    let pixel = this.colorPixels.get(color);
    if (pixel === undefined) {
      // A canvas gives any opaque colour back as #rrggbb.
      this.lines.fillStyle = color;
      const rgb = parseInt(this.lines.fillStyle.slice(1), 16);
      [pixel] = new Uint32Array(Uint8Array.of(rgb >> 16, rgb >> 8, rgb, 255).buffer);
      this.colorPixels.set(color, pixel);
    }
    return pixel;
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
