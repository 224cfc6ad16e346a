// The pieces that a comparison's small drawings are made of. Positions are fractions of the width.
import { element, percent, type Content } from "../element";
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
  mark.style.left = percent(position);
  return mark;
}

export function markBetween(className: string, from: number, to: number): HTMLElement {
  const mark = markAt(className, Math.min(from, to));
  mark.style.width = percent(Math.abs(to - from));
  return mark;
}
