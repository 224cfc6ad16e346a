import type { Page, PageContext, Params, Place } from "../api";
import { element } from "../element";
import { formatCount } from "../format";
import { className } from "../names";
import { shareBar, VirtualTable, type Load } from "../table";
import { findBox, type Pane } from "../workbench";
import type { ClassRow, Dominated, Overview } from "./answers";
import { formatBytes, quoted } from "./labels";
import { objectColumns } from "./object-columns";

/** The histogram, and under it the instances of the chosen class. */
export class ClassesPane implements Pane {
  private readonly find = findBox("Find a class", (find) => this.context.go({ find }));
  private readonly lower = element("div", "fills instances");
  private readonly classes: VirtualTable<ClassRow>;
  private readonly instances = new VirtualTable<Dominated>(this.lower);
  private totals = { objects: 0, bytes: 0, strongBytes: 0 };

  constructor(
    host: HTMLElement,
    private readonly context: PageContext,
  ) {
    const upper = element("div", "fills");
    host.append(element("div", "toolbar", this.find.element), upper, this.lower);
    this.classes = new VirtualTable(upper);
  }

  show(place: Place): void {
    const { go } = this.context;
    const sort = { by: place.sort ?? "shallow", descending: place.ascending === undefined };
    const params = { find: place.find, sort: sort.by, descending: sort.descending };
    const bytes = (amount: number): HTMLElement => shareBar(formatBytes(amount), amount / this.totals.bytes);
    this.find.show(place.find);
    this.classes.show({
      label: "Classes",
      key: JSON.stringify(params),
      columns: [
        { label: "Class", width: "minmax(12rem, 1fr)", sort: "class", cell: (row) => Object.assign(className(row.class), { title: row.class }) },
        { label: "Retained", width: "7rem", numeric: true, sort: "retained", cell: (row) => bytes(row.retainedBytes) },
        { label: "Shallow", width: "7rem", numeric: true, sort: "shallow", cell: (row) => bytes(row.shallowBytes) },
        { label: "Instances", width: "7rem", numeric: true, sort: "instances", cell: (row) => shareBar(formatCount(row.instances), row.instances / this.totals.objects) },
      ],
      load: this.loader("heap/classes", params),
      sort,
      onSort: ({ by, descending }) => go({ sort: by, ascending: descending ? undefined : "true" }),
      isChosen: (row) => row.class === place.class,
      onChoose: (row) => go({ class: row.class, object: undefined }),
      empty: "No class has this in its name.",
    });

    this.lower.hidden = place.class === undefined;
    if (place.class === undefined) return;
    this.instances.show({
      label: "Instances",
      key: place.class,
      columns: [
        { label: "Instances, largest first", width: "minmax(12rem, 1fr)", cell: (row) => element("span", "", className(row.class), ...quoted(row.text)) },
        ...objectColumns<Dominated>((row) => row, () => this.totals.strongBytes),
      ],
      load: this.loader("heap/instances", { class: place.class }),
      isChosen: (row) => row.address === place.object,
      onChoose: (row) => go({ object: row.address }),
      empty: "None of its instances is reachable.",
    });
  }

  destroy(): void {
    this.classes.destroy();
    this.instances.destroy();
  }

  private loader<Row>(name: string, params: Params): Load<Row> {
    return async (offset, limit, signal) => {
      this.totals = (await this.context.get<Overview>("heap")).totals;
      return this.context.get<Page<Row>>(name, { ...params, offset, limit }, signal);
    };
  }
}
