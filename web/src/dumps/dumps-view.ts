import type { PageContext, Place } from "../api";
import { element, type Content } from "../element";
import { formatExact } from "../format";
import { remembering, sheet, Workbench, type Tab } from "../workbench";
import type { Overview } from "./answers";
import { inspectDumps, inspectThread } from "./inspector";
import { poolsSheet, stacksSheet, waitsSheet } from "./sheets";
import { ThreadsPane } from "./threads-pane";

/** A sheet that says so when the thread filter leaves it as it is. */
function unfiltered(label: string, make: (context: PageContext, place: Place) => Promise<Content[]>): Tab {
  const note = (): HTMLElement => element("p", "note", "This tab shows all threads. The filter applies to the Threads tab.");
  return sheet(label, async (context, place) => [...(place.thread === undefined ? [] : [note()]), ...(await make(context, place))], ["dump", "thread"]);
}

const TABS: Record<string, Tab> = {
  waits: unfiltered("Wait graph", waitsSheet),
  threads: { label: "Threads", open: (host, context) => new ThreadsPane(host, context) },
  pools: unfiltered("Pools", poolsSheet),
  stacks: unfiltered("Stacks", stacksSheet),
};

/** A series of thread dumps. Its keys of the place are tab, dump, row and find. It needs dumps.css. */
export class DumpsView {
  private readonly context: PageContext;
  private readonly workbench: Workbench;

  constructor(host: HTMLElement, context: PageContext) {
    this.context = remembering(context, ["dumps"]);
    this.workbench = new Workbench(host, this.context, TABS, ["row"]);
  }

  show(place: Place): void {
    const { context, workbench } = this;
    const { row } = place;
    workbench.show(place);
    workbench.summary.fill("", async () => summarize(await context.get<Overview>("dumps")));
    workbench.inspector.fill(row ?? "", async (signal) =>
      row === undefined ? inspectDumps(await context.get<Overview>("dumps")) : inspectThread(context, row, signal),
    );
  }

  destroy(): void {
    this.workbench.destroy();
  }
}

function summarize({ deadlocks, starvedPools, contendedLocks, stuckThreads }: Overview): HTMLElement[] {
  const troubles: [unknown[], string, string][] = [
    [deadlocks, "deadlocks", "critical"],
    [starvedPools, "starved pools", "critical"],
    [contendedLocks, "contended locks", "warning"],
    [stuckThreads, "stuck threads", "warning"],
  ];
  const badges = troubles.flatMap(([found, noun, tone]) => (found.length === 0 ? [] : [element("span", `badge ${tone}`, formatExact(found.length, noun))]));
  return [element("div", "toolbar troubles", ...(badges.length > 0 ? badges : [element("span", "badge good", "✓ No deadlock, contention or starved pool")]))];
}
