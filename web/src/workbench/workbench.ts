import type { PageContext, Place } from "../api";
import { button, element } from "../element";
import { Slot } from "./slot";

export interface Pane {
  show(place: Place): void;
  destroy(): void;
}

export interface Tab {
  label: string;
  open(host: HTMLElement, context: PageContext): Pane;
}

/** Tabs with one pane at a time, and beside it an inspector for whatever is chosen there. */
export class Workbench {
  /** Beside the tabs. */
  readonly summary = new Slot("workbench-summary muted");
  readonly inspector = new Slot("inspector");
  private readonly stage = element("div", "workbench-pane");
  private readonly buttons: Map<string, HTMLElement>;
  private readonly root: HTMLElement;
  private current?: { name: string; pane: Pane };

  /** `chosenKeys` are the keys of the place that fill the inspector. */
  constructor(
    host: HTMLElement,
    private readonly context: PageContext,
    private readonly tabs: Record<string, Tab>,
    private readonly chosenKeys: string[],
  ) {
    this.buttons = new Map(Object.entries(tabs).map(([tab, { label }]) => [tab, button("", label, () => context.go({ tab, find: undefined }))]));
    const close = button("inspector-close", "✕", () => context.go(Object.fromEntries(chosenKeys.map((key) => [key, undefined]))));
    close.ariaLabel = "Close the inspector";
    const head = element("div", "workbench-head", element("div", "workbench-tabs", ...this.buttons.values()), this.summary.element);
    this.root = element("div", "workbench", element("div", "workbench-grid", head, this.stage, element("aside", "", close, this.inspector.element)));
    host.append(this.root);
  }

  show(place: Place): void {
    const name = place.tab !== undefined && this.buttons.has(place.tab) ? place.tab : Object.keys(this.tabs)[0];
    if (this.current?.name !== name) {
      this.current?.pane.destroy();
      this.stage.replaceChildren();
      this.current = { name, pane: this.tabs[name].open(this.stage, this.context) };
      for (const [tab, control] of this.buttons) control.ariaCurrent = String(tab === name);
      this.buttons.get(name)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    this.root.classList.toggle("has-choice", this.chosenKeys.some((key) => place[key] !== undefined));
    this.current.pane.show(place);
  }

  destroy(): void {
    this.current?.pane.destroy();
    this.summary.close();
    this.inspector.close();
    this.root.remove();
  }
}
