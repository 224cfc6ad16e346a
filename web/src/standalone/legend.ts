import { CATEGORY_NAMES, categoryOf, colorOf, type Category, type FlameState } from "../flame";
import { element } from "../element";

/** Lists the colours that this profile uses. */
export function showLegend(list: HTMLElement, state: FlameState): void {
  const { names, kinds } = state.profile;
  const present = new Set(names.map((name, frame) => categoryOf(name, kinds[frame])));
  for (const category of Object.keys(CATEGORY_NAMES) as Category[]) {
    if (!present.has(category)) continue;
    const swatch = element("span", "swatch");
    const paint = (): void => {
      swatch.style.background = colorOf(category, state.theme);
    };
    state.subscribe(paint);
    paint();
    list.append(element("li", "", swatch, CATEGORY_NAMES[category]));
  }
}
