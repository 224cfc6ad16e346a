export type Content = Node | string;

/** Makes an element. Strings become text nodes, so a name from a recording is never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Content[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className !== "") made.className = className;
  made.append(...children);
  return made;
}

export function button(className: string, content: Content, action: () => void): HTMLButtonElement {
  const made = element("button", className, content);
  made.addEventListener("click", action);
  return made;
}

export function svgElement<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number>,
  ...children: Content[]
): SVGElementTagNameMap[Tag] {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** A share as a length in a style. */
export const percent = (share: number): string => `${100 * share}%`;

export interface Column {
  title: Content;
  /** Of the heading and of each cell; "number" aligns figures. */
  className?: string;
}

export const figureColumn = (title: string): Column => ({ title, className: "number" });

/** A table that scrolls sideways when the page is too narrow for it. */
export function table(columns: Column[], rows: Content[][]): HTMLElement {
  const cells = (tag: "th" | "td", row: Content[]): HTMLElement =>
    element("tr", "", ...row.map((cell, i) => element(tag, columns.at(i)?.className ?? "", cell)));
  const head = element("thead", "", cells("th", columns.map((column) => column.title)));
  return element("div", "scrolls", element("table", "data", head, element("tbody", "", ...rows.map((row) => cells("td", row)))));
}
