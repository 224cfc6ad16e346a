import type { Page } from "../api";

const PAGE_ROWS = 100;
const PAGES_KEPT = 20;

/** A node whose children are shown. */
export interface Branch<Node> {
  /** Undefined for the top, which has no line of its own. */
  node?: Node;
  parent?: Branch<Node>;
  /** Its place among its siblings. */
  index: number;
  depth: number;
  childCount: number;
  /** Its children that are open too, by their place. */
  open: Map<number, Branch<Node>>;
  pages: Map<number, Promise<Page<Node>>>;
}

/** A node as a line of the outline: child number `index` of `parent`. */
export interface Line<Node> {
  node: Node;
  parent: Branch<Node>;
  index: number;
}

/** A tree as a list of lines. It holds only the open branches, so a node may have millions of children. */
export class Outline<Node> {
  private readonly top: Branch<Node> = { index: 0, depth: 0, childCount: 0, open: new Map(), pages: new Map() };

  constructor(private readonly loadChildren: (node: Node | undefined, offset: number, limit: number) => Promise<Page<Node>>) {}

  async lines(offset: number, limit: number): Promise<Page<Line<Node>>> {
    if (this.top.childCount === 0) this.top.childCount = (await this.page(this.top, 0)).count;
    const count = linesUnder(this.top);
    const places = Array.from({ length: Math.max(0, Math.min(limit, count - offset)) }, (_, i) => locate(this.top, offset + i));
    return { count, rows: await Promise.all(places.map(([parent, index]) => this.line(parent, index))) };
  }

  isOpen({ parent, index }: Line<Node>): boolean {
    return parent.open.has(index);
  }

  /** Returns the line of its first child, if it has one. */
  async open({ node, parent, index }: Line<Node>): Promise<Line<Node> | undefined> {
    const branch: Branch<Node> = { node, parent, index, depth: parent.depth + 1, childCount: 0, open: new Map(), pages: new Map() };
    branch.childCount = (await this.page(branch, 0)).count;
    parent.open.set(index, branch);
    return branch.childCount > 0 ? this.line(branch, 0) : undefined;
  }

  close({ parent, index }: Line<Node>): void {
    parent.open.delete(index);
  }

  /** The number of a branch's own line; -1 for the top. */
  positionOf({ parent, index }: Branch<Node>): number {
    if (!parent) return -1;
    return [...parent.open].reduce((sum, [at, sibling]) => sum + (at < index ? linesUnder(sibling) : 0), this.positionOf(parent) + 1 + index);
  }

  private async line(parent: Branch<Node>, index: number): Promise<Line<Node>> {
    const { rows } = await this.page(parent, Math.floor(index / PAGE_ROWS));
    return { node: rows[index % PAGE_ROWS], parent, index };
  }

  private page({ node, pages }: Branch<Node>, number: number): Promise<Page<Node>> {
    const page = pages.get(number) ?? this.loadChildren(node, number * PAGE_ROWS, PAGE_ROWS);
    pages.set(number, page);
    const [oldest] = pages.keys();
    if (pages.size > PAGES_KEPT) pages.delete(oldest);
    return page;
  }
}

function linesUnder<Node>({ childCount, open }: Branch<Node>): number {
  return [...open.values()].reduce((sum, child) => sum + linesUnder(child), childCount);
}

/** The branch and child that line number `line` under `branch` stands for. */
function locate<Node>(branch: Branch<Node>, line: number): [Branch<Node>, number] {
  let index = line;
  for (const [at, child] of [...branch.open].sort(([a], [b]) => a - b)) {
    if (index <= at) break;
    const under = linesUnder(child);
    if (index <= at + under) return locate(child, index - at - 1);
    index -= under;
  }
  return [branch, index];
}
