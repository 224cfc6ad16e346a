// The pieces that a comparison's small drawings are made of. Positions are fractions of the width.
import { element, type Content } from "../element";
import type { Verdict } from "./comparison";

export const SIDES = ["before", "after"] as const;

export const VERDICTS: Record<Verdict, { tone: string; label: string }> = {
  better: { tone: "good", label: "✓ Better" },
  worse: { tone: "critical", label: "✕ Worse" },
  same: { tone: "info", label: "= Same" },
  inconclusive: { tone: "neutral", label: "? Inconclusive" },
};

export function markAt(className: string, position: number, ...content: Content[]): HTMLElement {
  const mark = element("span", className, ...content);
  mark.style.left = `${100 * position}%`;
  return mark;
}

export function markBetween(className: string, from: number, to: number): HTMLElement {
  const mark = markAt(className, Math.min(from, to));
  mark.style.width = `${100 * Math.abs(to - from)}%`;
  return mark;
}

/** Keeps the order in which the keys first occur. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}
