import type { PageContext, Place } from "../api";
import type { Content } from "../element";
import { Slot } from "./slot";
import type { Tab } from "./workbench";

/** A tab that is one scrolling page, made again when one of these keys of the place changes. */
export function sheet(label: string, make: (context: PageContext, place: Place) => Promise<Content[]>, keys: string[] = []): Tab {
  return {
    label,
    open(host, context) {
      const slot = new Slot("sheet");
      host.append(slot.element);
      return {
        show: (place) => slot.fill(JSON.stringify(keys.map((key) => place[key])), () => make(context, place)),
        destroy: () => slot.close(),
      };
    },
  };
}
