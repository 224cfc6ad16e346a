import { element } from "../element";
import type { Theme } from "../theme";
import { CATEGORY_NAMES, categoryOf } from "./category";
import { TRENDS } from "./difference";
import { colorOf, type Paint } from "./palette";
import type { Profile } from "./profile";

/** A list item for each colour that this profile uses. */
export function legendOf({ names, kinds, before }: Profile, theme: Theme): HTMLElement[] {
  const item = (paint: string, text: string): HTMLElement => {
    const swatch = element("span", "swatch");
    swatch.style.background = colorOf(paint as Paint, theme);
    return element("li", "", swatch, text);
  };
  if (before) {
    return [...Object.entries(TRENDS).map(([trend, { sign, name }]) => item(trend, sign + name)), element("li", "", "Width is before + after")];
  }
  const present = new Set<string>(names.map((name, frame) => categoryOf(name, kinds[frame])));
  return Object.entries(CATEGORY_NAMES).flatMap(([category, name]) => (present.has(category) ? [item(category, name)] : []));
}
