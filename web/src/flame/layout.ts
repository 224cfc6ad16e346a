import { NONE } from "./stacks";
import type { FlameTree } from "./tree";

/** Frames narrower than this many CSS pixels are not drawn one by one, nor looked into. */
export const MIN_WIDTH = 2;

export interface Box {
  /** `NONE` for a run of siblings that are each too narrow to draw. */
  node: number;
  left: number;
  right: number;
}

/** Where frames go when `focus` fills `width`. A row is worked out once, when first asked for. */
export class Layout {
  private readonly rows: Box[][] = [];
  private readonly scale: number;
  private isComplete = false;

  constructor(
    readonly tree: FlameTree,
    readonly focus: number,
    readonly width: number,
  ) {
    this.scale = width / tree.total[focus];
    for (let node = focus; node !== NONE; node = tree.parent[node]) this.rows.push([{ node, left: 0, right: width }]);
    this.rows.reverse();
  }

  /** Exact once a row past the last has been asked for; until then, an upper bound. */
  get rowCount(): number {
    return this.isComplete ? this.rows.length : this.tree.stacks.height + 1;
  }

  /** The boxes at a depth, from left to right. */
  row(depth: number): readonly Box[] {
    while (depth >= this.rows.length && !this.isComplete) {
      const row: Box[] = [];
      for (const { node } of this.rows[this.rows.length - 1]) {
        if (node !== NONE) this.placeChildren(node, row);
      }
      if (row.length > 0) this.rows.push(row);
      else this.isComplete = true;
    }
    return this.rows[depth] ?? [];
  }

  nodeAt(x: number, depth: number): number {
    return this.row(depth).find((box) => box.left <= x && x < box.right)?.node ?? NONE;
  }

  boxOf(node: number): Box | undefined {
    return node === NONE ? undefined : this.row(this.tree.depth[node]).find((box) => box.node === node);
  }

  private placeChildren(parent: number, row: Box[]): void {
    const { tree, scale } = this;
    const end = tree.childrenEnd(parent);
    const { start, total, frame } = tree;
    const origin = start[this.focus];
    const minWeight = MIN_WIDTH / scale;
    let run: Box | undefined;
    for (let child = tree.firstChild(parent); child < end; ) {
      const left = (start[child] - origin) * scale;
      if (total[child] >= minWeight && frame[child] !== NONE) {
        row.push({ node: child, left, right: left + total[child] * scale });
        run = undefined;
        child++;
      } else {
        if (!run) row.push((run = { node: NONE, left, right: left }));
        child = this.lastStartingBefore(start[child] + minWeight, child + 1, end);
        run.right = (start[child - 1] + total[child - 1] - origin) * scale;
      }
    }
  }

  /** The last of the siblings `from..to` that starts before `weight`, or `from` if none does. */
  private lastStartingBefore(weight: number, from: number, to: number): number {
    while (to - from > 1) {
      const middle = (from + to) >>> 1;
      if (this.tree.start[middle] < weight) from = middle;
      else to = middle;
    }
    return from;
  }
}
