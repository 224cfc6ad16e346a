// A profile as a table.
import type { Page } from "../../api";
import { formatCount } from "../../format";
import type { Column } from "../../table";
import { codeName, formatAmount, shareColumn } from "../parts/cells";

export interface Row {
  name: string;
  self: number;
  total: number;
  samples: number;
}

export interface Top extends Page<Row> {
  title: string;
  unit: string;
  total: number;
  samples: number;
  notes: string[];
}

export function nameColumn(label: string, isCode: boolean): Column<Row> {
  return { label, width: "minmax(9rem, 1fr)", sort: "name", cell: ({ name }) => (isCode ? codeName(name) : name) };
}

export function amountColumn(label: string, key: "self" | "total", { unit }: Top): Column<Row> {
  return { label, width: "4.8rem", numeric: true, sort: key, cell: (row) => formatAmount(row[key], unit) };
}

export function samplesColumn(label: string): Column<Row> {
  return { label, width: "4.8rem", numeric: true, sort: "samples", cell: ({ samples }) => formatCount(samples) };
}

/** Frames have a weight of their own and one with their callees; a thread or a class has only one. */
export function rankingColumns(label: string, by: string, top: Top): Column<Row>[] {
  const share = shareColumn<Row>((row) => row.self, top.total);
  if (by === "thread" || by === "target") {
    return [nameColumn(label, by === "target"), amountColumn("Total", "self", top), share, samplesColumn("Samples")];
  }
  return [nameColumn(label, true), amountColumn("Self", "self", top), share, amountColumn("Total", "total", top)];
}
