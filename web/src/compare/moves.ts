import { button, element, figureColumn, table, type Content } from "../element";
import { describeChange, formatDifference, formatWeight } from "../format";
import { groupBy } from "../group-by";
import type { Move } from "./comparison";
import { markAt, markBetween } from "./marks";

const TITLES: Partial<Record<string, string>> = { cpu: "CPU", alloc: "Allocation", lock: "Lock waits", io: "I/O", class: "Classes", retainer: "Retainers" };

/** A table for each profile of what accounts for the change. */
export function movesSection(moves: Move[], onMove?: (move: Move) => void): HTMLElement {
  const groups = groupBy(moves, ({ subject, profile }) => `${subject ?? ""} ${profile}`);
  return element("section", "", element("h2", "", "Where it moved"), ...groups.map(([, group]) => movesCard(group, onMove)));
}

function movesCard(moves: Move[], onMove?: (move: Move) => void): HTMLElement {
  const { profile, subject, per } = moves[0];
  const largest = Math.max(...moves.map(({ before, after }) => Math.abs(after - before))) || 1;
  const rows = moves.map((move): Content[] => {
    const { before, after, unit, noise } = move;
    const name = element("code", "", move.name);
    const bar = markBetween(`bar ${noise ? "neutral" : after > before ? "critical" : "good"}`, 0.5, (1 + (after - before) / largest) / 2);
    return [
      onMove ? button("link", name, () => onMove(move)) : name,
      formatWeight(before, unit),
      formatWeight(after, unit),
      element(noise ? "span" : "b", "", formatDifference(after - before, unit)),
      element("div", "plot", markAt("zero", 0.5), bar),
      noise ? element("span", "badge", "within noise") : describeChange(before, after),
    ];
  });
  const title = element("h3", "", TITLES[profile] ?? profile, per === "dump" ? "" : ` per ${per}`, subject === null ? "" : `: ${subject}`);
  const figures = ["Before", "After", "Difference"].map(figureColumn);
  return element("div", "card moves", table([{ title }, ...figures, { title: "", className: "drawing" }, figureColumn("Change")], rows));
}
