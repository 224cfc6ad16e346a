// The theme is an attribute of <html>, which theme.css reads. Whatever paints on a canvas watches it.
export type Theme = "light" | "dark";

export function currentTheme(): Theme {
  return document.documentElement.dataset.theme === "dark" ? "dark" : "light";
}

export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

export function followSystemTheme(): void {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const follow = (): void => setTheme(prefersDark.matches ? "dark" : "light");
  prefersDark.addEventListener("change", follow);
  follow();
}

/** Returns the function that stops watching. */
export function watchTheme(listener: () => void): () => void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}
