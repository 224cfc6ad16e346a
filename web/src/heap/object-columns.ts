import { element } from "../element";
import { formatShare } from "../format";
import { shareBar, type Column } from "../table";
import type { HeapObject } from "./answers";
import { formatBytes } from "./labels";

/** The figures of a table of objects. The bars are shares of `whole()`. */
export function objectColumns<Row>(objectOf: (row: Row) => HeapObject, whole: () => number): Column<Row>[] {
  const retained = (row: Row): number => objectOf(row).retainedBytes ?? 0;
  return [
    { label: "Retained", width: "7rem", numeric: true, cell: (row) => shareBar(formatBytes(objectOf(row).retainedBytes), retained(row) / whole()) },
    { label: "Of live", width: "4.5rem", numeric: true, cell: (row) => formatShare(retained(row), whole()) },
    { label: "Shallow", width: "5.5rem", numeric: true, cell: (row) => formatBytes(objectOf(row).shallowBytes) },
    { label: "Address", width: "7.5rem", cell: (row) => element("code", "muted", objectOf(row).address) },
  ];
}
