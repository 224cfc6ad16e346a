// How classes, objects and paths read, wherever they appear.
import type { PageContext } from "../api";
import { button, element, table, type Content } from "../element";
import { formatCount, formatWeight } from "../format";
import type { Chain, ClassRow } from "./answers";

export const formatBytes = (bytes: number | null): string => (bytes === null ? "unreachable" : formatWeight(bytes, "bytes"));

const PACKAGE = /(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z$])/;

export const simpleName = (name: string): string => name.replace(PACKAGE, "");

/** With the package in grey. */
export function className(name: string): HTMLElement {
  const { 0: prefix, index } = PACKAGE.exec(name) ?? { 0: "", index: 0 };
  return element("code", "", name.slice(0, index), element("span", "package", prefix), name.slice(index + prefix.length));
}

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
    [{ title }, ...["Instances", "Retained"].map((heading) => ({ title: heading, className: "number" }))],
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
