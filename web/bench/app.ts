// Times `jheft open` in Chromium: the first findings, a new range or filter, and frames while zooming and scrolling.
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { serve, settled, visit } from "../test/app/served";
import { jheft } from "../test/binary";
import { launchChromium } from "../test/browser";

const ROUNDS = 5;
const TABLE_ROWS = 10_000_000;
const FRAMES = 240;

const recording = process.argv.at(2) ?? resolve(import.meta.dirname, "../../bench/data/large.jfr");
const summary = JSON.parse(jheft("summary", "--json", recording)) as { durationNanos: number; events: { type: string; count: number }[] };
const [commonest] = summary.events;
const browser = await launchChromium();

function report(job: string, millis: number[]): void {
  const sorted = millis.toSorted((a, b) => a - b);
  console.log(`${job.padEnd(52)} median ${sorted[sorted.length >> 1].toFixed(1).padStart(7)} ms, worst ${(sorted.at(-1) ?? 0).toFixed(1).padStart(7)} ms`);
}

/** From a change of the URL until nothing on the page is waiting any more. */
function timeToShow(page: Page, place: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      if (document.querySelector('[aria-busy="true"], .grid-loading')) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - start));
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
    location.hash = ${JSON.stringify(place)};
  })`);
}

/** Runs `step`, a function of the frame's number, once a frame. */
async function frameRate(page: Page, job: string, step: string): Promise<void> {
  const gaps = await page.evaluate<number[]>(`(async () => {
    const gaps = [];
    for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < ${FRAMES}; frame++) {
      (${step})(frame);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  })()`);
  report(`${job}, ${((1000 * FRAMES) / gaps.reduce((sum, gap) => sum + gap)).toFixed(0)} frames a second`, gaps);
}

async function firstFindings(): Promise<void> {
  const millis: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const served = await serve(recording);
    const page = await browser.newPage();
    await page.goto(served.url.href);
    await page.evaluate(`new Promise((resolve) => (function look() { document.querySelector(".findings") ? resolve() : requestAnimationFrame(look); })())`);
    millis.push(performance.now() - start);
    served.stop();
    await page.close();
  }
  report("From the command to the first findings", millis);
}

async function rangesAndFilters(): Promise<void> {
  const served = await serve(recording);
  const { page } = await visit(browser, served);
  // A reader is still on the first findings while the server works ahead.
  await sleep(3000);
  const length = summary.durationNanos / 1e6;
  const places = ["findings", "profiles", "profiles&profile=alloc", "memory", "gc", "threads", `events&type=${commonest.type}`];
  for (const place of places.map((it) => `page=${it}`)) {
    await page.goto(`${served.url.href}#${place}`);
    await settled(page);
    const [ranges, filters]: number[][] = [[], []];
    for (let round = 1; round <= ROUNDS; round++) {
      const [from, to] = [0.5 - round / 11, 0.5 + round / 11].map((share) => Math.round(share * length));
      ranges.push(await timeToShow(page, `${place}&from=${from}&to=${to}`));
      if (place !== "page=gc") filters.push(await timeToShow(page, `${place}&thread=${"*".repeat(round)}`));
    }
    report(`Range: ${place.slice(5, 44)}`, ranges);
    if (filters.length > 0) report("  thread filter that takes all", filters);
  }

  await page.goto(`${served.url.href}#page=profiles&profile=alloc`);
  await settled(page);
  const point = (type: string): string => `(frame) => {
    const scroller = document.querySelector(".flame-scroller");
    const { left, width, bottom } = scroller.getBoundingClientRect();
    scroller.dispatchEvent(new PointerEvent("${type}", { clientX: left + ((frame * 37) % width), clientY: bottom - 10 - ((frame * 60) % 300) }));
  }`;
  await frameRate(page, "Hover", point("pointermove"));
  await frameRate(page, "A zoom in every 15th frame", `(frame) => frame % 15 || (${point("click")})(frame / 15)`);
  served.stop();
}

/** A recording that is joined to itself counts as another JVM's. */
async function longTable(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "jheft-bench-"));
  const joined = join(folder, "joined.jfr");
  for (let rows = 0; rows < TABLE_ROWS; rows += summary.events.reduce((sum, { count }) => sum + count, 0)) appendFileSync(joined, readFileSync(recording));
  const served = await serve(joined);
  const { page } = await visit(browser, served, "page=events");
  console.log(`A table of ${await page.locator(".count").innerText()}:`);
  const scroller = `document.querySelector(".grid-scroller")`;
  await frameRate(page, "  wheel", `() => ${scroller}.dispatchEvent(new WheelEvent("wheel", { deltaY: 100, cancelable: true }))`);
  await frameRate(page, "  scroll bar", `(frame) => (${scroller}.scrollTop = (${scroller}.scrollHeight * frame) / ${FRAMES})`);
  served.stop();
  rmSync(folder, { recursive: true });
}

await firstFindings();
await rangesAndFilters();
await longTable();
await browser.close();
