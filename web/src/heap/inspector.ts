// What stands beside the heap's tabs: the chosen object, else the chosen class, else the whole heap.
import type { PageContext } from "../api";
import { button, element, figureColumn, table, type Content } from "../element";
import { formatCount, formatPercent } from "../format";
import { className, simpleName } from "../names";
import type { Chain, ObjectDetail, Overview, Reference } from "./answers";
import { classLink, formatBytes, hiddenValuesNote, objectLink, pathList, quoted } from "./labels";
import { exploreButtons } from "./sheets";

/** Of elements and of referrers: at first, and when the user asks for more. */
const FEW = 100;
const MANY = 1000;

const section = (title: string, count: number | undefined, ...body: Content[]): HTMLElement =>
  element("section", "", element("h3", "", title, element("span", "muted", count === undefined ? "" : ` ${formatCount(count)}`)), ...body);

const figures = (pairs: [string, string][]): HTMLElement =>
  element("dl", "figures", ...pairs.map(([name, value]) => element("div", "", element("dt", "muted", name), element("dd", "", value))));

export function inspectHeap({ totals }: Overview): Content[] {
  const parts: [string, number][] = [
    ["Strongly reachable", totals.strongBytes],
    ["Softly reachable", totals.softBytes],
    ["Weakly reachable", totals.weakBytes],
    ["Unreachable", totals.unreachableBytes],
  ];
  const rows = parts.map(([name, bytes]) => [name, formatBytes(bytes), formatPercent(bytes / totals.bytes || 0)]);
  return [
    element("h2", "", "The whole heap"),
    figures([["Size", formatBytes(totals.bytes)], ["Objects", formatCount(totals.objects)]]),
    table([{ title: "Reachability" }, figureColumn("Size"), figureColumn("Share")], rows),
    element("p", "muted", "An object retains itself and everything that GC roots reach only through it. Choose one for its fields, its referrers and why it is live."),
  ];
}

export async function inspectClass({ get }: PageContext, name: string, signal: AbortSignal): Promise<Content[]> {
  const { paths } = await get<{ paths: (Chain & { share: number })[] }>("heap/paths", { target: name }, signal);
  return [
    element("header", "", element("h2", "", className(name)), element("p", "muted", "Why its instances are live: the commonest paths in a sample")),
    ...paths.map((path) => section(`${formatPercent(path.share)} of them`, undefined, pathList(path))),
  ];
}

export async function inspectObject(context: PageContext, address: string, { values }: Overview, signal: AbortSignal): Promise<Content[]> {
  const load = (limit: number): Promise<ObjectDetail> => context.get("heap/object", { address, limit }, signal);
  const object = await load(FEW);
  const { class: name, fields = [], referrerCount, dominators, reachability } = object;
  const isArray = name.endsWith("]");

  const references = (pick: (detail: ObjectDetail) => Reference[], row: (reference: Reference) => HTMLElement, hasMore: boolean): HTMLElement => {
    const list = element("ul", "references", ...pick(object).map(row));
    const more = button("link", `Show up to ${formatCount(MANY)}`, () => {
      void load(MANY).then((detail) => list.replaceChildren(...pick(detail).map(row)), (error: unknown) => more.replaceWith((error as Error).message));
    });
    if (hasMore) list.append(element("li", "", more));
    return list;
  };
  const target = ({ value, class: type }: Reference): HTMLElement => (type === null ? element("code", "", value) : objectLink(context, value, element("code", "", simpleName(type))));
  const field = (reference: Reference): HTMLElement =>
    element("li", "", element("code", "field", reference.field), element("span", "", target(reference), ...quoted(reference.text)));
  const referrer = (reference: Reference): HTMLElement => element("li", "", target(reference), element("code", "field", reference.field));

  const title = element("h2", "", name.startsWith("class ") ? className(name) : classLink(context, name));
  const content: Content[] = [
    element("header", "", title, element("p", "", element("code", "muted", address), ...quoted(object.text))),
    figures([["Retained", object.retainedBytes === null ? "–" : formatBytes(object.retainedBytes)], ["Shallow", formatBytes(object.shallowBytes)], ["Reachability", reachability]]),
  ];
  if (object.retainedBytes !== null && object.retainedBytes > object.shallowBytes) content.push(element("div", "toolbar", ...exploreButtons(context, address)));
  content.push(section("Why it is live", undefined, pathList(object)));
  if (fields.length > 0) content.push(section(isArray ? "Elements" : "Fields", undefined, references((detail) => detail.fields ?? [], field, isArray && fields.length === FEW)));
  const hasHiddenValues = (isArray && fields.length === 0) || [name, ...fields.map((it) => it.class)].includes("java.lang.String");
  if (!values && hasHiddenValues) content.push(hiddenValuesNote());
  if (referrerCount > 0) content.push(section("Referred to by", referrerCount, references((detail) => detail.referrers, referrer, referrerCount > FEW)));
  if (dominators.length > 0) {
    const rows = dominators.toReversed().map((it) => [objectLink(context, it.address, element("code", "", simpleName(it.class))), formatBytes(it.retainedBytes)]);
    content.push(section("Retained by", undefined, table([{ title: "Nearest first" }, figureColumn("Retained")], rows)));
  }
  return content;
}
