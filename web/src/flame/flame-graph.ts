import { element } from "../element";
import { Layout } from "./layout";
import { neighbor, type Move } from "./navigation";
import { Painter } from "./painter";
import { NONE } from "./stacks";
import type { FlameState, Orientation } from "./state";
import { Tooltip } from "./tooltip";
import { ROW_HEIGHT, Viewport } from "./viewport";

/** Rows laid out beyond those in view, so that the scroll bar of most graphs is exact at once. */
const LOOKAHEAD = 16;
/** Rows kept in view on each side of a frame that was zoomed to. */
const CONTEXT = 4;

const ARROWS: Record<Orientation, Partial<Record<string, Move>>> = {
  flame: { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "child", ArrowDown: "parent" },
  icicle: { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "parent", ArrowDown: "child" },
};

/**
 * Shows a `FlameState` in `host`, which must have a height. The canvas is
 * only as large as the host; an empty scroller lies over it and takes the input.
 */
export class FlameGraph {
  private readonly canvas = element("canvas", "");
  private readonly outline = element("div", "flame-outline");
  private readonly spacer = element("div", "flame-spacer");
  private readonly scroller = element("div", "flame-scroller", this.spacer);
  private readonly root: HTMLElement;
  private readonly painter: Painter;
  private readonly tooltip: Tooltip;
  private readonly resizes = new ResizeObserver(() => this.schedule());
  private readonly unsubscribe: () => void;
  private layout: Layout;
  private viewport: Viewport;
  /** Where the mouse is, or the frame that the keyboard is on. */
  private cursor?: { x: number; y: number } | { node: number };
  private pendingFrame = 0;

  constructor(
    host: HTMLElement,
    private readonly state: FlameState,
  ) {
    this.painter = new Painter(this.canvas, state);
    this.tooltip = new Tooltip(state);
    this.layout = new Layout(state.tree, state.focus, 0);
    this.viewport = new Viewport(state.orientation, 0, 0);
    this.root = element("div", "flame-graph", this.canvas, this.outline, this.scroller, this.tooltip.element);
    host.append(this.root);

    const { scroller } = this;
    scroller.tabIndex = 0;
    scroller.role = "application";
    scroller.ariaLabel = "Flame graph. Arrow keys move between frames, Enter zooms, Escape zooms out.";
    scroller.addEventListener("scroll", () => this.schedule());
    scroller.addEventListener("pointermove", (event) => this.point(event));
    scroller.addEventListener("pointerleave", () => this.point(undefined));
    scroller.addEventListener("blur", () => this.point(undefined));
    scroller.addEventListener("click", (event) => this.click(event));
    scroller.addEventListener("keydown", (event) => this.press(event));
    this.resizes.observe(scroller);
    this.unsubscribe = state.subscribe(() => this.schedule());
    this.render();
  }

  focus(): void {
    this.scroller.focus();
  }

  destroy(): void {
    this.unsubscribe();
    this.resizes.disconnect();
    this.root.remove();
    cancelAnimationFrame(this.pendingFrame);
  }

  private schedule(): void {
    this.pendingFrame ||= requestAnimationFrame(() => this.render());
  }

  /** Paints now, and not at the next frame. */
  render(): void {
    cancelAnimationFrame(this.pendingFrame);
    this.pendingFrame = 0;
    const { scroller, layout: old } = this;
    const { tree, focus, orientation } = this.state;
    const { clientWidth: width, clientHeight: height } = scroller;

    let scroll = this.scrolled();
    if (old.tree !== tree || old.focus !== focus || old.width !== width) this.layout = new Layout(tree, focus, width);
    if (old.tree !== tree || old.focus !== focus) {
      scroll = new Viewport(orientation, height, scroll).scrollShowing(tree.depth[focus], CONTEXT);
      if (this.cursor && "node" in this.cursor) this.cursor = { node: focus };
    }

    this.layout.row(new Viewport(orientation, height, scroll).lastRow + LOOKAHEAD);
    this.spacer.style.height = `${this.layout.rowCount * ROW_HEIGHT}px`;
    this.root.dataset.orientation = orientation;
    this.scrollTo(scroll);
    this.viewport = new Viewport(orientation, height, this.scrolled());
    this.painter.paint(this.layout, this.viewport, devicePixelRatio);
    this.showCursor();
  }

  // A flame's scroller runs from the bottom up, where `scrollTop` counts down from zero.
  private get scrollSign(): number {
    return this.root.dataset.orientation === "flame" ? -1 : 1;
  }

  private scrolled(): number {
    return Math.max(0, this.scroller.scrollTop * this.scrollSign);
  }

  private scrollTo(scroll: number): void {
    if (scroll !== this.scrolled()) this.scroller.scrollTop = scroll * this.scrollSign;
  }

  private cursorNode(): number {
    const { cursor, layout, viewport } = this;
    if (!cursor || this.state.total === 0) return NONE;
    return "node" in cursor ? cursor.node : layout.nodeAt(cursor.x, viewport.depthAt(cursor.y));
  }

  /** The outline and tooltip are elements, so that hovering repaints nothing. */
  private showCursor(): void {
    if (this.pendingFrame) return;
    const { cursor, layout, viewport } = this;
    const box = layout.boxOf(this.cursorNode());
    this.outline.hidden = !box;
    this.scroller.style.cursor = box ? "pointer" : "";
    if (!box || !cursor) {
      this.tooltip.hide();
      return;
    }
    const top = viewport.topOf(layout.tree.depth[box.node]);
    Object.assign(this.outline.style, {
      translate: `${Math.round(box.left)}px ${top}px`,
      width: `${Math.round(box.right) - Math.round(box.left) - 1}px`,
      height: `${ROW_HEIGHT - 1}px`,
    });
    this.tooltip.show(box.node, "x" in cursor ? cursor.x : box.left, top, { width: layout.width, height: viewport.height });
  }

  private point(event: MouseEvent | undefined): void {
    const { left, top } = this.root.getBoundingClientRect();
    this.cursor = event && { x: event.clientX - left, y: event.clientY - top };
    this.showCursor();
  }

  private click(event: MouseEvent): void {
    if (this.pendingFrame) this.render();
    this.point(event);
    const node = this.cursorNode();
    if (node === NONE) return;
    this.cursor = { node };
    this.state.zoom(node);
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.pendingFrame) this.render();
    const node = this.layout.boxOf(this.cursorNode())?.node ?? this.state.focus;
    const move = ARROWS[this.state.orientation][event.key];
    if (move) {
      const next = neighbor(this.layout, node, move);
      this.cursor = { node: next };
      this.scrollTo(this.viewport.scrollShowing(this.layout.tree.depth[next], 1));
      this.schedule();
    } else if (event.key === "Enter") {
      this.state.zoom(node);
    } else if (event.key === "Escape") {
      this.cursor = undefined;
      this.state.resetZoom();
    } else {
      return;
    }
    event.preventDefault();
  }
}
