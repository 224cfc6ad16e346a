import type { ReactNode } from "react";
import type { Params } from "../../api";
import { shareColumn } from "../parts/cells";
import { ListTable, useList } from "../parts/table";
import { amountColumn, nameColumn, type Row, type Top } from "./ranking";

interface Props {
  direction: "callers" | "callees";
  method: string;
  params: Params;
  onChoose: (method: string) => void;
}

/** What calls a method, or what it calls. */
export function Neighbours({ direction, method, params, onChoose }: Props): ReactNode {
  const list = useList<Top>("top", { ...params, [direction]: method });
  const label = direction === "callers" ? "Callers" : "Callees";
  return (
    <ListTable list={list}>
      {(top) => ({
        label,
        columns: [nameColumn(label, true), amountColumn("Total", "total", top), shareColumn<Row>((row) => row.total, top.total)],
        onChoose: (row) => onChoose(row.name),
        empty: direction === "callers" ? "It is the outermost frame of its stacks." : "It is the innermost frame of its stacks.",
      })}
    </ListTable>
  );
}
