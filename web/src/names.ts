// Names from the program: as they read, and as patterns.
import { element } from "./element";

const PACKAGE = /(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z$])/;

export const simpleName = (name: string): string => name.replace(PACKAGE, "");

/** With the package in grey. */
export function className(name: string): HTMLElement {
  const { 0: prefix, index } = PACKAGE.exec(name) ?? { 0: "", index: 0 };
  return element("code", "", name.slice(0, index), element("span", "package", prefix), name.slice(index + prefix.length));
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
