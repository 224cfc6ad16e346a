// The page that `jheft report` writes: findings, charts, and a flame graph for each profile.
import { TimeChart, type Chart, type TimeRange } from "../chart";
import { element } from "../element";
import { FindingsView, type Report } from "../findings";
import { FlamePanel } from "../flame";
import { formatWeight } from "../format";
import type { PageData } from "../standalone/main";
import { byId, connectTheme } from "../standalone/page-parts";

export interface ReportData {
  title: string;
  report: Report;
  charts: Chart[];
  flames: (PageData & { profile: string })[];
}

function addSection(id: string, title: string, ...content: HTMLElement[]): HTMLElement {
  const section = Object.assign(element("section", "", element("h2", "", title), ...content), { id });
  byId("report").append(section);
  byId("contents").append(Object.assign(element("a", "", title), { href: `#${id}` }));
  return section;
}

function addCharts(charts: Chart[]): void {
  const times = charts.flatMap(({ series }) => series.flatMap(({ points }) => points.map(([time]) => time)));
  if (times.length === 0) return;
  const range: TimeRange = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const cards = charts.map(() => element("div", "card"));
  addSection("charts", "Over time", element("div", "charts", ...cards));
  charts.forEach((chart, i) => new TimeChart(cards[i], chart, range[0] < range[1] ? { range } : {}));
}

/** Returns the function that leads to a method's frames. */
function addFlame(flame: ReportData["flames"][number]): (method: string | null) => void {
  const card = element("div", "card");
  const notes = element("ul", "notes muted", ...flame.notes.map((note) => element("li", "", note)));
  const section = addSection(flame.profile, flame.title, notes, card);
  const panel = new FlamePanel(card, flame, { view: { inverted: flame.inverted } });
  section.firstElementChild?.append(" ", element("span", "muted", formatWeight(panel.state.total, flame.unit)));
  return (method) => {
    panel.setView({ inverted: flame.inverted, focus: [], query: method ?? "", regex: false });
    panel.state.nextMatch();
    panel.focus();
    section.scrollIntoView();
  };
}

const { title, report, charts, flames } = JSON.parse(byId("report-data").textContent) as ReportData;
connectTheme(byId("dark"));
document.title = byId("title").textContent = title;
byId("about").append(...report.about.map((line) => element("li", "", line)));

addCharts(charts);
const reveal = new Map<string | null, (method: string | null) => void>(flames.map((flame) => [flame.profile, addFlame(flame)]));
// Flame graphs are all that a finding can lead to here.
for (const finding of report.findings) {
  finding.focus = finding.focus && reveal.has(finding.focus.profile) ? { ...finding.focus, page: "profiles" } : null;
}
new FindingsView(byId("findings"), report, { onFocus: ({ profile, method }) => reveal.get(profile)?.(method) });
