import { button, element, type Content } from "../element";
import { RowCache, type Load } from "./row-cache";
import { ScaledScroll } from "./scaled-scroll";

/** As in table.css; the heading is as high. */
const ROW_HEIGHT = 26;

export interface Column<Row> {
  label: Content;
  /** A grid track with a fixed least size, such as `6rem` or `minmax(12rem, 1fr)`. */
  width: string;
  numeric?: boolean;
  /** Makes the column sortable, by this key. */
  sort?: string;
  cell: (row: Row) => Content;
}

export interface Sort {
  by: string;
  descending: boolean;
}

export interface TableContent<Row> {
  label: string;
  columns: Column<Row>[];
  load: Load<Row>;
  /** Content with the same key as before keeps its loaded rows. */
  key?: string;
  /** Other rows, but at the same scroll position: a tree with one more branch open. */
  keepPosition?: boolean;
  sort?: Sort;
  onSort?: (sort: Sort) => void;
  /** On a click, Enter or Space. */
  onChoose?: (row: Row, index: number) => void;
  /** Returns whether it used the key. */
  onKey?: (row: Row, key: string, index: number) => boolean;
  isChosen?: (row: Row) => boolean;
  /** Says why there are no rows. */
  empty: string;
}

/** A table of any length in `host`, which must have a height. Only the rows in view are loaded and made. */
export class VirtualTable<Row> {
  private static made = 0;
  private readonly id = `grid${++VirtualTable.made}`;
  private readonly head = withRole("row", element("div", "grid-row grid-head"));
  private readonly body = withRole("rowgroup", element("div", "grid-body"));
  private readonly spacer = element("div", "grid-spacer", element("div", "grid-view", this.head, this.body));
  private readonly scroller = withRole("grid", element("div", "grid-scroller", this.spacer));
  private readonly message = element("p", "empty grid-message");
  private readonly root = element("div", "grid", this.scroller, this.message);
  private readonly scroll = new ScaledScroll(this.scroller, this.spacer, () => this.schedule());
  private readonly resizes = new ResizeObserver(() => this.schedule());
  private content?: TableContent<Row>;
  private rows?: RowCache<Row>;
  /** By their index. */
  private drawn = new Map<number, HTMLElement>();
  /** The row that the keyboard is on. */
  private cursor = 0;
  private pendingFrame = 0;

  constructor(host: HTMLElement) {
    host.append(this.root);
    this.scroller.tabIndex = 0;
    this.scroller.addEventListener("keydown", (event) => this.press(event));
    this.resizes.observe(this.scroller);
  }

  show(content: TableContent<Row>): void {
    if (!this.rows || content.key === undefined || content.key !== this.content?.key) {
      this.rows?.close();
      this.rows = new RowCache(content.load, () => this.render());
      if (!content.keepPosition) this.scroll.moveTo((this.cursor = 0));
    }
    this.content = content;
    this.drawn.clear();
    this.render();
  }

  /** Puts the keyboard's cursor on a row, and scrolls to it. */
  reveal(index: number): void {
    this.cursor = index;
    const lowest = (index + 2) * ROW_HEIGHT - this.scroller.clientHeight;
    this.scroll.moveTo(Math.min(Math.max(this.scroll.top, lowest), index * ROW_HEIGHT));
  }

  destroy(): void {
    this.rows?.close();
    this.resizes.disconnect();
    this.root.remove();
    cancelAnimationFrame(this.pendingFrame);
  }

  private schedule(): void {
    this.pendingFrame ||= requestAnimationFrame(() => this.render());
  }

  private render(): void {
    cancelAnimationFrame(this.pendingFrame);
    this.pendingFrame = 0;
    const { content, rows, scroller } = this;
    if (!content || !rows) return;
    if (rows.count !== undefined) this.scroll.resize((rows.count + 1) * ROW_HEIGHT);
    const first = Math.floor(this.scroll.top / ROW_HEIGHT);
    const end = first + Math.ceil(scroller.clientHeight / ROW_HEIGHT);
    rows.want(first, end);
    this.root.ariaBusy = String(rows.count === undefined);
    // The rows from before stay until the new ones are there.
    if (rows.count === undefined) return;

    if (this.drawn.size === 0) this.drawHead(content);
    const drawn = new Map<number, HTMLElement>();
    const lines = Array.from({ length: Math.max(0, Math.min(end, rows.count) - first) }, (_, i) => {
      const [index, row] = [first + i, rows.at(first + i)];
      if (row === undefined) return element("div", "grid-row grid-loading");
      const line = this.drawn.get(index) ?? this.drawRow(content, row, index);
      line.classList.toggle("grid-cursor", index === this.cursor);
      drawn.set(index, line);
      return line;
    });
    this.drawn = drawn;
    this.place(lines);
    this.body.style.translate = `0 ${first * ROW_HEIGHT - this.scroll.top}px`;
    scroller.ariaRowCount = String(rows.count + 1);
    scroller.setAttribute("aria-activedescendant", `${this.id}-${this.cursor}`);
    this.message.hidden = rows.count > 0;
    this.message.textContent = rows.count > 0 ? "" : (rows.failure?.message ?? content.empty);
  }

  /** Lines that stay are not touched, so that they need no new layout and a click on one is not lost. */
  private place(lines: HTMLElement[]): void {
    for (const line of Array.from(this.body.children)) if (!lines.includes(line as HTMLElement)) line.remove();
    lines.forEach((line, i) => {
      const there = this.body.children.item(i);
      if (there !== line) this.body.insertBefore(line, there);
    });
  }

  private drawHead({ label, columns, sort, onSort }: TableContent<Row>): void {
    this.scroller.ariaLabel = label;
    const least = columns.map((column) => /[\d.]+r?(em|px|ch)/.exec(column.width)?.[0] ?? "0px");
    this.spacer.style.minWidth = `calc(${least.join(" + ")})`;
    this.spacer.style.setProperty("--columns", columns.map((column) => column.width).join(" "));
    const focused = Array.from(this.head.children).findIndex((cell) => cell.contains(document.activeElement));
    this.head.replaceChildren(
      ...columns.map(({ label, numeric = false, sort: by }) => {
        const isSorted = by !== undefined && by === sort?.by;
        const descending = isSorted ? !sort.descending : numeric;
        const title = by === undefined || !onSort ? label : button("", label, () => onSort({ by, descending }));
        const cell = withRole("columnheader", element("div", numeric ? "number" : "", title));
        if (isSorted) cell.ariaSort = sort.descending ? "descending" : "ascending";
        return cell;
      }),
    );
    this.head.children.item(focused)?.querySelector("button")?.focus();
  }

  private drawRow({ columns, onChoose, isChosen }: TableContent<Row>, row: Row, index: number): HTMLElement {
    const cells = columns.map((column) => {
      const content = column.cell(row);
      const cell = withRole("gridcell", element("div", column.numeric ? "number" : "", content));
      if (typeof content === "string" && !column.numeric) cell.title = content;
      return cell;
    });
    const line = withRole("row", element("div", onChoose ? "grid-row grid-choice" : "grid-row", ...cells));
    Object.assign(line, { id: `${this.id}-${index}`, ariaRowIndex: String(index + 2) });
    if (isChosen) line.ariaSelected = String(isChosen(row));
    line.addEventListener("click", () => {
      this.reveal(index);
      onChoose?.(row, index);
    });
    return line;
  }

  private press(event: KeyboardEvent): void {
    if (event.target !== this.scroller || event.altKey || event.metaKey) return;
    const page = Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 1;
    const steps: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    const [step, row] = [steps[event.key], this.rows?.at(this.cursor)];
    if (step !== undefined) {
      this.reveal(Math.max(0, Math.min(this.cursor + step, (this.rows?.count ?? 0) - 1)));
    } else if (row !== undefined && (event.key === "Enter" || event.key === " ")) {
      this.content?.onChoose?.(row, this.cursor);
    } else if (row === undefined || !this.content?.onKey?.(row, event.key, this.cursor)) {
      return;
    }
    event.preventDefault();
  }
}

function withRole(role: string, made: HTMLElement): HTMLElement {
  made.role = role;
  return made;
}
