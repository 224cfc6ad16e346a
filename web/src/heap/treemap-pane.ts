import type { PageContext, Place } from "../api";
import { element } from "../element";
import { formatCount, formatShare } from "../format";
import { simpleName } from "../names";
import { Slot, type Pane } from "../workbench";
import type { Tile } from "./answers";
import { formatBytes } from "./labels";
import { squarify, type Rectangle } from "./squarify";
import { Trail } from "./trail";

// In pixels.
const CAPTION = 18;
const FRAME = 3;
const SMALLEST = 4;
const SMALLEST_CAPTIONED = 44;

/** The dominator tree as nested rectangles, each with the area of what it retains. */
export class TreemapPane implements Pane {
  private readonly trail: Trail;
  private readonly slot = new Slot("fills");
  private readonly map = element("div", "treemap");
  private readonly status = element("p", "treemap-status");
  private readonly tiles = new WeakMap<Element, Tile>();
  private readonly resizes = new ResizeObserver(() => this.draw());
  private whole?: Tile;
  private chosen?: string;

  constructor(
    host: HTMLElement,
    private readonly context: PageContext,
  ) {
    const { map } = this;
    this.trail = new Trail(host, context, "Click inspects, double click or + zooms in");
    host.append(this.slot.element, this.status);
    Object.assign(map, { tabIndex: 0, role: "application", ariaLabel: "Treemap. Arrow keys move between objects, Enter inspects, plus zooms in." });
    this.status.role = "status";
    map.addEventListener("pointerover", ({ target }) => this.point(target as Element));
    map.addEventListener("click", ({ target }) => this.inspect(target as Element));
    map.addEventListener("dblclick", ({ target }) => this.zoom(target as Element));
    map.addEventListener("keydown", (event) => this.press(event));
    this.resizes.observe(map);
  }

  show({ top, object }: Place): void {
    this.chosen = object;
    this.markChosen();
    this.trail.show(top);
    this.slot.fill(top ?? "", async (signal) => {
      this.whole = await this.context.get<Tile>("heap/treemap", { address: top }, signal);
      this.draw();
      return [this.map];
    });
  }

  destroy(): void {
    this.resizes.disconnect();
    this.trail.destroy();
    this.slot.close();
  }

  private draw(): void {
    if (!this.whole) return;
    this.map.replaceChildren(...this.boxesIn(this.whole, { left: 0, top: 0, width: this.map.clientWidth, height: this.map.clientHeight }));
    this.status.textContent = `${formatBytes(this.whole.retainedBytes)} in all. A blank part is the object itself, and what is too small to draw.`;
    this.markChosen();
  }

  private boxesIn({ children, retainedBytes }: Tile, bounds: Rectangle): HTMLElement[] {
    if (Math.min(bounds.width, bounds.height) < SMALLEST) return [];
    return squarify(children.map((child) => child.retainedBytes), retainedBytes, bounds).flatMap(({ left, top, width, height }, i) => {
      if (Math.min(width, height) < SMALLEST) return [];
      const tile = children[i];
      const box = element("div", tile.address === null ? "tile many" : "tile");
      this.tiles.set(box, tile);
      Object.assign(box.style, { left: `${left}px`, top: `${top}px`, width: `${width - 1}px`, height: `${height - 1}px` });
      box.style.setProperty("--paint", `var(--series-${colorOf(tile.class)})`);
      const hasCaption = width >= SMALLEST_CAPTIONED && height >= CAPTION;
      if (hasCaption) box.append(element("span", "", element("b", "", countOf(tile), simpleName(tile.class)), ` ${formatBytes(tile.retainedBytes)}`));
      const inset = hasCaption ? CAPTION : FRAME;
      box.append(...this.boxesIn(tile, { left: FRAME, top: inset, width: width - 2 * FRAME, height: height - inset - FRAME }));
      return [box];
    });
  }

  private markChosen(): void {
    for (const box of this.map.querySelectorAll(".tile")) box.classList.toggle("chosen", this.tiles.get(box)?.address === this.chosen);
  }

  private point(box: Element | null | undefined): void {
    const tile = box && this.tiles.get(box);
    if (!tile || !this.whole) return;
    this.map.querySelector(".pointed")?.classList.remove("pointed");
    box.classList.add("pointed");
    const size = `${formatBytes(tile.retainedBytes)}, ${formatShare(tile.retainedBytes, this.whole.retainedBytes)}`;
    this.status.replaceChildren(element("b", "", size), " ", element("code", "", countOf(tile), tile.class, ` ${tile.address ?? ""}`));
  }

  private inspect(box: Element): void {
    const tile = this.tiles.get(box);
    if (tile) this.context.go(tile.address === null ? { class: tile.class, object: undefined } : { object: tile.address });
  }

  private zoom(box: Element): void {
    const tile = this.tiles.get(box);
    if (tile?.address && tile.children.length > 0) this.context.go({ top: tile.address });
  }

  private press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const box = this.map.querySelector(".pointed") ?? this.map;
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: () => this.point(box.previousElementSibling),
      ArrowRight: () => this.point(box.nextElementSibling),
      ArrowUp: () => this.point(box.parentElement),
      ArrowDown: () => this.point(box.querySelector(".tile")),
      Enter: () => this.inspect(box),
      "+": () => this.zoom(box),
    };
    const action = actions[box === this.map && event.key.startsWith("Arrow") ? "ArrowDown" : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

const countOf = ({ instances }: Tile): string => (instances > 1 ? `${formatCount(instances)} × ` : "");

/** A class keeps its colour, from 1 to 7. */
function colorOf(name: string): number {
  return 1 + (Array.from(name).reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 1009, 0) % 7);
}
