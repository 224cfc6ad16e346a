import type { ReactNode } from "react";
import type { Page } from "../../api";
import type { Column } from "../../table";
import { ListTable, type List, type sortingIn } from "../parts/table";

interface Row {
  /** Names an event. A view's rows have none. */
  place?: string;
  cells: string[];
}

export interface Events extends Page<Row> {
  columns: { label: string; sort: string | null; numeric: boolean }[];
}

interface Props {
  list: List<Events>;
  label: string;
  sorting?: ReturnType<typeof sortingIn>["table"];
  chosen?: string;
  onChoose?: (place: string) => void;
}

/** In characters. A longer text gets what room there is. */
const WIDEST = 36;

function columnsOf({ columns, rows }: Events): Column<Row>[] {
  return columns.map(({ label, sort, numeric }, i) => {
    const longest = Math.max(label.length + 1, ...rows.map(({ cells }) => cells[i].length));
    const least = `${Math.min(Math.max(longest, 7), WIDEST) * 7.2 + 18}px`;
    const grows = longest > WIDEST ? Math.min(longest, 200) / WIDEST : i === columns.length - 1 && !numeric ? 1 : 0;
    return { label, numeric, sort: sort ?? undefined, width: grows > 0 ? `minmax(${least}, ${grows}fr)` : least, cell: ({ cells }) => cells[i] };
  });
}

/** A table whose columns the server names. */
export function EventTable({ list, label, sorting, chosen, onChoose }: Props): ReactNode {
  return (
    <ListTable list={list}>
      {(first) => ({
        ...sorting,
        label,
        columns: columnsOf(first),
        onChoose: onChoose && (({ place = "" }) => onChoose(place)),
        isChosen: onChoose && (({ place }) => place === chosen),
        empty: "Nothing in this range passes the filters.",
      })}
    </ListTable>
  );
}
