import { ROOT } from "./stacks";
import type { FlameTree } from "./tree";

/** How a frame of a differential profile changed, in the order of the legend. */
export const TRENDS = {
  muchLess: { sign: "▼ ", name: "Halved or gone" },
  less: { sign: "▽ ", name: "Less" },
  same: { sign: "", name: "Little change" },
  more: { sign: "△ ", name: "More" },
  muchMore: { sign: "▲ ", name: "Doubled or new" },
} as const;

export type Trend = keyof typeof TRENDS;

/** Colour would only show noise for a change below these shares of the frame, and of the whole graph. */
const LEAST_OF_FRAME = 0.05;
const LEAST_OF_ALL = 0.001;

/** A node's total before and after. */
export function sidesOf(tree: FlameTree, node: number): [before: number, after: number] {
  const total = tree.total[node];
  const before = tree.before(node);
  // Sums of fractions taken in another order leave a residue.
  return [before, total - before < total * 1e-9 ? 0 : total - before];
}

export function trendOf(tree: FlameTree, node: number): Trend {
  const [before, after] = sidesOf(tree, node);
  if (Math.abs(after - before) < Math.max(LEAST_OF_FRAME * before, LEAST_OF_ALL * tree.total[ROOT])) return "same";
  if (after > before) return after >= 2 * before ? "muchMore" : "more";
  return 2 * after <= before ? "muchLess" : "less";
}
