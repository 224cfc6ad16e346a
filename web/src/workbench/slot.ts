import { element, type Content } from "../element";

/** An element whose content comes from the server. Of several requests, only the last counts. */
export class Slot {
  readonly element: HTMLElement;
  private key?: string;
  private aborter = new AbortController();

  constructor(className = "") {
    this.element = element("div", `slot ${className}`);
  }

  /** Does nothing if it already has the content of this key. A failure becomes the content. */
  fill(key: string, make: (signal: AbortSignal) => Promise<Content[]> | Content[]): void {
    if (key === this.key) return;
    this.close();
    this.key = key;
    const { signal } = (this.aborter = new AbortController());
    const slot = this.element;
    slot.ariaBusy = "true";
    void (async () => make(signal))()
      .catch((error: unknown) => [element("p", "empty", (error as Error).message)])
      .then((content) => {
        if (signal.aborted) return;
        // A link that replaces itself must not leave the keyboard at the top of the page.
        const hadFocus = slot.contains(document.activeElement);
        slot.replaceChildren(...content);
        Object.assign(slot, { ariaBusy: "false", scrollTop: 0 });
        if (hadFocus) Object.assign(slot, { tabIndex: -1 }).focus({ preventScroll: true });
      });
  }

  close(): void {
    this.aborter.abort();
  }
}
