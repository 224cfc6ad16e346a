import { element } from "../element";

const PAUSE_MILLIS = 200;

/** A search box that reports its text once the typing pauses. */
export function findBox(label: string, onFind: (text: string | undefined) => void): { element: HTMLElement; show(text?: string): void } {
  const input = Object.assign(element("input", "find-box"), { type: "search", placeholder: label, ariaLabel: label, spellcheck: false });
  let pending = 0;
  input.addEventListener("input", () => {
    clearTimeout(pending);
    pending = window.setTimeout(() => {
      pending = 0;
      if (input.isConnected) onFind(input.value || undefined);
    }, PAUSE_MILLIS);
  });
  return {
    element: input,
    show(text = "") {
      if (pending === 0) input.value = text;
    },
  };
}
