// How classes, objects and paths read, wherever they appear.
import type { PageContext } from "../api";
import { button, element, figureColumn, table, type Content } from "../element";
import { formatCount, formatWeight } from "../format";
import { className } from "../names";
import type { Chain, ClassRow } from "./answers";

export const formatBytes = (bytes: number | null): string => (bytes === null ? "unreachable" : formatWeight(bytes, "bytes"));

export function objectLink({ go }: PageContext, address: string, content: Content): HTMLElement {
  return Object.assign(button("link", content, () => go({ object: address })), { title: address });
}

export function classLink({ go }: PageContext, name: string, content: Content = className(name)): HTMLElement {
  return button("link", content, () => go({ tab: "classes", class: name, object: undefined }));
}

export function quoted(text: string | undefined): Content[] {
  return text === undefined ? [] : [" ", element("q", "", text)];
}

export function hiddenValuesNote(): HTMLElement {
  return element("p", "muted", "Strings and primitive arrays may hold secrets. To see their content, start ", element("code", "", "jheft open --values"), ".");
}

export function classTable(context: PageContext, title: string, rows: ClassRow[]): HTMLElement {
  return table(
    [{ title }, ...["Instances", "Retained"].map(figureColumn)],
    rows.map((row) => [classLink(context, row.class), formatCount(row.instances), formatBytes(row.retainedBytes)]),
  );
}

/** From the GC root down to the object, each step with the field that leads on. */
export function pathList({ root, pathToRoot }: Chain): HTMLElement {
  if (root === null) return element("p", "muted", "No strong path leads here from a GC root.");
  const steps = pathToRoot.map(({ class: name, field, repeats, static: isStatic }) => {
    const step = element("li", "", isStatic ? element("span", "muted", "static ") : "", className(name));
    step.title = name;
    if (repeats > 1) step.append(element("span", "muted", ` ×${formatCount(repeats)} `));
    if (field !== null) step.append(element("code", "field", /^\w/.test(field) ? `.${field}` : ` ${field}`));
    return step;
  });
  return element("ol", "root-path", element("li", "muted", `GC root: ${root}`), ...steps);
}
