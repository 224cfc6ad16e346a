import { element, percent } from "../element";

/** A figure with a bar behind it, as long as its share of the cell. */
export function shareBar(text: string, share: number): HTMLElement {
  const bar = element("span", "share-bar", text);
  bar.style.setProperty("--share", percent(share));
  return bar;
}
