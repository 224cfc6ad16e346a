// The pages that `jheft report` and `jheft compare` write, against what the same commands say in JSON.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import type { Comparison } from "../src/compare";
import type { Report } from "../src/findings";
import { formatWeight } from "../src/format";
import { jheft, MARKUP, SHOP, withDepot } from "./binary";
import { launchChromium, openFile } from "./browser";

const browser = await launchChromium();
const folder = mkdtempSync(join(tmpdir(), "jheft-web-"));
const [dumps, after] = [join(folder, "depot.txt"), join(folder, "depot.jfr")];
await withDepot(folder, 0, (pid) => {
  jheft("dump", "threads", pid, "--interval", "10ms", "-o", dumps);
  jheft("record", pid, "-d", "100ms", "-o", after);
});
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function open(args: string[], options?: BrowserContextOptions) {
  const path = join(folder, "page.html");
  jheft(...args, "-o", path);
  const { page, problems } = await openFile(browser, pathToFileURL(path), options);
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  return page;
}

const plain = (text: string) => text.replaceAll("`", "");
const report = JSON.parse(jheft("report", SHOP, "--json")) as Report & { profiles: { profile: string; title: string; unit: string; total: number }[] };

test("the report has the command's findings, caveats and totals, and a finding leads to its frames", async () => {
  const page = await open(["report", SHOP]);
  expect(await page.locator(".finding h3").allInnerTexts()).toEqual(report.findings.map(({ title }) => plain(title)));
  expect(await page.locator(".caveats h3").allInnerTexts()).toEqual(report.caveats.map(({ title }) => plain(title)));
  expect(await page.locator("section:has(.flame-panel) > h2").allInnerTexts()).toEqual(
    report.profiles.map(({ title, total, unit }) => `${title} ${formatWeight(total, unit)}`),
  );

  const finding = page.locator(".finding", { hasText: "cpu-hot-spot" });
  if ((await finding.getAttribute("open")) === null) await finding.locator("summary").press("Enter");
  await finding.getByText("Show the flame graph").click();
  const { rows } = JSON.parse(jheft("top", SHOP, "-p", "cpu", "--json")) as { rows: { name: string; total: number }[] };
  expect(await page.inputValue("#cpu input")).toBe("shop.Spelling.distance");
  expect(await page.innerText("#cpu .flame-matched")).toContain(`Matched ${formatWeight(rows[0].total, "nanoseconds")}`);
  await page.keyboard.press("ArrowDown");
  await expect.poll(() => page.innerText("#cpu .flame-name")).toBe("shop.Catalog.search");
});

test("on a dark phone nothing is too wide, a chart reads by keyboard, and paper shows every finding", async () => {
  const page = await open(["report", SHOP], { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const { collections } = JSON.parse(jheft("gc", SHOP, "--json")) as { collections: { startNanos: number; pauseNanos: number }[] };
  const last = collections.reduce((a, b) => (b.startNanos > a.startNanos ? b : a));
  const chart = page.locator(".chart", { hasText: "GC pauses" });
  await chart.getByRole("application").press("End");
  expect(await chart.locator("li b").innerText()).toBe(formatWeight(last.pauseNanos, "nanoseconds"));
  expect(await chart.locator(".chart-clock").innerText()).toBe(new Date(last.startNanos / 1e6).toISOString().slice(11, 23));

  await page.emulateMedia({ media: "print" });
  const shown = await page.locator(".hypothesis").evaluateAll((all) => all.map((it) => it.checkVisibility()));
  expect(shown).toEqual(report.findings.map(() => true));
});

test("a thread's name stays text", async () => {
  const page = await open(["report", dumps]);
  expect(await page.textContent(".findings")).toContain(MARKUP);
  expect(await page.locator("img").count()).toBe(0);
});

test("a differential flame graph gives both sides of a frame that vanished", async () => {
  const args = ["compare", "--before", SHOP, "--after", after];
  const { moves } = JSON.parse(jheft(...args, "--json")) as Comparison;
  const before = formatWeight(moves.find(({ profile, name }) => profile === "alloc" && name === "shop.PriceExport.render")?.before ?? NaN, "bytes");
  const page = await open([...args, "-p", "alloc"]);
  expect(await page.innerText(".flame-legend")).toContain("▼ Halved or gone");
  await page.fill("input", "PriceExport.render");
  expect(await page.innerText(".flame-matched")).toBe(`Matched ${before} → 0 B, gone`);
  await page.keyboard.press("Enter");
  await page.locator(".flame-scroller").press("ArrowLeft");
  await expect.poll(() => page.innerText(".flame-tooltip")).toMatch(new RegExp(`Before\\s${before}.*After\\s0 B.*Change\\s−${before}\\sgone`, "s"));
});
