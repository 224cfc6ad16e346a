// The heap and thread dump pages of `jheft open` on Depot.java, against that program and the command line.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { formatCount, formatWeight } from "../src/format";
import type { ClassRow, HeapObject, Retainer } from "../src/heap/answers";
import { serve, settled, visit } from "./app/served";
import { jheft, MARKUP, withDepot } from "./binary";
import { launchChromium } from "./browser";

const CRATES = 400_000;

const folder = mkdtempSync(join(tmpdir(), "jheft-web-"));
const [heap, threads] = [join(folder, "depot.hprof"), join(folder, "depot.txt")];
await withDepot(folder, CRATES, (pid) => {
  jheft("dump", "threads", pid, "--interval", "10ms", "-o", threads);
  jheft("dump", "heap", pid, "-o", heap);
});
const [browser, served] = await Promise.all([launchChromium(), serve(heap, threads)]);
afterAll(async () => {
  served.stop();
  await browser.close();
  rmSync(folder, { recursive: true });
});

let page: Page;

async function open(place: string, options?: BrowserContextOptions) {
  const visited = await visit(browser, served, place, options);
  page = visited.page;
  onTestFinished(async () => {
    await page.close();
    expect(visited.problems).toEqual([]);
  });
}

const bytes = (amount: number | null) => formatWeight(amount ?? NaN, "bytes");
const squeezed = async (selector: string) => (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const inspector = async () => (await squeezed(".inspector"))[0];
const grid = (name: string) => page.getByRole("grid", { name, exact: true });
const rows = (name: string) => grid(name).locator(".grid-body > *").evaluateAll((lines) => lines.map((line) => Array.from(line.children, (cell) => cell.textContent)));

async function click(name: string, within = ".workbench") {
  await page.locator(within).getByRole("button", { name, exact: true }).first().click();
  await settled(page);
}

async function press(name: string, ...keys: string[]) {
  for (const key of keys) {
    await grid(name).press(key);
    await settled(page);
  }
}

describe("the heap", () => {
  const { retainers, histogram } = JSON.parse(jheft("heap", heap, "--json")) as { retainers: Retainer[]; histogram: ClassRow[] };

  test("retainers lead into the tree, whose last child is in reach of the keyboard", async () => {
    await open("page=heap");
    expect(await squeezed(".retainer header b")).toEqual(retainers.map(({ retainedBytes }) => bytes(retainedBytes)));
    await click("Tree from here", ".retainer:has-text('Depot.CRATES')");
    expect((await rows("Dominator tree")).map(([name]) => name)).toEqual([`elementData java.lang.Object[] ${formatCount(CRATES)}`]);

    await press("Dominator tree", "ArrowRight");
    await expect.poll(() => grid("Dominator tree").getAttribute("aria-rowcount")).toBe(String(CRATES + 2));
    await press("Dominator tree", "End", "Enter");
    // Among so many children the rows have no index, so the address tells which one was chosen.
    const address = (await rows("Dominator tree")).at(-1)?.at(-1) ?? "none";
    expect(await inspector()).toContain(`Depot$Crate ${address}`);
    const index = String(CRATES - 1);
    expect(await inspector()).toContain(`static Depot.CRATES ArrayList [element] Depot$Crate Fields number ${index} Referred to by 1 Object[] [${index}]`);

    await press("Dominator tree", "ArrowLeft", "ArrowLeft");
    expect(await rows("Dominator tree")).toHaveLength(1);
    await click("Object[]", ".inspector");
    expect(await inspector()).toContain("Elements [0] Depot$Crate");
    await page.goBack();
    await expect.poll(inspector).toContain(`number ${index}`);
  });

  test("the tree starts as that of `heap --tree`", async () => {
    const { tree } = JSON.parse(jheft("heap", heap, "--tree", "1", "-n", "4", "--json")) as { tree: HeapObject[] };
    await open("page=heap&tab=tree");
    await press("Dominator tree", "ArrowLeft");
    const shown = (await rows("Dominator tree")).slice(0, 4).map(([, retained, , shallow, address]) => [retained, shallow, address]);
    expect(shown).toEqual(tree.map((object) => [bytes(object.retainedBytes), bytes(object.shallowBytes), object.address]));
  });

  test("the treemap's areas follow the sizes; it zooms, and reads by keyboard", async () => {
    await open("page=heap&tab=treemap");
    await page.locator(".tile > span", { hasText: "byte[][]" }).first().locator("..").dblclick({ position: { x: 20, y: 8 } });
    await expect.poll(() => squeezed(".treemap > .tile")).toEqual([`byte[] ${bytes(8_000_016)}`, `byte[] ${bytes(4_000_016)}`]);
    const [larger, smaller] = await page.locator(".treemap > .tile").evaluateAll((tiles) => tiles.map((tile) => tile.clientWidth * tile.clientHeight));
    expect(larger / smaller).toBeCloseTo(2, 1);
    for (const key of ["ArrowDown", "ArrowRight", "Enter"]) await page.locator(".treemap").press(key);
    await expect.poll(inspector).toContain(`Shallow ${bytes(4_000_016)}`);
    expect(await inspector()).toContain("jheft open --values");
  });

  test("the histogram is the command's, and a class gives its instances and their paths", async () => {
    await open("page=heap&tab=classes");
    await click("Instances");
    const commonest = histogram.toSorted((a, b) => b.instances - a.instances).slice(0, 3);
    expect((await rows("Classes")).slice(0, 3)).toEqual(commonest.map((row) => [row.class, bytes(row.retainedBytes), bytes(row.shallowBytes), formatCount(row.instances)]));
    await page.getByLabel("Find a class").fill("Depot$Cr");
    await expect.poll(() => rows("Classes")).toHaveLength(1);
    await press("Classes", "Enter");
    expect(await grid("Instances").getAttribute("aria-rowcount")).toBe(String(CRATES + 1));
    expect(await inspector()).toContain("100% of them GC root: class static Depot.CRATES");
  });
});

describe("thread dumps", () => {
  test("the wait graph has the deadlock and the lock's owner, whose name stays text", async () => {
    await open("page=threads");
    expect(await squeezed(".jam h3")).toEqual(["↻ Deadlock 2 threads, 1 behind", `5 threads behind ${MARKUP}`]);
    expect((await squeezed(".jam-drawing > .cycle > div")).sort()).toEqual(["Depot$Gate", "Depot$Ramp", "■ inbound", "■ outbound"]);
    await click(MARKUP);
    expect(await inspector()).toContain(`${MARKUP} Dumps 1 to 3 the same stack`);
    expect(await inspector()).toContain("Holds Depot$Dock");
    expect(await page.locator("img").count()).toBe(0);
  });

  test("a starved pool leads to its threads, and each to what it waits for", async () => {
    await open("page=threads&tab=pools");
    expect((await squeezed(".sheet tbody tr"))[0]).toMatch(/^loader Starved in 3 of 3 5 ■ 5 Waits for a lock Depot.enter/);
    await click("loader");
    expect((await rows("Threads")).map(([, history]) => history)).toEqual(Array(5).fill("■■■"));
    await press("Threads", "Enter");
    expect(await inspector()).toMatch(/Waits for Depot\$Dock 0x\w+, held by <\/script>/);
  });
});

test("every tab has content, and fits a dark phone", async () => {
  await open("", { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  for (const name of ["Heap", "Threads"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await settled(page);
    for (const tab of await squeezed(".workbench-tabs button")) {
      await click(tab, ".workbench-tabs");
      expect(await page.locator(".workbench-pane .empty:visible, img").count(), tab).toBe(0);
      const overflows = await page.locator("html, main, .sheet").evaluateAll((all) => all.some((it) => it.scrollWidth > it.clientWidth));
      expect(overflows, tab).toBe(false);
    }
  }
});
