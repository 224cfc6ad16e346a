// The heap's tabs that are one answer each.
import type { PageContext } from "../api";
import { button, element, figureColumn, percent, table, type Column, type Content } from "../element";
import { stackList } from "../findings/stack";
import { formatCount, formatPercent } from "../format";
import { className } from "../names";
import type { Overview, Retainer } from "./answers";
import { classLink, classTable, formatBytes, hiddenValuesNote, objectLink, pathList, quoted } from "./labels";

const columns = (first: string, ...figures: string[]): Column[] => [{ title: first }, ...figures.map(figureColumn)];

export async function retainersSheet(context: PageContext): Promise<Content[]> {
  const { retainers, weaklyHeld, notes } = await context.get<Overview>("heap");
  return [
    ...notes.map((note) => element("p", "note", note)),
    ...retainers.map((retainer) => retainerCard(context, retainer)),
    ...(retainers.length === 0 ? [element("p", "empty", "No GC root in this dump leads to an object.")] : []),
    ...(weaklyHeld ? [element("h2", "", "Held only by soft or weak references"), classTable(context, "Class", weaklyHeld)] : []),
  ];
}

function retainerCard(context: PageContext, retainer: Retainer): HTMLElement {
  const { class: name, address, instances, retainedBytes, share, holds } = retainer;
  const subject = address === null ? [`${formatCount(instances)} × `, classLink(context, name)] : [objectLink(context, address, className(name))];
  const size = element("p", "", element("b", "", formatBytes(retainedBytes)), element("span", "muted", ` ${formatPercent(share)} of the live heap`));
  const meter = element("div", "retainer-meter");
  meter.style.setProperty("--share", percent(share));
  const why = element("section", "", element("h3", "", "Why it is live"), pathList(retainer));
  const card = element("article", "card retainer", element("header", "", element("h2", "", ...subject), size), meter);
  card.append(element("div", "retainer-parts", why, holds.length > 0 ? classTable(context, "What it holds", holds) : ""));
  if (address !== null) card.append(element("div", "toolbar", ...exploreButtons(context, address)));
  return card;
}

export function exploreButtons({ go }: PageContext, address: string): HTMLElement[] {
  return [
    button("", "Tree from here", () => go({ tab: "tree", top: address, object: address })),
    button("", "Treemap from here", () => go({ tab: "treemap", top: address, object: address })),
  ];
}

interface HeapThread {
  name: string;
  address: string;
  retainedBytes: number;
  threwOutOfMemory: boolean;
  stack: string[];
}

export async function threadsSheet(context: PageContext): Promise<Content[]> {
  const { threads } = await context.get<{ threads: HeapThread[] }>("heap/threads");
  if (threads.length === 0) return [element("p", "empty", "This dump lists no threads.")];
  const rows = threads.map(({ name, address, retainedBytes, threwOutOfMemory, stack }) => {
    const title = element("span", "", objectLink(context, address, name));
    if (threwOutOfMemory) title.append(" ", element("span", "badge critical", "Threw OutOfMemoryError"));
    if (stack.length === 0) return [title, formatBytes(retainedBytes), ""];
    const frames = element("details", "", element("summary", "", element("code", "", stack[0])), stackList(stack));
    frames.open = threwOutOfMemory;
    return [title, formatBytes(retainedBytes), frames];
  });
  return [table([...columns("Thread", "Retained"), { title: "Stack" }], rows)];
}

interface Loaders {
  loaders: { class: string; address: string | null; classes: number; instances: number; retainedBytes: number }[];
  duplicateClasses: { class: string; loaders: number }[];
}

export async function loadersSheet(context: PageContext): Promise<Content[]> {
  const { loaders, duplicateClasses } = await context.get<Loaders>("heap/loaders");
  const rows = loaders.map(({ class: name, address, classes, instances, retainedBytes }) => [
    address === null ? name : objectLink(context, address, className(name)),
    formatCount(classes),
    formatCount(instances),
    formatBytes(retainedBytes),
  ]);
  const duplicates = duplicateClasses.map((row) => [classLink(context, row.class), formatCount(row.loaders)]);
  return [
    table(columns("Class loader", "Classes", "Instances", "Retained"), rows),
    ...(duplicates.length > 0 ? [element("h2", "", "Classes that several have loaded"), table(columns("Class", "Loaders"), duplicates)] : []),
  ];
}

interface Copies {
  class: string;
  address: string;
  length: number;
  copies: number;
  wastedBytes: number;
  text?: string;
}

type Waste = Record<"duplicateStrings" | "duplicateArrays", Copies[]> &
  Record<"duplicateStringBytes" | "duplicateArrayBytes", number> &
  Record<"emptyCollections" | "sparseCollections" | "boxedValues", { class: string; instances: number; wastedBytes: number }[]>;

/** Of each kind of waste, until the user asks for the rest. */
const LARGEST = 8;

function wasteSection(title: Content[], heads: Column[], rows: Content[][]): Content[] {
  if (rows.length === 0) return [];
  const largest = table(heads, rows.slice(0, LARGEST));
  const more = button("link", `${rows.length - LARGEST} more`, () => {
    largest.replaceWith(table(heads, rows));
    more.remove();
  });
  return [element("h2", "", ...title), largest, ...(rows.length > LARGEST ? [more] : [])];
}

export async function wasteSheet(context: PageContext): Promise<Content[]> {
  const [{ values }, waste] = await Promise.all([context.get<Overview>("heap"), context.get<Waste>("heap/waste")]);
  const copies = (title: string, found: Copies[], bytes: number): Content[] => {
    const rows = found.map((row) => [
      element("span", "", objectLink(context, row.address, className(row.class)), ...quoted(row.text)),
      formatCount(row.length),
      formatCount(row.copies),
      formatBytes(row.wastedBytes),
    ]);
    return wasteSection([title, element("span", "muted", ` ${formatBytes(bytes)}`)], columns("One of the copies", "Length", "Copies", "Wasted"), rows);
  };
  const classes = (title: string, found: Waste["boxedValues"]): Content[] => {
    const rows = found.map((row) => [classLink(context, row.class), formatCount(row.instances), formatBytes(row.wastedBytes)]);
    return wasteSection([title], columns("Class", "Instances", "Wasted"), rows);
  };
  const sections = [
    ...copies("Duplicate strings", waste.duplicateStrings, waste.duplicateStringBytes),
    ...(!values && waste.duplicateStrings.length > 0 ? [hiddenValuesNote()] : []),
    ...copies("Duplicate arrays", waste.duplicateArrays, waste.duplicateArrayBytes),
    ...classes("Empty collections", waste.emptyCollections),
    ...classes("Collections under a quarter full", waste.sparseCollections),
    ...classes("Boxed values", waste.boxedValues),
  ];
  return sections.length > 0 ? sections : [element("p", "empty", "No duplicates, empty or sparse collections, or boxed values.")];
}
