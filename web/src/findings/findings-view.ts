import { button, element, percent } from "../element";
import { formatPercent } from "../format";
import { caveatSections } from "./caveats";
import { evidenceOf } from "./evidence";
import { prose } from "./prose";
import type { Finding, Focus, Report, Severity } from "./report";

export interface FindingsOptions {
  /** Leads to a finding's evidence. */
  onFocus?: (focus: Focus) => void;
  /** Whether `onFocus` has anywhere to go. By default it has. */
  canFocus?: (focus: Focus) => boolean;
}

const SEVERITIES: Record<Severity, string> = { critical: "◆ Critical", warning: "▲ Warning", info: "● Info" };

const DESTINATIONS: Record<Focus["page"], string> = {
  profiles: "flame graph",
  memory: "allocations",
  gc: "collections",
  locks: "locks",
  threads: "threads",
  events: "events",
  heap: "heap",
};

/** Findings, worst first, and then the caveats. It needs findings.css. */
export class FindingsView {
  private readonly root: HTMLElement;

  constructor(
    host: HTMLElement,
    { findings, caveats }: Report,
    private readonly options: FindingsOptions = {},
  ) {
    const counts = Object.entries(SEVERITIES).flatMap(([severity, name]) => {
      const count = findings.filter((finding) => finding.severity === severity).length;
      return count === 0 ? [] : [element("span", `badge ${severity}`, `${name} ${count}`)];
    });
    const section = element("section", "", element("div", "toolbar", element("h2", "", "Findings"), ...counts));
    if (findings.every(({ severity }) => severity === "info")) {
      section.append(element("p", "card good all-clear", element("span", "badge", "✓ No warnings"), " No rule found a costly problem in these files."));
    }
    section.append(...findings.map((finding, rank) => this.card(finding, rank)));
    this.root = element("div", "findings", section, ...caveatSections(caveats));
    host.append(this.root);
  }

  destroy(): void {
    this.root.remove();
  }

  private card(finding: Finding, rank: number): HTMLElement {
    const { severity, title, cost, hypothesis, symptoms } = finding;
    const summary = element("summary", "", element("span", "badge", SEVERITIES[severity]), element("h3", "", ...prose(title)));
    if (cost) {
      const bar = element("span", "cost-bar");
      bar.style.setProperty("--share", percent(Math.min(cost.share, 1)));
      summary.append(element("span", "cost", element("span", "", element("b", "", formatPercent(cost.share)), ` of ${cost.of}`), bar));
    }
    const body = element("div", "finding-body", element("p", "hypothesis", ...prose(hypothesis)), ...evidenceOf(finding));
    if (symptoms.length > 0) {
      const items = symptoms.map((symptom) => element("li", "", ...prose(symptom.title)));
      body.append(element("section", "exhibit", element("h4", "", "It also explains"), element("ul", "facts", ...items)));
    }
    body.append(this.actions(finding));
    const card = element("details", `card finding ${severity}`, summary, body);
    card.open = rank === 0 || (severity === "critical" && rank < 3);
    return card;
  }

  private actions({ focus, command, rule }: Finding): HTMLElement {
    const { onFocus, canFocus = () => true } = this.options;
    const row = element("div", "toolbar finding-actions");
    if (focus && onFocus && canFocus(focus)) row.append(button("finding-focus", `Show the ${DESTINATIONS[focus.page]} →`, () => onFocus(focus)));
    if (command) row.append(element("code", "command", command));
    row.append(element("span", "muted rule", rule));
    return row;
  }
}
