import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { chromium, type Browser, type BrowserContextOptions } from "playwright-core";
import type { Profile } from "../src/flame";
import type { PageData } from "../src/standalone/main";

const DISABLED_FEATURES = [
  // Each window would load two pages for its address bar, which takes as long as most tests.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  // This list replaces Playwright's. These are its entries that keep the browser off the network and its pages predictable.
  "AimEnabled",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
];

export function launchChromium(): Promise<Browser> {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [`--disable-features=${DISABLED_FEATURES.join()}`] });
}

export const TEMPLATE = readFileSync(new URL("../../crates/profile/assets/flame.html", import.meta.url), "utf8");

/** Fills in the committed page as the binary does. */
export function writePage(path: string, data: Profile & Partial<PageData>): void {
  const json = JSON.stringify({ title: "Test", notes: [], inverted: false, ...data }).replaceAll("<", "\\u003c");
  writeFileSync(path, TEMPLATE.replace("__FLAME_DATA__", () => json));
}

/** Opens a file. `problems` gathers errors, dialogs and any request that is not for a file. */
export async function openFile(browser: Browser, url: URL, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 }, offline: true, ...options });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith("file:") || problems.push(request.url()));
  page.on("dialog", (dialog) => {
    problems.push(dialog.message());
    void dialog.dismiss();
  });
  await page.goto(url.href);
  return { page, problems };
}
