import { escapePattern } from "../names";
import { ROOT, type Stacks } from "./stacks";
import type { FlameTree, FrameSet } from "./tree";

export interface Query {
  text: string;
  regex: boolean;
}

/** The names that match, ignoring case; undefined if the query is not a valid regular expression. */
export function matchFrames(names: readonly string[], { text, regex }: Query): FrameSet | undefined {
  let pattern: RegExp;
  try {
    pattern = new RegExp(regex ? text : escapePattern(text), "i");
  } catch {
    return undefined;
  }
  return Uint8Array.from(names, (name) => Number(pattern.test(name)));
}

/** The weight of the stacks that hold any of the frames, each stack counted once. */
export function matchedWeight(stacks: Stacks, frames: FrameSet, total = stacks.total): number {
  const { size, frame, end } = stacks;
  let weight = 0;
  for (let node = ROOT + 1; node < size; ) {
    if (frames[frame[node]]) {
      weight += total[node];
      node = end[node];
    } else {
      node++;
    }
  }
  return weight;
}

/** The matching nodes that have no match above them, heaviest first. */
export function* heaviestMatches(tree: FlameTree, frames: FrameSet): Generator<number, undefined> {
  const leadsToMatch = tree.leadsTo(frames);
  const pending = new NodeHeap(tree);
  for (let node: number | undefined = ROOT; node !== undefined; node = pending.pop()) {
    if (frames[tree.frame[node]]) {
      yield node;
    } else {
      for (let child = tree.firstChild(node); child < tree.childrenEnd(node); child++) {
        if (leadsToMatch(child)) pending.push(child);
      }
    }
  }
}

/** A binary heap that gives the heaviest node first. */
class NodeHeap {
  private readonly nodes: number[] = [];

  constructor(private readonly tree: FlameTree) {}

  push(node: number): void {
    const { nodes } = this;
    let hole = nodes.length;
    for (; hole > 0 && this.precedes(node, nodes[(hole - 1) >> 1]); hole = (hole - 1) >> 1) {
      nodes[hole] = nodes[(hole - 1) >> 1];
    }
    nodes[hole] = node;
  }

  pop(): number | undefined {
    const { nodes } = this;
    const last = nodes.pop();
    if (last === undefined || nodes.length === 0) return last;
    const first = nodes[0];
    let hole = 0;
    for (let child = 1; child < nodes.length; hole = child, child = 2 * hole + 1) {
      if (child + 1 < nodes.length && this.precedes(nodes[child + 1], nodes[child])) child++;
      if (!this.precedes(nodes[child], last)) break;
      nodes[hole] = nodes[child];
    }
    nodes[hole] = last;
    return first;
  }

  // Among equals the deeper goes first, so that one path is followed to its match before the next.
  private precedes(a: number, b: number): boolean {
    const { total, depth, start } = this.tree;
    return (total[a] - total[b] || depth[a] - depth[b] || start[b] - start[a]) > 0;
  }
}
