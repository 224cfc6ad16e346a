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
  readonly self: Float64Array;
  readonly total: Float64Array;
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

    this.total = this.self.slice();
    this.end = new Int32Array(size);
    for (let node = size - 1; node >= ROOT; node--) {
      this.end[node] ||= node + 1;
      if (node === ROOT) break;
      const parent = this.parent[node];
      this.total[parent] += this.total[node];
      this.end[parent] ||= this.end[node];
    }
  }
}
