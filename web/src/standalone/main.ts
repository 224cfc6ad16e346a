// The page that `jheft flame` writes: one flame graph with its heading, controls and legend.
import { FlameGraph, FlameState, formatExact, formatWeight, type Profile } from "../flame";
import { element } from "../element";
import { byId } from "./by-id";
import { connectControls } from "./controls";
import { showLegend } from "./legend";

export interface PageData extends Profile {
  title: string;
  notes: string[];
  inverted: boolean;
}

const data = JSON.parse(byId("flame-data", HTMLScriptElement).text) as PageData;
const state = new FlameState(data);
state.setInverted(data.inverted);
state.setOrientation(data.inverted ? "icicle" : "flame");

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystemTheme = (): void => state.setTheme(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", followSystemTheme);
followSystemTheme();

const total = formatWeight(state.total, data.unit);
const exact = formatExact(state.total, data.unit);
document.title = byId("title", HTMLElement).textContent = data.title;
byId("total", HTMLElement).textContent = total;
byId("exact", HTMLElement).textContent = exact === total ? "in total" : `in total (${exact})`;
byId("notes", HTMLElement).append(...data.notes.map((note) => element("li", "", note)));
byId("empty", HTMLElement).hidden = state.total > 0;

showLegend(byId("legend", HTMLElement), state);
connectControls(state, new FlameGraph(byId("graph", HTMLElement), state));
