import { button, element } from "../element";
import { describeChange, formatShare, formatWeight } from "../format";
import { matchedWeight } from "./search";
import type { FlameState } from "./state";

/** The search box and the buttons above a flame graph, with their shortcuts. */
export class Toolbar {
  readonly element: HTMLElement;
  private readonly query = element("input", "");
  private readonly matched = element("output", "flame-matched");
  private readonly regex = control(".*", "Regular expression", () => this.search(!this.state.view.regex));
  private readonly previous = control("‹", "Previous match (Shift+N)", () => this.state.previousMatch());
  private readonly next = control("›", "Next match, heaviest first (N)", () => this.state.nextMatch());
  private readonly reset = control("Reset zoom", "Show the whole profile (Esc)", () => this.state.resetZoom());
  private readonly invert = control("Invert", "Merge stacks from their innermost frames (I)", () => this.state.setInverted(!this.state.inverted));
  private readonly icicle = control("Icicle", "Put the root at the top (O)", () =>
    this.state.setOrientation(this.state.orientation === "flame" ? "icicle" : "flame"),
  );

  constructor(
    private readonly state: FlameState,
    leaveSearch: () => void,
  ) {
    const { query, regex, previous, next } = this;
    Object.assign(query, { type: "search", placeholder: "Search frames", ariaLabel: "Search frames", autocapitalize: "off", spellcheck: false });
    for (const symbol of [regex, previous, next]) symbol.ariaLabel = symbol.title;
    const search = element("div", "segmented flame-search", query, regex, previous, next);
    search.role = "search";
    this.element = element("div", "toolbar", search, this.matched, element("div", "flame-views", this.reset, this.invert, this.icicle));

    query.addEventListener("input", () => this.search());
    query.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.key === "Enter") (event.shiftKey ? previous : next).click();
      if (event.key === "Escape") {
        query.value = "";
        this.search();
        leaveSearch();
      }
    });
  }

  press(event: KeyboardEvent): void {
    const command = event.ctrlKey || event.metaKey;
    // The browser's own search cannot see into a canvas.
    if (event.key === (command ? "f" : "/")) {
      event.preventDefault();
      this.query.focus();
      this.query.select();
    } else if (!command && !event.altKey) {
      const shortcuts: Partial<Record<string, HTMLElement>> = { n: this.next, N: this.previous, Escape: this.reset, i: this.invert, o: this.icicle };
      shortcuts[event.key]?.click();
    }
  }

  refresh(): void {
    const { view, search, matchNumber, orientation } = this.state;
    if (this.query.value !== view.query) this.query.value = view.query;
    this.matched.textContent = describeSearch(this.state);
    this.matched.classList.toggle("invalid", search.status === "invalid");
    this.previous.disabled = matchNumber <= 1;
    this.next.disabled = search.status !== "done" || search.weight === 0;
    this.reset.disabled = view.focus.length === 0;
    this.regex.ariaPressed = String(view.regex);
    this.invert.ariaPressed = String(view.inverted);
    this.icicle.ariaPressed = String(orientation === "icicle");
  }

  private search(regex = this.state.view.regex): void {
    this.state.setQuery({ text: this.query.value, regex });
  }
}

function control(text: string, title: string, action: () => void): HTMLButtonElement {
  return Object.assign(button("", text, action), { title });
}

function describeSearch({ search, total, profile, tree, matchNumber }: FlameState): string {
  if (search.status !== "done") return search.status === "invalid" ? "Not a valid regular expression" : "";
  if (search.weight === 0) return "No match";
  let weight = `${formatWeight(search.weight, profile.unit)}, ${formatShare(search.weight, total)} of all`;
  if (profile.before && !profile.cut) {
    const before = matchedWeight(tree.stacks, search.frames, tree.stacks.totalBefore);
    const after = search.weight - before;
    weight = `${formatWeight(before, profile.unit)} → ${formatWeight(after, profile.unit)}, ${describeChange(before, after)}`;
  }
  return matchNumber > 0 ? `Matched ${weight} · match ${matchNumber}` : `Matched ${weight}`;
}
