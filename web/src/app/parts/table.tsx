import { useLayoutEffect, useMemo, useRef, type ReactNode } from "react";
import type { Page, Params, Place } from "../../api";
import { VirtualTable, type Sort, type TableContent } from "../../table";
import { go } from "../place";
import { get, useAnswer, type Asked } from "../server";
import { Answered } from "./answered";
import { Mounted } from "./mounted";

export function Table<Row>({ content }: { content: TableContent<Row> }): ReactNode {
  const table = useRef<VirtualTable<Row>>(undefined);
  const make = useMemo(() => (host: HTMLElement) => (table.current = new VirtualTable<Row>(host)), []);
  useLayoutEffect(() => table.current?.show(content));
  return <Mounted make={make} className="fill" />;
}

/** A list that the server pages. Its first page also tells what holds for all of it, such as a total. */
export interface List<First> extends Asked<First> {
  name: string;
}

export function useList<First>(name: string, params: Params | undefined): List<First> {
  return { ...useAnswer<First>(name, params), name };
}

type RowOf<First extends Page<unknown>> = First["rows"][number];
type Describe<First extends Page<unknown>> = (first: First) => Omit<TableContent<RowOf<First>>, "load" | "key">;

export function ListTable<First extends Page<unknown>>({ list, children: describe }: { list: List<First>; children: Describe<First> }): ReactNode {
  const { name, params } = list;
  return (
    <Answered asked={list}>
      {(first) => (
        <Table<RowOf<First>>
          content={{
            ...describe(first),
            key: JSON.stringify([name, params]),
            load: (offset, limit, signal) => (offset === 0 ? Promise.resolve(first) : get(name, { ...params, offset, limit }, signal)),
          }}
        />
      )}
    </Answered>
  );
}

/** A table's order, which the URL holds as `sort=pause` or, for the largest first, `sort=-pause`. */
export function sortingIn(place: Place, usual?: Sort): { params: Params; table: Pick<TableContent<unknown>, "sort" | "onSort"> } {
  const sort = place.sort === undefined ? usual : { by: place.sort.replace(/^-/, ""), descending: place.sort.startsWith("-") };
  const onSort = ({ by, descending }: Sort): void => go({ sort: descending ? `-${by}` : by });
  return { params: { sort: sort?.by, descending: sort?.descending }, table: { sort, onSort } };
}
