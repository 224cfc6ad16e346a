import type { Orientation } from "./state";

export const ROW_HEIGHT = 20;

/** Maps depths to heights on screen. `scroll` is measured from the root, whichever way up it is. */
export class Viewport {
  readonly firstRow: number;
  readonly lastRow: number;

  constructor(
    readonly orientation: Orientation,
    readonly height: number,
    readonly scroll: number,
  ) {
    this.firstRow = Math.floor(scroll / ROW_HEIGHT);
    this.lastRow = Math.floor((scroll + height) / ROW_HEIGHT);
  }

  topOf(depth: number): number {
    const offset = depth * ROW_HEIGHT - this.scroll;
    return this.orientation === "icicle" ? offset : this.height - offset - ROW_HEIGHT;
  }

  depthAt(y: number): number {
    return Math.floor((this.scroll + (this.orientation === "icicle" ? y : this.height - y)) / ROW_HEIGHT);
  }

  /** The nearest scroll position that shows a row, and `margin` rows on each side if they fit. */
  scrollShowing(depth: number, margin: number): number {
    const spare = Math.max(0, Math.min(margin * ROW_HEIGHT, (this.height - ROW_HEIGHT) / 2));
    const least = (depth + 1) * ROW_HEIGHT + spare - this.height;
    return Math.max(0, least, Math.min(this.scroll, depth * ROW_HEIGHT - spare));
  }
}
