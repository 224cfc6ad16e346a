import { button, element, type Content } from "../element";
import { categoryOf } from "../flame/category";

/** A longer stack is folded after this many frames, or after the marked one. */
const SHOWN = 8;

/** Lets a long name wrap before a dot, and not inside a word. */
function breakable(name: string): Content[] {
  return name.split(/(?=\.)/).flatMap((part) => [part, element("wbr", "")]);
}

/** Frames, innermost first. The application's stand out, and `marked` is pointed at. */
export function stackList(frames: string[], marked: string | null = null): HTMLElement {
  const isMarked = (frame: string): boolean => marked !== null && frame.startsWith(marked) && !/^[\w$.]/.test(frame.slice(marked.length));
  const mark = frames.findIndex(isMarked);
  const items = frames.map((frame, i) => element("li", i === mark ? "marked" : categoryOf(frame, "java"), ...breakable(frame)));
  const list = element("ol", "stack", ...items);
  const folded = items.slice(Math.max(SHOWN, mark + 3));
  if (folded.length > 2) {
    for (const item of folded) item.hidden = true;
    const toggle = button("link", `${folded.length} more frames`, () => {
      for (const item of folded) item.hidden = !item.hidden;
      toggle.textContent = folded[0].hidden ? `${folded.length} more frames` : "Fewer frames";
    });
    list.append(element("li", "", toggle));
  }
  return list;
}
