// The tabs of thread dumps that are one answer each.
import type { PageContext, Place } from "../api";
import { button, element, figureColumn, table, type Column, type Content } from "../element";
import { stackList } from "../findings/stack";
import { formatCount, formatExact, formatPercent, formatWeight } from "../format";
import { ACTIVITIES, activityBadge, partsBar } from "./activity";
import type { Overview, WaitGraph } from "./answers";
import { jamCard } from "./wait-graph";
import { layOutJams } from "./wait-layout";

const MOST_JAMS = 100;
const MOST_STACKS = 200;
const NAMED = 8;
/** The least share of a core that is worth a line. */
const BUSY = 0.01;

const frame = (at: string | null): HTMLElement => element("code", "", at ?? "");

function threadsLink({ go }: PageContext, name: string): HTMLElement {
  // A pool's name has * for the numbers inside its threads' names.
  return button("link", name, () => go({ tab: "threads", find: name.split("*")[0] }));
}

function titled(title: string, columns: Column[], rows: Content[][]): Content[] {
  return rows.length === 0 ? [] : [element("h2", "", title), table(columns, rows)];
}

function rest(count: number, noun: string): Content[] {
  return count > 0 ? [element("p", "muted", `Not shown: ${formatExact(count, noun)}. The Threads tab lists every thread.`)] : [];
}

export async function waitsSheet(context: PageContext, place: Place): Promise<Content[]> {
  const [overview, graph] = await Promise.all([context.get<Overview>("dumps"), context.get<WaitGraph>("dumps/graph", { dump: place.dump })]);
  const { dumps } = overview;
  const jams = layOutJams(graph);
  const current = Number(place.dump ?? dumps.length - 1);
  const choices = dumps.map((_, dump) =>
    Object.assign(button("", String(dump + 1), () => context.go({ dump: String(dump) })), { ariaPressed: String(dump === current) }),
  );
  return [
    ...(dumps.length > 1 ? [element("div", "toolbar dump-choice", element("span", "muted", "Dump"), ...choices)] : []),
    jams.length === 0
      ? element("p", "empty", "No thread waits for a lock in this dump.")
      : element("div", "jams", ...jams.slice(0, MOST_JAMS).map((jam) => jamCard(context, jam, overview))),
    ...rest(jams.length - MOST_JAMS, "smaller jams"),
  ];
}

export async function poolsSheet(context: PageContext): Promise<Content[]> {
  const { dumps, pools, growth } = await context.get<Overview>("dumps");
  if (pools.length === 0) return [element("p", "empty", "No threads in these dumps form a pool.")];
  const rows = pools.toSorted((a, b) => b.starvedIn - a.starvedIn).map(({ name, threads, blocked, busy, idle, blockedBy, blockedAt, starvedIn }) => [
    element("div", "", threadsLink(context, name), " ", starvedIn === 0 ? "" : element("span", "badge critical", dumps.length > 1 ? `Starved in ${starvedIn} of ${dumps.length}` : "Starved")),
    formatCount(threads.length),
    partsBar([{ ...ACTIVITIES.lock, name: "Blocked", count: blocked }, { ...ACTIVITIES.running, name: "Busy", count: busy }, { ...ACTIVITIES.idle, count: idle }]),
    blockedBy === null ? "" : element("div", "", `${ACTIVITIES[blockedBy].name} `, frame(blockedAt)),
  ]);
  return [
    table([{ title: "Pool" }, figureColumn("Threads"), { title: "■ Blocked  ● Busy  ○ Idle" }, { title: "Commonest wait" }], rows),
    ...titled("Growth", [{ title: "Pool" }, figureColumn("First dump"), figureColumn("Last dump")], growth.map(({ pool, first, last }) => [
      pool === null ? "All threads" : threadsLink(context, pool),
      formatCount(first),
      formatCount(last),
    ])),
  ];
}

export async function stacksSheet(context: PageContext): Promise<Content[]> {
  const { stacks, cpu, pinned } = await context.get<Overview>("dumps");
  const cards = stacks.slice(0, MOST_STACKS).map(({ count, threads, activity, frames }) => {
    const names = element("p", "names", ...threads.slice(0, NAMED).map((name) => threadsLink(context, name)), count > NAMED ? `and ${formatCount(count - NAMED)} more` : "");
    const head = element("div", "toolbar", element("h3", "", formatExact(count, "threads")), activityBadge(activity), names);
    return element("section", "card same-stack", head, frames.length > 0 ? stackList(frames) : "");
  });
  return [
    ...titled("CPU between the first dump and the last", [{ title: "Thread" }, figureColumn("CPU"), figureColumn("Of one core"), { title: "In" }], cpu.filter(({ share }) => share >= BUSY).map(({ name, cpuNanos, share, at }) => [
      threadsLink(context, name),
      formatWeight(cpuNanos, "nanoseconds"),
      formatPercent(share),
      frame(at),
    ])),
    ...titled("Pinned virtual threads", [{ title: "Thread" }, { title: "Carrier" }, { title: "In" }], pinned.map(({ virtualThreadId, carrier, at }) => [`#${virtualThreadId}`, carrier ?? "", frame(at)])),
    element("h2", "", "Threads with the same stack, in the latest dump"),
    ...cards,
    ...rest(stacks.length - MOST_STACKS, "rarer stacks"),
  ];
}
