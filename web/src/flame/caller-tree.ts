import { NONE, ROOT, type Stacks } from "./stacks";
import { FlameTree, type FrameSet } from "./tree";

/**
 * The profile inverted: stacks merge from their innermost frames, and a node's children are its
 * callers. Each node owns a run of the weighted stacks, which starts at `origin`. Expanding it sorts
 * that run by next caller, in place, so that memory follows the profile and not the inverted tree.
 */
export class CallerTree extends FlameTree {
  /** For each weighted stack, the part not yet merged, and the stack itself. */
  private readonly rest: Int32Array;
  private readonly whole: Int32Array;
  private readonly knownBefore = new Map<number, number>();
  /** For each node, where its run ends. */
  private readonly runEnd: number[];
  // Scratch space of the counting sort. Buckets are frames plus one; bucket 0 is for spent stacks.
  private readonly sortedRest: Int32Array;
  private readonly sortedWhole: Int32Array;
  private readonly bucketNext: Int32Array;
  private readonly bucketTotal: Float64Array;

  constructor(stacks: Stacks) {
    super(stacks);
    const weighted: number[] = [];
    for (let stack = 1; stack < stacks.size; stack++) {
      if (stacks.self[stack] > 0) weighted.push(stack);
    }
    this.rest = new Int32Array(weighted);
    this.whole = new Int32Array(weighted);
    this.runEnd = [weighted.length];
    this.sortedRest = new Int32Array(weighted.length);
    this.sortedWhole = new Int32Array(weighted.length);
    this.bucketNext = new Int32Array(stacks.profile.names.length + 1);
    this.bucketTotal = new Float64Array(stacks.profile.names.length + 1);
  }

  override self(node: number): number {
    return this.depth[node] === 1 ? this.total[node] : 0;
  }

  override before(node: number): number {
    let sum = this.knownBefore.get(node);
    if (sum === undefined) {
      sum = 0;
      for (let i = this.origin[node]; i < this.runEnd[node]; i++) sum += this.stacks.selfBefore[this.whole[i]];
      this.knownBefore.set(node, sum);
    }
    return sum;
  }

  override leadsTo(frames: FrameSet): (node: number) => boolean {
    const { size, frame, parent } = this.stacks;
    const holds = new Uint8Array(size);
    for (let stack = 1; stack < size; stack++) holds[stack] = frames[frame[stack]] | holds[parent[stack]];

    // Stacks under expanded nodes have moved on, so their frames are looked for in those nodes.
    return (top) => {
      const pending = [top];
      for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
        if (frames[this.frame[node]] === 1) return true;
        if (this.isExpanded(node)) {
          for (let child = this.firstChild(node); child < this.childrenEnd(node); child++) pending.push(child);
        } else {
          for (let i = this.origin[node]; i < this.runEnd[node]; i++) if (holds[this.rest[i]]) return true;
        }
      }
      return false;
    };
  }

  protected override expand(node: number): void {
    const { frame, parent, self } = this.stacks;
    const { rest, whole, sortedRest, sortedWhole, bucketNext, bucketTotal } = this;
    const from = this.origin[node];
    const to = this.runEnd[node];

    const buckets: number[] = [];
    for (let i = from; i < to; i++) {
      const bucket = frame[rest[i]] + 1;
      if (bucketNext[bucket]++ === 0) buckets.push(bucket);
      bucketTotal[bucket] += self[whole[i]];
    }

    let next = from;
    for (const bucket of buckets.sort(this.byName)) {
      const count = bucketNext[bucket];
      if (bucket - 1 !== NONE) {
        this.append(node, bucket - 1, bucketTotal[bucket], next);
        this.runEnd.push(next + count);
      }
      bucketNext[bucket] = next;
      next += count;
    }

    for (let i = from; i < to; i++) {
      const place = bucketNext[frame[rest[i]] + 1]++;
      sortedRest[place] = Math.max(parent[rest[i]], ROOT);
      sortedWhole[place] = whole[i];
    }
    for (let i = from; i < to; i++) {
      rest[i] = sortedRest[i];
      whole[i] = sortedWhole[i];
    }
    for (const bucket of buckets) bucketNext[bucket] = bucketTotal[bucket] = 0;
  }

  private readonly byName = (a: number, b: number): number => {
    const { names } = this.stacks.profile;
    if (a === 0 || b === 0 || names[a - 1] === names[b - 1]) return a - b;
    return names[a - 1] < names[b - 1] ? -1 : 1;
  };
}
