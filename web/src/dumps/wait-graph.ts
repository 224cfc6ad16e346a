import type { PageContext } from "../api";
import { button, element, svgElement, type Content } from "../element";
import { formatCount, formatExact } from "../format";
import { simpleName } from "../names";
import { ACTIVITIES } from "./activity";
import type { Overview } from "./answers";
import type { Jam, Subject, WaitNode } from "./wait-layout";

// In pixels. The gutter on the left is for the edge that closes a cycle.
const [NARROWEST, WIDEST] = [216, 340];
const LETTER = 8;
const HEIGHT = 44;
const GAP = 14;
const ROW = HEIGHT + 32;
const GUTTER = 22;
/** Names that are longer than this together do not fit one box. */
const ROOM = 20;

/** Draws a jam with its cause on top. Every arrow points at what is being waited for. */
export function jamCard(context: PageContext, jam: Jam, { contendedLocks }: Overview): HTMLElement {
  const { nodes } = jam;
  const closing = nodes.findLast((node) => node.inCycle);
  const letters = nodes.reduce((most, { subject }) => Math.max(most, "lock" in subject ? 0 : subject.threads[0].name.length), 0);
  const boxWidth = Math.min(Math.max(NARROWEST, (letters + 12) * LETTER), WIDEST);
  const leftOf = ({ column }: WaitNode): number => (closing ? GUTTER : 0) + column * (boxWidth + GAP);
  const width = leftOf(nodes[nodes.length - 1]) + boxWidth;
  const height = nodes.reduce((most, { row }) => Math.max(most, row), 0) * ROW + HEIGHT;

  const edges = nodes.toSorted((a, b) => Number(a.inCycle) - Number(b.inCycle)).flatMap((node) => {
    if (!node.above) return [];
    const [x, y] = [leftOf(node) + 24, node.row * ROW];
    const [toX, toY] = [leftOf(node.above) + 24, node.above.row * ROW + HEIGHT];
    const label = svgElement("text", { x: x + 7, y: y - 5 }, "lock" in node.subject ? "held by" : "waits for");
    return [svgElement("path", { class: node.inCycle ? "cycle" : "", d: `M${x} ${y}V${toY + 13}H${toX}V${toY + 1}m-4 6l4-6l4 6` }), label];
  });
  if (closing) edges.push(svgElement("path", { class: "cycle", d: `M${GUTTER} ${HEIGHT / 2}H2V${closing.row * ROW + HEIGHT / 2}H${GUTTER - 1}m-6-4l6 4l-6 4` }));

  const boxes = nodes.map((node) => {
    const box = boxOf(context, node.subject);
    box.classList.toggle("cycle", node.inCycle);
    Object.assign(box.style, { left: `${leftOf(node)}px`, top: `${node.row * ROW}px`, width: `${boxWidth}px`, height: `${HEIGHT}px` });
    return box;
  });
  const drawing = element("div", "jam-drawing", svgElement("svg", { width, height, "aria-hidden": "true" }, ...edges), ...boxes);
  const cause = nodes[0].subject;
  const doubt = "lock" in cause ? contendedLocks.find(({ lock }) => lock === cause.lock.lock)?.ownerUnknown : undefined;
  const title = element("header", "", element("h3", "", ...titleOf(jam)), doubt ? element("p", "muted", `Unknown because ${doubt}.`) : "");
  return element("section", "card jam", title, element("div", "scrolls", drawing));
}

function titleOf({ nodes, waiting }: Jam): Content[] {
  const deadlocked = nodes.filter(({ inCycle, subject }) => inCycle && "threads" in subject).length;
  if (deadlocked > 0) {
    const behind = waiting > deadlocked ? `, ${formatCount(waiting - deadlocked)} behind` : "";
    return [element("span", "badge critical", "↻ Deadlock"), ` ${formatExact(deadlocked, "threads")}${behind}`];
  }
  const cause = nodes[0].subject;
  return [`${formatExact(waiting, "threads")} behind ${"lock" in cause ? "an unknown owner" : cause.threads[0].name}`];
}

function boxOf({ go }: PageContext, subject: Subject): HTMLElement {
  const line = (tag: "div" | "code", text: string): HTMLElement => Object.assign(element(tag, "", simpleName(text)), { title: text });
  if ("lock" in subject) return element("div", "jam-lock", line("div", subject.lock.class ?? "Lock"), line("code", subject.lock.lock));

  const { threads, count } = subject;
  const [{ activity, at }] = threads;
  const named = threads.map(({ name }) => name).join(" ").length > ROOM ? threads.slice(0, 1) : threads;
  const links = named.map(({ name, row }) => Object.assign(button("link", name, () => go({ row: String(row) })), { title: name }));
  const names = element("div", "", element("span", "sign", ACTIVITIES[activity].sign), ...links);
  if (count > named.length) names.append(button("link others", `+${formatCount(count - named.length)} more`, () => go({ tab: "threads", find: at ?? undefined })));
  const places = new Set(threads.map((thread) => thread.at));
  const where = line("code", places.size > 1 ? `in ${places.size} places` : (at ?? ACTIVITIES[activity].name));
  return Object.assign(element("div", `jam-thread ${ACTIVITIES[activity].tone}`, names, where), { title: ACTIVITIES[activity].name });
}
