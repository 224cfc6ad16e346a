import { element } from "../element";
import { describeChange, formatDifference, formatShare, formatWeight } from "../format";
import { CATEGORY_NAMES, categoryOf } from "./category";
import { sidesOf } from "./difference";
import type { FrameKind } from "./profile";
import { NONE, ROOT } from "./stacks";
import type { FlameState } from "./state";
import { ROW_HEIGHT } from "./viewport";

const TIERS: Partial<Record<FrameKind, string>> = {
  interpreted: "interpreted",
  c1: "compiled by C1",
  compiled: "compiled",
  inlined: "inlined",
};
const MARGIN = 6;

/** The name and figures of one frame. Screen readers announce it as the arrow keys move. */
export class Tooltip {
  readonly element = element("div", "flame-tooltip");

  constructor(private readonly state: FlameState) {
    this.element.role = "status";
    this.hide();
  }

  /** Shows it at `x`, clear of the row at `rowTop`, inside the parent's bounds. */
  show(node: number, x: number, rowTop: number, bounds: { width: number; height: number }): void {
    const tip = this.element;
    tip.replaceChildren(...this.describe(node));
    tip.hidden = false;
    const below = rowTop + ROW_HEIGHT + MARGIN;
    const above = rowTop - MARGIN - tip.offsetHeight;
    // On the side of the root if there is room, so that the frame's children stay in view.
    const goesBelow = this.state.orientation === "flame" ? below + tip.offsetHeight <= bounds.height : above < 0;
    const top = goesBelow ? below : above;
    const left = Math.min(x + MARGIN, bounds.width - tip.offsetWidth);
    tip.style.translate = `${Math.round(Math.max(0, left))}px ${Math.round(Math.max(0, top))}px`;
  }

  hide(): void {
    this.element.hidden = true;
  }

  private describe(node: number): HTMLElement[] {
    const { tree, profile } = this.state;
    const name = this.state.nameOf(node);
    const lines = profile.before ? this.differences(node) : this.weights(node);
    const figures = element("table", "", ...lines.map((cells) => element("tr", "", ...cells.map((cell) => element("td", "", cell)))));
    const parts: HTMLElement[] = [element("div", "flame-name", name), figures];
    if (tree.frame[node] !== NONE) {
      const kind = profile.kinds[tree.frame[node]];
      parts.push(element("div", "flame-kind", [CATEGORY_NAMES[categoryOf(name, kind)], TIERS[kind]].filter(Boolean).join(", ")));
    }
    return parts;
  }

  private weights(node: number): string[][] {
    const { tree, profile, total, focus } = this.state;
    const line = (title: string, weight: number): string[] => [title, formatWeight(weight, profile.unit), formatShare(weight, total)];
    const lines = [line("Total", tree.total[node]), line("Self", tree.self(node))];
    if (focus !== ROOT && tree.depth[node] > tree.depth[focus]) lines.push(["Of zoomed", "", formatShare(tree.total[node], tree.total[focus])]);
    return lines;
  }

  private differences(node: number): string[][] {
    const { tree, profile } = this.state;
    const [before, after] = sidesOf(tree, node);
    const [allBefore, allAfter] = sidesOf(tree, ROOT);
    return [
      ["Before", formatWeight(before, profile.unit), formatShare(before, allBefore)],
      ["After", formatWeight(after, profile.unit), formatShare(after, allAfter)],
      ["Change", formatDifference(after - before, profile.unit), describeChange(before, after)],
    ];
  }
}
