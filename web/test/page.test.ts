// The committed page in Chromium.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ROW_HEIGHT } from "../src/flame/viewport";
import { launchChromium, openFile, TEMPLATE, writePage } from "./browser";
import { profileOf, stacksOf, towers } from "./profiles";

const browser = await launchChromium();
const folder = mkdtempSync(join(tmpdir(), "jheft-web-"));
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const GiB = 2 ** 30;
const SHOP = profileOf(
  stacksOf({ "main;cart;java.util.Arrays.copyOf": 4 * GiB, "main;cart": GiB, "main;pay;pay;java.util.Arrays.copyOf": 2 * GiB, "main;read": GiB }),
  "bytes",
  { read: "native" },
);

async function open(data: Parameters<typeof writePage>[1], options?: BrowserContextOptions) {
  const path = join(folder, "flame.html");
  writePage(path, data);
  const { page, problems } = await openFile(browser, pathToFileURL(path), options);
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  return page;
}

/** The point a share of the way across a row, once the page has painted. */
async function locate(page: Page, share: number, depth: number) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const box = await page.locator("canvas").evaluate((canvas) => canvas.getBoundingClientRect().toJSON() as DOMRect);
  const offset = (depth + 0.5) * ROW_HEIGHT;
  const hangs = (await page.getAttribute("text=Icicle", "aria-pressed")) === "true";
  return { x: box.x + share * box.width, y: hangs ? box.top + offset : box.bottom - offset, box };
}

async function tooltip(page: Page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const tip = page.locator(".flame-tooltip");
  return (await tip.isVisible()) ? (await tip.innerText()).replace(/\s+/g, " ") : "";
}

async function hover(page: Page, share: number, depth: number) {
  const { x, y } = await locate(page, share, depth);
  await page.mouse.move(x, y);
  return tooltip(page);
}

async function pixel(page: Page, share: number, depth: number) {
  const { x, y, box } = await locate(page, share, depth);
  // Near the top of the row, clear of its label.
  return page.locator("canvas").evaluate(
    (canvas: HTMLCanvasElement, [left, top]) => canvas.getContext("2d")?.getImageData(left, top, 1, 1).data.join(),
    [x - box.x, y - box.y - ROW_HEIGHT / 2 + 1],
  );
}

test("the page has one place for its data and allows no requests", () => {
  expect(TEMPLATE.split("__FLAME_DATA__")).toHaveLength(2);
  expect(TEMPLATE).toContain('<script type="application/json" id="flame-data">__FLAME_DATA__</script>');
  expect(TEMPLATE).toContain(`http-equiv="Content-Security-Policy" content="default-src 'none';`);
});

test("hovering gives total, self and share", async () => {
  const page = await open(SHOP);
  expect(await hover(page, 0.3, 2)).toBe("cart Total 5.00 GiB 62.50% Self 1.00 GiB 12.50% Application");
  expect(await hover(page, 0.55, 3)).toBe("");
});

test("a click zooms with the ancestors in view, and Escape resets", async () => {
  const page = await open(SHOP);
  const { x, y } = await locate(page, 0.7, 2);
  await page.mouse.click(x, y);
  expect(await hover(page, 0.02, 4)).toMatch(/^java.util.Arrays.copyOf Total 2.00 GiB 25.00% .* Of zoomed 100.00%/);
  expect(await hover(page, 0.02, 1)).toMatch(/^main Total 8.00 GiB/);
  await page.keyboard.press("Escape");
  expect(await hover(page, 0.02, 2)).toMatch(/^cart/);
});

test("search highlights, counts recursion once, and survives a bad expression", async () => {
  const page = await open(SHOP);
  const before = await pixel(page, 0.7, 2);
  await page.keyboard.press("/");
  await page.keyboard.type("pay");
  expect(await page.innerText(".flame-matched")).toBe("Matched 2.00 GiB, 25.00% of all");
  expect([before, await pixel(page, 0.3, 2)]).not.toContain(await pixel(page, 0.7, 2));
  await page.fill("input", "pay|(");
  expect(await page.innerText(".flame-matched")).toBe("No match");
  await page.click("text=.*");
  expect(await page.innerText(".flame-matched")).toBe("Not a valid regular expression");
  await page.fill("input", "pay|copy");
  expect(await page.innerText(".flame-matched")).toBe("Matched 6.00 GiB, 75.00% of all");
});

test("Enter and Shift+Enter step through the matches", async () => {
  const page = await open(SHOP);
  await page.fill("input", "copyOf");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  expect(await hover(page, 0.1, 2)).toMatch(/^pay/);
  await page.keyboard.press("Shift+Enter");
  expect(await hover(page, 0.95, 2)).toMatch(/^cart/);
});

test("a page opens inverted, and turns back", async () => {
  const page = await open({ ...SHOP, inverted: true });
  expect(await hover(page, 0.5, 1)).toMatch(/^java.util.Arrays.copyOf Total 6.00 GiB 75.00% Self 6.00 GiB/);
  await page.click("text=Invert");
  await page.click("text=Icicle");
  expect(await hover(page, 0.5, 1)).toMatch(/^main Total 8.00 GiB/);
});

test("the keyboard moves and zooms", async () => {
  const page = await open(SHOP);
  for (const key of ["ArrowUp", "ArrowUp", "ArrowRight"]) await page.keyboard.press(key);
  expect(await tooltip(page)).toMatch(/^pay/);
  await page.keyboard.press("Enter");
  expect(await hover(page, 0.02, 2)).toMatch(/^pay/);
});

test("kinds of code differ in colour and are in the legend; the theme follows the system", async () => {
  const page = await open(SHOP);
  const colors = async () => [await pixel(page, 0.3, 2), await pixel(page, 0.3, 3), await pixel(page, 0.95, 2)];
  expect(await page.locator(".flame-legend li").allInnerTexts()).toEqual(["Application", "JDK and libraries", "Native"]);
  const light = await colors();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => page.getAttribute("html", "data-theme")).toBe("dark");
  expect(new Set([...light, ...(await colors())]).size).toBe(6);
});

test("names, title and notes stay text", async () => {
  const name = "</script><img src=x onerror=alert(1)>";
  const page = await open({ ...profileOf([[[name], 1]]), title: name, notes: [name] });
  expect(await hover(page, 0.5, 1)).toContain(name);
  expect([await page.title(), await page.innerText("h1"), await page.innerText("#notes")]).toEqual([name, name, name]);
  expect(await page.locator("img").count()).toBe(0);
});

test("a phone shows the total and notes without scrolling, on a canvas of device pixels", async () => {
  const page = await open({ ...SHOP, notes: ["An estimate."] }, { viewport: { width: 340, height: 600 }, deviceScaleFactor: 3 });
  expect(await page.innerText(".heading p")).toBe("8.00 GiB in total (8,589,934,592 bytes)");
  expect(await page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight])).toEqual([340, 600]);
  expect(await page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.width / canvas.clientWidth)).toBe(3);
});

test.each([false, true])("a million nodes, 2,048 deep, scroll to their last row (inverted: %s)", async (inverted) => {
  const page = await open({ ...towers(490, 2048), inverted }, { viewport: { width: 1400, height: 600 } });
  const { box } = await locate(page, 0, 0);
  expect(box.height).toBeLessThan(600);
  await page.locator(".flame-scroller").evaluate((scroller, top) => scroller.scrollTo({ top }), inverted ? 1e6 : -1e6);
  await page.mouse.move(box.x + 1, inverted ? box.bottom - 5 : box.top + 5);
  await expect.poll(() => tooltip(page)).toMatch(/^com.example.Class0000997.run Total 1 sample/);
  expect(await tooltip(page)).toContain(inverted ? "Self 0 samples" : "Self 1 sample");
});

test("an empty profile says so", async () => {
  const page = await open(profileOf([]));
  await page.keyboard.press("i");
  expect(await page.innerText(".flame-stage")).toBe("This profile is empty.");
  expect(await hover(page, 0.5, 0)).toBe("");
});
