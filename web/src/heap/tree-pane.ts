import type { Page, PageContext, Place } from "../api";
import { element } from "../element";
import { formatCount } from "../format";
import { className } from "../names";
import { VirtualTable } from "../table";
import type { Pane } from "../workbench";
import type { Dominated, Overview } from "./answers";
import { quoted } from "./labels";
import { objectColumns } from "./object-columns";
import { Outline, type Line } from "./outline";
import { Trail } from "./trail";

/** Opening a node goes on through a child that keeps this share of it, as far as a long list. */
const DOMINANT = 0.7;
const SHORT_LIST = 20;
const MOST_OPENED = 8;

/** The dominator tree, from the GC roots or from the object `top`. */
export class TreePane implements Pane {
  private readonly trail: Trail;
  private readonly table: VirtualTable<Line<Dominated>>;
  private tree?: { top?: string; outline: Outline<Dominated>; ready: Promise<void> };
  private place: Place = {};
  private liveBytes = 0;
  /** Counts the changes to the list of lines. */
  private version = 0;

  constructor(
    host: HTMLElement,
    private readonly context: PageContext,
  ) {
    this.trail = new Trail(host, context, "→ opens, ← closes, Enter inspects");
    this.table = new VirtualTable(host.appendChild(element("div", "fills")));
  }

  show(place: Place): void {
    const { top } = (this.place = place);
    const isNew = !this.tree || this.tree.top !== top;
    if (isNew) {
      const outline = new Outline<Dominated>((node, offset, limit) =>
        this.context.get<Page<Dominated>>("heap/children", { address: node?.address ?? top, offset, limit }),
      );
      this.tree = { top, outline, ready: this.prepare(outline) };
      this.version++;
    }
    this.trail.show(top);
    this.draw(!isNew);
  }

  destroy(): void {
    this.tree = undefined;
    this.trail.destroy();
    this.table.destroy();
  }

  private async prepare(outline: Outline<Dominated>): Promise<void> {
    this.liveBytes = (await this.context.get<Overview>("heap")).totals.strongBytes;
    const largest = (await outline.lines(0, 1)).rows.at(0);
    if (largest && largest.node.childCount <= SHORT_LIST) await openDownwards(outline, largest);
  }

  private draw(keepPosition: boolean): void {
    if (!this.tree) return;
    const { outline, ready } = this.tree;
    this.table.show({
      label: "Dominator tree",
      key: String(this.version),
      keepPosition,
      columns: [
        { label: "Object", width: "minmax(14rem, 1fr)", cell: (line) => this.nameCell(outline, line) },
        ...objectColumns<Line<Dominated>>(({ node }) => node, () => this.liveBytes),
      ],
      load: (offset, limit) => ready.then(() => outline.lines(offset, limit)),
      isChosen: ({ node }) => node.address === this.place.object,
      onChoose: ({ node }) => this.context.go({ object: node.address }),
      onKey: (line, key, index) => this.press(outline, line, key, index),
      empty: "It retains nothing but itself.",
    });
  }

  private nameCell(outline: Outline<Dominated>, line: Line<Dominated>): HTMLElement {
    const { field, class: name, text, childCount } = line.node;
    const twisty = element("span", "twisty");
    if (childCount > 0) {
      Object.assign(twisty, { role: "button", ariaLabel: "Retained objects", ariaExpanded: String(outline.isOpen(line)) });
      twisty.addEventListener("click", (event) => {
        event.stopPropagation();
        void this.toggle(outline, line);
      });
    }
    const cell = element("span", "tree-name", twisty, field === null ? "" : element("code", "field", `${field} `), className(name), ...quoted(text));
    if (childCount > SHORT_LIST) cell.append(" ", element("span", "badge", formatCount(childCount)));
    cell.title = name;
    cell.style.setProperty("--depth", String(line.parent.depth));
    return cell;
  }

  private press(outline: Outline<Dominated>, line: Line<Dominated>, key: string, index: number): boolean {
    const isOpen = outline.isOpen(line);
    if (key === (isOpen ? "ArrowLeft" : "ArrowRight")) void this.toggle(outline, line);
    else if (key === "ArrowRight") this.table.reveal(index + 1);
    else if (key === "ArrowLeft" && line.parent.node) this.table.reveal(outline.positionOf(line.parent));
    return key === "ArrowLeft" || key === "ArrowRight";
  }

  private async toggle(outline: Outline<Dominated>, line: Line<Dominated>): Promise<void> {
    if (outline.isOpen(line)) outline.close(line);
    // The page around reports a failed request, and the branch stays closed.
    else await openDownwards(outline, line).catch(() => undefined);
    this.version++;
    this.draw(true);
  }
}

async function openDownwards(outline: Outline<Dominated>, first: Line<Dominated>): Promise<void> {
  for (let line = first, opened = 0; opened < MOST_OPENED && line.node.childCount > 0; opened++) {
    const largest = await outline.open(line);
    if (!largest || largest.node.childCount > SHORT_LIST || (largest.node.retainedBytes ?? 0) < DOMINANT * (line.node.retainedBytes ?? 0)) return;
    line = largest;
  }
}
