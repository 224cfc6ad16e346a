import type { Box, Layout } from "./layout";
import { NONE } from "./stacks";

export type Move = "left" | "right" | "parent" | "child";

/** The drawn frame that a move from `node` reaches, or `node` if there is none. */
export function neighbor(layout: Layout, node: number, move: Move): number {
  const { tree } = layout;
  const drawn = (depth: number): Box[] => layout.row(depth).filter((box) => box.node !== NONE);
  switch (move) {
    case "parent":
      return tree.parent[node] === NONE ? node : tree.parent[node];
    case "child": {
      const children = drawn(tree.depth[node] + 1).filter((box) => tree.parent[box.node] === node);
      return children.sort((a, b) => tree.total[b.node] - tree.total[a.node]).at(0)?.node ?? node;
    }
    default: {
      const row = drawn(tree.depth[node]).map((box) => box.node);
      return row[row.indexOf(node) + (move === "left" ? -1 : 1)] ?? node;
    }
  }
}
