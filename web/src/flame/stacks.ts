import type { Profile } from "./profile";

/** The node that stands for the whole profile, in `Stacks` and in every `FlameTree`. */
export const ROOT = 0;
/** No node, or no frame. */
export const NONE = -1;

/** A profile's nodes in preorder under one root. Each is also a stack: the path that ends in it. */
export class Stacks {
  readonly size: number;
  readonly frame: Int32Array;
  readonly parent: Int32Array;
  /** The first node after each node's subtree. */
  readonly end: Int32Array;
  /** In a differential profile, the sum of both sides, so that what vanished is as wide as what appeared. */
  readonly self: Float64Array;
  readonly total: Float64Array;
  /** The part of `self` and of `total` that is from before the change. Empty unless differential. */
  readonly selfBefore = new Float64Array();
  readonly totalBefore = new Float64Array();
  /** The number of frames in the deepest stack. */
  readonly height: number = 0;

  constructor(readonly profile: Profile) {
    const size = (this.size = profile.frame.length + 1);
    this.frame = new Int32Array(size).fill(NONE);
    this.frame.set(profile.frame, 1);
    this.self = new Float64Array(size);
    this.self.set(profile.self, 1);

    this.parent = new Int32Array(size).fill(NONE);
    const path = [ROOT];
    for (let node = 1; node < size; node++) {
      const depth = profile.depth[node - 1];
      this.parent[node] = path[depth];
      path[depth + 1] = node;
    }
    this.height = path.length - 1;

    if (profile.before) {
      this.selfBefore = new Float64Array(size);
      this.selfBefore.set(profile.before, 1);
      this.totalBefore = this.totalsOf(this.selfBefore);
      this.self = this.self.map((after, node) => after + this.selfBefore[node]);
    }
    this.total = this.totalsOf(this.self);

    this.end = new Int32Array(size);
    for (let node = size - 1; node >= ROOT; node--) {
      this.end[node] ||= node + 1;
      if (node !== ROOT) this.end[this.parent[node]] ||= this.end[node];
    }
  }

  private totalsOf(own: Float64Array): Float64Array<ArrayBuffer> {
    const total = own.slice();
    for (let node = this.size - 1; node > ROOT; node--) total[this.parent[node]] += total[node];
    return total;
  }
}
