// A running `jheft open`, and pages on it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { JHEFT } from "../binary";

export interface Served {
  url: URL;
  /** Asks an endpoint as the page would. */
  ask(name: string, params?: Record<string, string>): Promise<Response>;
  stop(): void;
}

export async function serve(...args: string[]): Promise<Served> {
  const server = spawn(JHEFT, ["open", "--no-browser", ...args], { stdio: ["ignore", "pipe", "pipe"] });
  const stop = (): void => void server.kill();
  process.once("exit", stop);
  server.once("close", () => process.off("exit", stop));
  let told = "";
  server.stderr.on("data", (text) => (told += String(text)));
  const ended = once(server, "close").then(() => Promise.reject(new Error(told)));
  const [line] = (await Promise.race([once(createInterface(server.stdout), "line"), ended])) as string[];
  const url = new URL(line);
  return {
    url,
    ask: (name, params = {}) => fetch(new URL(`/api/${name}${url.search}&${new URLSearchParams(params).toString()}`, url)),
    stop,
  };
}

/** Opens a place, such as `page=heap`. `problems` gathers errors, dialogs and any request for another host. */
export async function visit(browser: Browser, { url }: Served, place = "", options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 850 }, ...options });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  // The browser logs each answer that says "nothing to show".
  page.on("console", (message) => message.type() === "error" && !message.text().startsWith("Failed to load") && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url.origin) || problems.push(request.url()));
  page.on("dialog", (dialog) => {
    problems.push(dialog.message());
    void dialog.dismiss();
  });
  await page.goto(`${url.href}#${place}`);
  await settled(page);
  return { page, problems };
}

/** Waits until every question has been answered and drawn. An answer may lead to the next, so it looks twice. */
export async function settled(page: Page): Promise<void> {
  await page.evaluate(`new Promise((resolve) => {
    let idleFrames = 0;
    (function look() {
      const isIdle = document.querySelector("main") && !document.querySelector('[aria-busy="true"], .grid-loading');
      idleFrames = isIdle ? idleFrames + 1 : 0;
      idleFrames > 2 ? resolve() : requestAnimationFrame(look);
    })();
  })`);
}
