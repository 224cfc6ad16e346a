import { ROOT } from "./stacks";
import { FlameTree, type FrameSet } from "./tree";

/** The profile as recorded: a node's children are what it calls. `origin` is a node of `Stacks`. */
export class CalleeTree extends FlameTree {
  override self(node: number): number {
    return this.stacks.self[this.origin[node]];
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
