import { NONE, ROOT, type Stacks } from "./stacks";

/** One flag for each of a profile's names. */
export type FrameSet = Uint8Array;

function doubled<Column extends Int32Array | Float64Array>(column: Column, kind: new (length: number) => Column): Column {
  const larger = new kind(column.length * 2);
  larger.set(column);
  return larger;
}

/**
 * The tree on screen, in columns. Nodes are made when their parent is first looked into, since a
 * whole inverted tree can be a thousand times larger than the profile. Siblings have consecutive
 * numbers, so that a position among them is found by bisection.
 */
export abstract class FlameTree {
  frame = new Int32Array(256);
  parent = new Int32Array(256);
  depth = new Int32Array(256);
  /** The weight to the left of each node. */
  start = new Float64Array(256);
  total = new Float64Array(256);
  /** Where each node came from; its meaning is the subclass's. */
  protected origin = new Int32Array(256);
  /** 0 until the node is expanded. */
  private childrenFrom = new Int32Array(256);
  private childrenTo = new Int32Array(256);
  private size = 1;

  constructor(readonly stacks: Stacks) {
    this.frame[ROOT] = this.parent[ROOT] = NONE;
    this.total[ROOT] = stacks.total[ROOT];
  }

  /** A test of whether a node, or any node under it, is one of these frames. */
  abstract leadsTo(frames: FrameSet): (node: number) => boolean;

  /** The weight of the stacks through this node in which its frame is the innermost. */
  abstract self(node: number): number;

  /** The part of a node's total that is from before the change, in a differential profile. */
  abstract before(node: number): number;

  /** Calls `append` for each child, from left to right. */
  protected abstract expand(node: number): void;

  firstChild(node: number): number {
    if (!this.isExpanded(node)) {
      this.childrenFrom[node] = this.size;
      this.expand(node);
      this.childrenTo[node] = this.size;
    }
    return this.childrenFrom[node];
  }

  /** One past the last child. */
  childrenEnd(node: number): number {
    this.firstChild(node);
    return this.childrenTo[node];
  }

  /** The node that these names lead to from the root, or the last one on the way that exists. */
  find(path: readonly string[]): number {
    const { names } = this.stacks.profile;
    let node = ROOT;
    for (const name of path) {
      const end = this.childrenEnd(node);
      let child = this.firstChild(node);
      while (child < end && names[this.frame[child]] !== name) child++;
      if (child === end) break;
      node = child;
    }
    return node;
  }

  pathTo(last: number): string[] {
    const path: string[] = [];
    for (let node = last; node !== ROOT; node = this.parent[node]) path.push(this.stacks.profile.names[this.frame[node]]);
    return path.reverse();
  }

  protected isExpanded(node: number): boolean {
    return this.childrenFrom[node] !== 0;
  }

  protected append(parent: number, frame: number, total: number, origin: number): void {
    if (this.size === this.frame.length) this.grow();
    const node = this.size++;
    const isFirst = node === this.childrenFrom[parent];
    this.start[node] = isFirst ? this.start[parent] : this.start[node - 1] + this.total[node - 1];
    this.frame[node] = frame;
    this.parent[node] = parent;
    this.depth[node] = this.depth[parent] + 1;
    this.total[node] = total;
    this.origin[node] = origin;
  }

  private grow(): void {
    for (const column of ["frame", "parent", "depth", "origin", "childrenFrom", "childrenTo"] as const) {
      this[column] = doubled(this[column], Int32Array);
    }
    this.start = doubled(this.start, Float64Array);
    this.total = doubled(this.total, Float64Array);
  }
}
