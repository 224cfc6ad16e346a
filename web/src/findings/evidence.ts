import { element, table } from "../element";
import { prose } from "./prose";
import type { Evidence, Finding } from "./report";
import { stackList } from "./stack";

const FIGURE = /^[-+−<]?[\d.,]+ ?\S*$/;

/** The facts as one list, then the stacks and tables. */
export function evidenceOf({ evidence, method }: Finding): HTMLElement[] {
  const facts = evidence.flatMap((item) => (item.kind === "fact" ? [element("li", "", ...prose(item.text))] : []));
  const exhibits = evidence.flatMap((item) => {
    if (item.kind === "fact") return [];
    const body = item.kind === "stack" ? stackList(item.frames, method) : tableOf(item);
    return [element("section", "exhibit", element("h4", "", ...prose(item.label)), body)];
  });
  return [element("ul", "facts", ...facts), element("div", "exhibits", ...exhibits)];
}

function tableOf({ columns, rows }: Evidence & { kind: "table" }): HTMLElement {
  const holdsFigures = (column: number): boolean => rows.every((row) => row[column] === "" || FIGURE.test(row[column]));
  return table(
    columns.map((title, i) => ({ title, className: holdsFigures(i) ? "number" : "" })),
    rows.map((row) => row.map((cell) => element("span", "", ...prose(cell)))),
  );
}
