// The page that `jheft flame` writes: one flame graph under its heading.
import { element } from "../element";
import { FlamePanel, type Profile } from "../flame";
import { sidesOf } from "../flame/difference";
import { ROOT } from "../flame/stacks";
import { describeChange, formatExact, formatWeight } from "../format";
import { byId, connectTheme } from "./page-parts";

export interface PageData extends Profile {
  title: string;
  notes: string[];
  inverted: boolean;
}

const data = JSON.parse(byId("flame-data").textContent) as PageData;
connectTheme(byId("dark"));
document.title = byId("title").textContent = data.title;
byId("notes").append(...data.notes.map((note) => element("li", "note", note)));

const panel = new FlamePanel(byId("graph"), data, { view: { inverted: data.inverted } });
if (data.before) {
  const [before, after] = sidesOf(panel.state.tree, ROOT);
  byId("total").textContent = `${formatWeight(before, data.unit)} → ${formatWeight(after, data.unit)}`;
  byId("exact").textContent = `in total (${describeChange(before, after)})`;
} else {
  const total = formatWeight(panel.state.total, data.unit);
  const exact = formatExact(panel.state.total, data.unit);
  byId("total").textContent = total;
  byId("exact").textContent = exact === total ? "in total" : `in total (${exact})`;
}
panel.focus();
byId("dark").addEventListener("click", () => panel.focus());
