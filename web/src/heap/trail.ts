import type { PageContext } from "../api";
import { button, element } from "../element";
import { simpleName } from "../names";
import { Slot } from "../workbench";
import type { ObjectDetail } from "./answers";

const SHOWN = 5;

/** The dominators of the object that a tree or a treemap starts from, as links back up. */
export class Trail {
  private readonly slot = new Slot("toolbar trail");

  constructor(
    host: HTMLElement,
    private readonly context: PageContext,
    private readonly hint: string,
  ) {
    host.append(this.slot.element);
  }

  show(top: string | undefined): void {
    const { get, go } = this.context;
    this.slot.fill(top ?? "", async (signal) => {
      const hint = element("span", "muted trail-hint", this.hint);
      if (top === undefined) return [element("b", "", "Live heap"), hint];
      const object = await get<ObjectDetail>("heap/object", { address: top, limit: 1 }, signal);
      const steps = object.dominators.slice(-SHOWN).map(({ class: name, address }) => button("link", simpleName(name), () => go({ top: address })));
      const all = [button("link", "Live heap", () => go({ top: undefined })), ...(object.dominators.length > SHOWN ? ["…"] : []), ...steps];
      return [...all.flatMap((step) => [step, element("span", "muted", "›")]), element("b", "", simpleName(object.class)), hint];
    });
  }

  destroy(): void {
    this.slot.close();
  }
}
