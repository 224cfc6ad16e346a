import { element } from "../element";
import { caveatSections } from "../findings/caveats";
import { prose } from "../findings/prose";
import { formatExact } from "../format";
import type { Comparison, Move } from "./comparison";
import { distributionSection } from "./distribution";
import { VERDICTS } from "./marks";
import { metricsSection } from "./metrics";
import { movesSection } from "./moves";

/** The verdict on a change, and what it rests on. It needs compare.css. */
export class CompareView {
  private readonly root: HTMLElement;

  constructor(host: HTMLElement, comparison: Comparison, { onMove }: { onMove?: (move: Move) => void } = {}) {
    const { metrics, distribution, moves, caveats } = comparison;
    this.root = element("div", "compare", banner(comparison), ...caveatSections(caveats));
    if (metrics.length > 0) this.root.append(metricsSection(comparison));
    if (distribution) this.root.append(distributionSection(distribution));
    if (moves.length > 0) this.root.append(movesSection(moves, onMove));
    host.append(this.root);
  }

  destroy(): void {
    this.root.remove();
  }
}

function banner({ verdict, summary, runs }: Comparison): HTMLElement {
  const { tone, label } = VERDICTS[verdict];
  const basis = element("p", "muted", `${formatExact(runs.before, "runs")} before and ${runs.after} after.`);
  return element("section", `card verdict ${tone}`, element("h2", "", label), element("div", "", element("p", "summary", ...prose(summary)), basis));
}
