import { formatShare, formatWeight, type FlameGraph, type FlameState } from "../flame";
import { ROOT } from "../flame/stacks";
import { byId } from "./by-id";

/** Ties the toolbar and its shortcuts to the state. */
export function connectControls(state: FlameState, graph: FlameGraph): void {
  const query = byId("query", HTMLInputElement);
  const matched = byId("matched", HTMLElement);
  const button = (id: string, action: () => void): HTMLButtonElement => {
    const found = byId(id, HTMLButtonElement);
    found.addEventListener("click", action);
    return found;
  };
  const search = (): void => state.setQuery({ text: query.value, regex: regex.ariaPressed === "true" });

  const regex = button("regex", () => {
    regex.ariaPressed = String(regex.ariaPressed !== "true");
    search();
  });
  const previous = button("previous", () => state.previousMatch());
  const next = button("next", () => state.nextMatch());
  const reset = button("reset", () => state.resetZoom());
  const invert = button("invert", () => state.setInverted(!state.inverted));
  const icicle = button("icicle", () => state.setOrientation(state.orientation === "flame" ? "icicle" : "flame"));
  const dark = button("dark", () => state.setTheme(state.theme === "dark" ? "light" : "dark"));
  const shortcuts: Partial<Record<string, HTMLElement>> = { n: next, N: previous, Escape: reset, i: invert, o: icicle, t: dark };

  query.addEventListener("input", search);
  query.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Enter") (event.shiftKey ? previous : next).click();
    if (event.key === "Escape") {
      query.value = "";
      search();
      graph.focus();
    }
  });
  document.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    // The browser's own search cannot see into a canvas.
    if (event.key === (command ? "f" : "/")) {
      event.preventDefault();
      query.focus();
      query.select();
    } else if (!command && !event.altKey) {
      shortcuts[event.key]?.click();
    }
  });

  const refresh = (): void => {
    document.documentElement.dataset.theme = state.theme;
    matched.textContent = describeSearch(state);
    matched.classList.toggle("invalid", state.search.status === "invalid");
    previous.disabled = state.matchNumber <= 1;
    next.disabled = state.search.status !== "done" || state.search.weight === 0;
    reset.disabled = state.focus === ROOT;
    invert.ariaPressed = String(state.inverted);
    icicle.ariaPressed = String(state.orientation === "icicle");
    dark.ariaPressed = String(state.theme === "dark");
  };
  state.subscribe(refresh);
  refresh();
  graph.focus();
}

function describeSearch({ search, total, profile, matchNumber }: FlameState): string {
  if (search.status !== "done") return search.status === "invalid" ? "Not a valid regular expression" : "";
  if (search.weight === 0) return "No match";
  const share = `Matched ${formatWeight(search.weight, profile.unit)}, ${formatShare(search.weight, total)} of all`;
  return matchNumber > 0 ? `${share} · match ${matchNumber}` : share;
}
