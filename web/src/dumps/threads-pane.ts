import type { Page, PageContext, Place } from "../api";
import { element } from "../element";
import { formatWeight } from "../format";
import { className } from "../names";
import { VirtualTable } from "../table";
import { findBox, type Pane } from "../workbench";
import { ACTIVITIES } from "./activity";
import type { ThreadRow } from "./answers";

/** Every thread, with what it did in each dump. */
export class ThreadsPane implements Pane {
  private readonly find = findBox("Find a thread or a frame", (find) => this.context.go({ find }));
  private readonly table: VirtualTable<ThreadRow>;

  constructor(
    host: HTMLElement,
    private readonly context: PageContext,
  ) {
    host.append(element("div", "toolbar", this.find.element));
    this.table = new VirtualTable(host.appendChild(element("div", "fills")));
  }

  show({ thread, find, row: chosen }: Place): void {
    const { get, go } = this.context;
    this.find.show(find);
    this.table.show({
      label: "Threads",
      key: JSON.stringify([thread, find]),
      columns: [
        { label: "Thread", width: "minmax(10rem, 2fr)", cell: nameCell },
        { label: "In each dump", width: "minmax(6rem, 1fr)", cell: historyCell },
        { label: "Last seen", width: "9.5rem", cell: ({ dumps }) => ACTIVITIES[dumps.findLast(Boolean)?.activity ?? "idle"].name },
        { label: "In", width: "minmax(12rem, 3fr)", cell: ({ dumps }) => className(dumps.findLast(Boolean)?.at ?? "") },
        { label: "CPU", width: "5rem", numeric: true, cell: ({ cpuNanos }) => (cpuNanos === null ? "" : formatWeight(cpuNanos, "nanoseconds")) },
      ],
      load: (offset, limit, signal) => get<Page<ThreadRow>>("dumps/threads", { thread, find, offset, limit }, signal),
      isChosen: ({ row }) => String(row) === chosen,
      onChoose: ({ row }) => go({ row: String(row) }),
      empty: "No thread matches.",
    });
  }

  destroy(): void {
    this.table.destroy();
  }
}

function nameCell({ name, stuck, virtual }: ThreadRow): HTMLElement {
  const cell = element("span", "thread-name", element("span", "", name));
  if (virtual) cell.append(element("span", "badge", "virtual"));
  if (stuck) cell.append(element("span", "badge warning", "stuck"));
  return Object.assign(cell, { title: name });
}

function historyCell({ dumps }: ThreadRow): HTMLElement {
  const cells = dumps.map((seen, dump) => {
    const { name, sign, tone } = seen ? ACTIVITIES[seen.activity] : { name: "Absent", sign: "", tone: "absent" };
    return Object.assign(element("span", tone, sign), { title: `Dump ${dump + 1}: ${name} ${seen?.at ?? ""}` });
  });
  return element("span", "parts history", ...cells);
}
