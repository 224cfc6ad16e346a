import type { PageContext, Place } from "../api";
import { element } from "../element";
import { formatCount } from "../format";
import { remembering, sheet, Workbench, type Tab } from "../workbench";
import type { Overview } from "./answers";
import { ClassesPane } from "./classes-pane";
import { inspectClass, inspectHeap, inspectObject } from "./inspector";
import { formatBytes } from "./labels";
import { loadersSheet, retainersSheet, threadsSheet, wasteSheet } from "./sheets";
import { TreePane } from "./tree-pane";
import { TreemapPane } from "./treemap-pane";

const TABS: Record<string, Tab> = {
  retainers: sheet("Retainers", retainersSheet),
  tree: { label: "Dominator tree", open: (host, context) => new TreePane(host, context) },
  treemap: { label: "Treemap", open: (host, context) => new TreemapPane(host, context) },
  classes: { label: "Histogram", open: (host, context) => new ClassesPane(host, context) },
  threads: sheet("Threads", threadsSheet),
  loaders: sheet("Class loaders", loadersSheet),
  waste: sheet("Waste", wasteSheet),
};

/** One heap dump. Its keys of the place are tab, top, object, class, find, sort and ascending. It needs heap.css. */
export class HeapView {
  private readonly context: PageContext;
  private readonly workbench: Workbench;

  constructor(host: HTMLElement, context: PageContext) {
    this.context = remembering(context, ["heap", "heap/threads", "heap/loaders", "heap/waste"]);
    this.workbench = new Workbench(host, this.context, TABS, ["object", "class"]);
  }

  show(place: Place): void {
    const { context, workbench } = this;
    const { object, class: name } = place;
    workbench.show(place);
    workbench.summary.fill("", async () => {
      const { totals } = await context.get<Overview>("heap");
      return [element("b", "", formatBytes(totals.strongBytes)), ` live of ${formatBytes(totals.bytes)}, in ${formatCount(totals.objects)} objects`];
    });
    workbench.inspector.fill(object ?? name ?? "", async (signal) => {
      const overview = await context.get<Overview>("heap");
      if (object !== undefined) return inspectObject(context, object, overview, signal);
      return name === undefined ? inspectHeap(overview) : inspectClass(context, name, signal);
    });
  }

  destroy(): void {
    this.workbench.destroy();
  }
}
