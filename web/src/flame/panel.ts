import { element } from "../element";
import { currentTheme, watchTheme } from "../theme";
import { FlameGraph } from "./flame-graph";
import { Layout, MIN_WIDTH } from "./layout";
import { legendOf } from "./legend";
import type { Profile } from "./profile";
import { ROOT } from "./stacks";
import { FlameState, type FlameView } from "./state";
import { Toolbar } from "./toolbar";

export interface FlameOptions {
  view?: Partial<FlameView>;
  /** Called when the user zooms, searches or inverts. Answer with `setProfile` if the profile is cut. */
  onView?: (view: FlameView) => void;
}

/** More rows than any page shows at once. */
const TALL = 50;
const KEYS = [["/", "search"], ["← ↑ ↓ →", "move"], ["Enter", "zoom"], ["Esc", "reset"]];

/** A flame graph with its toolbar and legend. `host` must have a height. It needs flame.css. */
export class FlamePanel {
  readonly state: FlameState;
  private readonly empty = element("p", "empty", "This profile is empty.");
  private readonly stage = element("div", "flame-stage", this.empty);
  private readonly legend = element("ul", "toolbar flame-legend");
  private readonly root: HTMLElement;
  private readonly graph: FlameGraph;
  private readonly unwatch: () => void;
  /** The view that the owner of this panel knows of, as a key. */
  private reported: string;

  constructor(host: HTMLElement, profile: Profile, { view, onView }: FlameOptions = {}) {
    const state = (this.state = new FlameState(profile));
    state.setView({ ...state.view, ...view });
    state.setOrientation(state.inverted ? "icicle" : "flame");
    state.setTheme(currentTheme());
    this.reported = keyOf(state.view);

    const toolbar = new Toolbar(state, () => this.focus());
    const keys = element("p", "flame-keys", ...KEYS.flatMap(([key, action]) => [element("kbd", "", key), ` ${action} `]));
    this.root = element("div", "flame-panel", toolbar.element, this.stage, element("div", "toolbar flame-footer", this.legend, keys));
    this.legend.ariaLabel = "Legend";
    // A click on its background must not take the shortcuts away.
    this.root.tabIndex = -1;
    this.root.addEventListener("keydown", (event) => toolbar.press(event));
    host.append(this.root);
    this.describeProfile();
    toolbar.refresh();
    this.graph = new FlameGraph(this.stage, state);

    state.subscribe(() => {
      const active = document.activeElement;
      toolbar.refresh();
      if (active?.matches(":disabled") && this.root.contains(active)) this.focus();
      if (keyOf(state.view) === this.reported) return;
      this.reported = keyOf(state.view);
      onView?.(state.view);
    });
    this.unwatch = watchTheme(() => {
      state.setTheme(currentTheme());
      this.describeProfile();
      // At once, since printing waits for no frame.
      this.graph.render();
    });
  }

  setProfile(profile: Profile): void {
    this.state.setProfile(profile);
    this.describeProfile();
  }

  setView(view: FlameView): void {
    if (keyOf(view) === this.reported) return;
    this.reported = keyOf(view);
    this.state.setView(view);
  }

  focus(): void {
    this.graph.focus();
  }

  destroy(): void {
    this.unwatch();
    this.graph.destroy();
    this.root.remove();
  }

  private describeProfile(): void {
    const { profile, theme, total, tree } = this.state;
    this.legend.replaceChildren(...legendOf(profile, theme));
    this.empty.hidden = total > 0;
    // For a page that sizes the graph to its content: the rows with a frame of 1% or more, and some air.
    const coarse = new Layout(tree, ROOT, 100 * MIN_WIDTH);
    coarse.row(TALL);
    this.stage.style.setProperty("--flame-rows", String(coarse.rowCount + 2));
  }
}

function keyOf({ inverted, focus, query, regex }: FlameView): string {
  return JSON.stringify([inverted, focus, query, regex]);
}
