import { element } from "../element";
import { prose } from "./prose";
import type { Caveat } from "./report";

/** A section on what limits the measurement, or nothing. */
export function caveatSections(caveats: Caveat[]): HTMLElement[] {
  if (caveats.length === 0) return [];
  const items = caveats.map(({ title, advice }) => element("li", "", element("h3", "", ...prose(title)), element("p", "muted", ...prose(advice))));
  const heading = element("h2", "", "Caveats ", element("small", "muted", "about the measurement, not the program"));
  return [element("section", "caveats", heading, element("ul", "card", ...items))];
}
