// What the self-contained pages have in common.
import { currentTheme, followSystemTheme, setTheme, watchTheme } from "../theme";

const PAPER_WIDTH = "720px";

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/** The theme follows the system until `toggle` or the T key changes it. Paper is always light. */
export function connectTheme(toggle: HTMLElement): void {
  const refresh = (): void => {
    toggle.ariaPressed = String(currentTheme() === "dark");
  };
  followSystemTheme();
  watchTheme(refresh);
  refresh();
  toggle.addEventListener("click", () => setTheme(currentTheme() === "dark" ? "light" : "dark"));
  document.addEventListener("keydown", (event) => {
    if (event.key === "t" && !event.ctrlKey && !event.metaKey && !event.altKey) toggle.click();
  });
  addEventListener("beforeprint", () => {
    const onScreen = currentTheme();
    // Canvases are printed as they are now, so they are painted again at about the paper's width.
    document.body.style.width = PAPER_WIDTH;
    setTheme("light");
    const restore = (): void => {
      document.body.style.width = "";
      setTheme(onScreen);
    };
    addEventListener("afterprint", restore, { once: true });
  });
}
