// The comparison page of `jheft open`, against `jheft compare --json`.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Comparison } from "../src/compare";
import { formatChange, formatWeight } from "../src/format";
import { serve, visit } from "./app/served";
import { jheft } from "./binary";
import { launchChromium } from "./browser";

test("a slower tail is drawn beyond the tolerance, and an unchanged median inside it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "jheft-web-"));
  const side = (name: string, tail: number) =>
    [1, 2, 3, 4, 5].map((run) => {
      const path = join(folder, `${name}-${run}.txt`);
      writeFileSync(path, Array.from({ length: 200 }, (_, i) => `${(i < 160 ? 10 : tail) * (1 + run / 500)}\n`).join(""));
      return path;
    });
  const args = ["--before", ...side("before", 20), "--after", ...side("after", 30)];
  const { metrics } = JSON.parse(jheft("compare", ...args, "--json")) as Comparison;
  const [browser, served] = await Promise.all([launchChromium(), serve(...args)]);
  onTestFinished(async () => {
    served.stop();
    await browser.close();
    rmSync(folder, { recursive: true });
  });
  const { page, problems } = await visit(browser, served);

  const rows = page.locator(".metric:not(.heads)");
  const cells = await rows.evaluateAll((all) => all.map((row) => Array.from(row.children, (cell) => cell.textContent).slice(1, 4)));
  expect(cells).toEqual(
    metrics.map(({ before, after, unit, change, low, high }) => [
      formatWeight(before, unit),
      formatWeight(after, unit),
      `${formatChange(change ?? NaN)}${formatChange(low ?? NaN)} to ${formatChange(high ?? NaN)}`,
    ]),
  );

  const edges = (metric: string, mark: string) =>
    rows.filter({ hasText: metric }).locator(mark).evaluate((it) => it.getBoundingClientRect().toJSON() as DOMRect);
  const tolerance = await edges("p50", ".tolerance");
  expect((await edges("p50", ".span")).left).toBeGreaterThan(tolerance.left);
  expect((await edges("p50", ".span")).right).toBeLessThan(tolerance.right);
  expect((await edges("p95", ".span")).left).toBeGreaterThan(tolerance.right);
  expect(await rows.filter({ hasText: "p95" }).locator(".dot.before, .dot.after").count()).toBe(10);
  expect(await page.locator(".distribution tr", { hasText: "p95" }).innerText()).toMatch(/20.1 ms\s30.2 ms\s\+50%/);

  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.locator("html, main, .metrics").evaluateAll((all) => all.some((it) => it.scrollWidth > it.clientWidth))).toBe(false);
  expect(problems).toEqual([]);
});
