import { ROOT } from "./stacks";
import { FlameTree, type FrameSet } from "./tree";

/** The profile as given: a node's children are what it calls. `origin` is a node of `Stacks`. */
export class CalleeTree extends FlameTree {
  override self(node: number): number {
    if (this.stacks.profile.cut?.inverted) return this.depth[node] === 1 ? this.total[node] : 0;
    return this.stacks.self[this.origin[node]];
  }

  override before(node: number): number {
    return this.stacks.totalBefore[this.origin[node]];
  }

  override leadsTo(frames: FrameSet): (node: number) => boolean {
    const { size, frame, parent, total } = this.stacks;
    const leads = new Uint8Array(size);
    for (let stack = size - 1; stack > ROOT; stack--) {
      if (total[stack] > 0) leads[stack] |= frames[frame[stack]];
      leads[parent[stack]] |= leads[stack];
    }
    return (node) => leads[this.origin[node]] === 1;
  }

  protected override expand(node: number): void {
    const { frame, end, total } = this.stacks;
    const stack = this.origin[node];
    for (let callee = stack + 1; callee < end[stack]; callee = end[callee]) {
      if (total[callee] > 0) this.append(node, frame[callee], total[callee], callee);
    }
  }
}
