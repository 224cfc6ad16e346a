// What stands beside the tabs of thread dumps: the chosen thread, else the dumps themselves.
import type { PageContext } from "../api";
import { formatClock } from "../chart/axes";
import { button, element, type Content } from "../element";
import { stackList } from "../findings/stack";
import { formatExact, formatWeight } from "../format";
import { simpleName } from "../names";
import { ACTIVITIES, activityBadge, partsBar } from "./activity";
import type { Activity, Overview, Sighting } from "./answers";

const ALL = Object.keys(ACTIVITIES) as Activity[];

export function inspectDumps({ dumps }: Overview): Content[] {
  const items = dumps.map(({ file, timeNanos, threads, activities, cut }, dump) => {
    const facts = [timeNanos === null ? [] : formatClock(timeNanos / 1e6, 1000), formatExact(threads, "threads"), cut ? "cut short" : []].flat();
    const title = Object.assign(element("h3", "", `Dump ${dump + 1} `, element("span", "muted", facts.join(" · "))), { title: file });
    return element("section", "", title, partsBar(ALL.map((activity) => ({ ...ACTIVITIES[activity], count: activities[activity] ?? 0 }))));
  });
  const seen = ALL.filter((activity) => dumps.some(({ activities }) => activities[activity]));
  return [
    element("h2", "", "What the threads do"),
    ...items,
    element("div", "toolbar", ...seen.map(activityBadge)),
    element("p", "muted", "Choose a thread for its stack and its locks in each dump."),
  ];
}

export async function inspectThread(context: PageContext, row: string, signal: AbortSignal): Promise<Content[]> {
  const { name, dumps } = await context.get<{ name: string; dumps: (Sighting | null)[] }>("dumps/thread", { row }, signal);
  // Addresses are left out, since the collector moves objects between dumps.
  const keys = dumps.map((seen) => JSON.stringify(seen && [seen.state, seen.frames, seen.waitsFor?.owner]));
  const sections = dumps.flatMap((seen, last) => {
    if (keys[last] === keys[last + 1]) return [];
    const first = keys.findLastIndex((key, dump) => dump < last && key !== keys[last]) + 1;
    const title = first === last ? `Dump ${last + 1}` : `Dumps ${first + 1} to ${last + 1}`;
    const remark = seen === null ? " absent" : first < last ? " the same stack" : "";
    return [element("section", "sighting", element("h3", "", title, element("span", "muted", remark)), ...(seen ? describe(context, seen) : []))];
  });
  return [element("h2", "", name), ...sections];
}

function describe({ go }: PageContext, { state, activity, cpuNanos, frames, waitsFor, holds }: Sighting): HTMLElement[] {
  const lock = (it: Sighting["holds"][number]): Content[] => [element("code", "", simpleName(it.class ?? "")), " ", element("code", "muted", it.lock)];
  const cpu = cpuNanos === null ? "" : ` · ${formatWeight(cpuNanos, "nanoseconds")} of CPU so far`;
  const lines = [element("p", "", activityBadge(activity), element("span", "muted", ` ${state}${cpu}`))];
  if (waitsFor) {
    const { owner } = waitsFor;
    const holder = owner === null ? [] : [", held by ", button("link", owner, () => go({ tab: "threads", find: owner }))];
    lines.push(element("p", "", "Waits for ", ...lock(waitsFor), ...holder));
  }
  lines.push(...holds.map((held) => element("p", "", "Holds ", ...lock(held))));
  return [...lines, frames.length > 0 ? stackList(frames) : element("p", "muted", "It has no Java frames.")];
}
