// What tables have in their cells.
import { element } from "../../element";
import { formatCount, formatShare, formatWeight } from "../../format";
import { shareBar, type Column } from "../../table";

export const formatNanos = (nanos: number | null): string => (nanos === null ? "" : formatWeight(nanos, "nanoseconds"));
export const formatBytes = (bytes: number | null): string => (bytes === null ? "" : formatWeight(bytes, "bytes"));

/** In a column of counts, the heading gives the unit. */
export function formatAmount(amount: number, unit: string): string {
  return unit === "bytes" || unit === "nanoseconds" ? formatWeight(amount, unit) : formatCount(amount);
}

/** A Java name with its package set back. Where there is no room, it is the package that is cut. */
export function codeName(name: string): HTMLElement {
  const [prefix] = /^(?:[a-z][\w$]*\.)*(?=[A-Z])/.exec(name) ?? [""];
  const cell = element("span", "code-name", element("span", "muted", prefix), element("span", "", name.slice(prefix.length)));
  cell.title = name;
  return cell;
}

export function shareColumn<Row>(amount: (row: Row) => number, total: number): Column<Row> {
  return { label: "Share", width: "4.6rem", numeric: true, cell: (row) => shareBar(formatShare(amount(row), total), amount(row) / total) };
}
