// Each page of `jheft open` in Chromium, with its figures checked against the command line's.
import { copyFileSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { formatCount, formatShare, formatWeight } from "../../src/format";
import { jheft, MARKUP, SHOP } from "../binary";
import { launchChromium } from "../browser";
import { recordKitchen, SECRET } from "./kitchen";
import { serve, settled, visit, type Served } from "./served";

interface Top {
  unit: string;
  total: number;
  rows: { name: string; self: number; total: number; samples: number }[];
}

let browser: Browser;
let folder: string;
let recording: string;
let kitchen: Served;
let shop: Served;
let page: Page;
let problems: string[];
const others: Served[] = [];

beforeAll(async () => {
  ({ folder, recording } = recordKitchen());
  [browser, kitchen, shop] = await Promise.all([launchChromium(), serve(recording), serve(SHOP)]);
});

afterEach(async () => {
  await page.close();
  expect(problems).toEqual([]);
});

afterAll(async () => {
  [kitchen, shop, ...others].forEach((served) => served.stop());
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function open(served: Served, place: string, options?: BrowserContextOptions): Promise<void> {
  ({ page, problems } = await visit(browser, served, place, options));
}

async function openOwn(...args: string[]): Promise<void> {
  others.push(await serve(...args));
  await open(others[others.length - 1], "");
}

const json = (...args: string[]): unknown => JSON.parse(jheft(...args, "--json"));
const top = (...args: string[]): Top => json("top", "-n", "0", ...args) as Top;
const nanos = (amount: number): string => formatWeight(amount, "nanoseconds");
const text = (selector: string): Promise<string> => page.locator(selector).first().innerText();
const grid = (name: string) => page.getByRole("grid", { name, exact: true });

async function click(role: "button" | "link", name: string | RegExp): Promise<void> {
  await page.getByRole(role, { name, exact: true }).first().click();
  await settled(page);
}

async function enter(label: string, value: string): Promise<void> {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.keyboard.press("Enter");
  await settled(page);
}

async function chooseRow(name: string, hasText: string | RegExp): Promise<void> {
  await grid(name).locator(".grid-body > *").filter({ hasText }).first().click();
  await settled(page);
}

function rows(name: string): Promise<string[][]> {
  return grid(name).locator(".grid-body > *").evaluateAll((lines) => lines.map((line) => Array.from(line.children, (cell) => cell.textContent)));
}

/** The table's name, own weight and share columns hold the first rows of `jheft top`. */
async function expectRanking(name: string, { rows: expected, unit, total }: Top): Promise<void> {
  const amount = (weight: number): string => (unit === "bytes" || unit === "nanoseconds" ? formatWeight(weight, unit) : formatCount(weight));
  const shown = (await rows(name)).slice(0, 4).map((cells) => cells.slice(0, 3));
  expect(shown).toEqual(expected.slice(0, 4).map((row) => [row.name, amount(row.self), formatShare(row.self, total)]));
}

/** What the flame graph's root weighs, as its tooltip gives it. */
async function expectFlameTotal({ total, unit }: Pick<Top, "total" | "unit">): Promise<void> {
  await page.locator(".flame-scroller").press("ArrowLeft");
  await expect.poll(() => text(".flame-tooltip")).toContain(formatWeight(total, unit));
}

/** The range in the page's two fields, as flags. */
async function rangeFlags(): Promise<string[]> {
  return ["--from", await page.getByLabel("From", { exact: true }).inputValue(), "--to", await page.getByLabel("To", { exact: true }).inputValue()];
}

describe("findings", () => {
  test("come first, are those of the report, and lead to their evidence", async () => {
    const { findings } = json("report", SHOP) as { findings: { title: string; focus: { page: string; method: string } }[] };
    await open(shop, "");
    expect(await page.locator(".finding > summary h3").allInnerTexts()).toEqual(findings.map(({ title }) => title.replaceAll("`", "")));
    for (const [rank, { focus }] of findings.slice(0, 2).entries()) {
      const card = page.locator(".finding").nth(rank);
      await card.evaluate((details) => details.setAttribute("open", ""));
      await card.getByRole("button", { name: /^Show/ }).click();
      await settled(page);
      expect(await page.locator("main").getAttribute("class")).toContain(focus.page);
      expect(await text(".chip code")).toBe(focus.method);
      await expectFlameTotal(top(SHOP, "-p", focus.page === "locks" ? "lock" : focus.page === "memory" ? "alloc" : "cpu", "--include", `^${focus.method}$`));
      await page.goBack();
      await settled(page);
    }
  });
});

describe("profiles", () => {
  test("each profile has the total and the table of `top`", async () => {
    await open(kitchen, "page=profiles");
    for (const [label, name] of Object.entries({ CPU: "cpu", Wall: "wall", Allocation: "alloc", Lock: "lock", "I/O": "io", Exceptions: "exceptions" })) {
      await click("button", label);
      const expected = top(recording, "-p", name);
      expect(await text(".headline b")).toBe(formatWeight(expected.total, expected.unit));
      await expectRanking("Ranking", expected);
      await expectFlameTotal(expected);
    }
  });

  test("tables by line, class and thread, and samples in place of weight", async () => {
    await open(shop, "page=profiles&profile=alloc");
    for (const by of ["Line", "Class", "Thread"]) {
      await click("button", by);
      await expectRanking("Ranking", top(SHOP, "-p", "alloc", "--by", by.toLowerCase()));
    }
    await click("button", "Samples");
    const counted = top(SHOP, "-p", "alloc", "--by", "thread", "--weight", "samples");
    await expectRanking("Ranking", counted);
    await expectFlameTotal(counted);
  });

  test("search, inversion and zoom, which a bookmark keeps", async () => {
    const [all, matching] = [top(SHOP), top(SHOP, "--include", "(?i)catalog")];
    await open(shop, "page=profiles");
    await page.getByLabel("Search frames").fill("catalog");
    await expect.poll(() => text(".flame-matched")).toContain(`${nanos(matching.total)}, ${formatShare(matching.total, all.total)}`);
    await page.getByLabel("Search frames").fill(all.rows[0].name);
    await click("button", "Invert");
    await click("button", /^Next match/);
    await page.reload();
    await settled(page);
    await expectFlameTotal({ total: all.rows[0].self, unit: all.unit });
    expect(await text(".flame-name")).toBe(all.rows[0].name);
  });

  test("callers and callees of a method", async () => {
    const { name, total } = top(SHOP, "--by", "site").rows[0];
    await open(shop, "page=profiles&by=site");
    await chooseRow("Ranking", name);
    for (const label of ["Callers", "Callees"]) {
      const expected = top(SHOP, `--${label.toLowerCase()}`, name).rows.slice(0, 3);
      expect((await rows(label)).slice(0, 3).map((cells) => cells.slice(0, 2))).toEqual(expected.map((row) => [row.name, nanos(row.total)]));
      await click("button", label);
      await expectFlameTotal({ total, unit: "nanoseconds" });
    }
  });

  test("every export is the file that `flame` writes", async () => {
    await open(shop, "page=profiles&profile=lock");
    for (const [at, format] of ["html", "svg", "collapsed", "firefox", "speedscope", "pprof"].entries()) {
      await page.getByText("Export").click();
      const [download] = await Promise.all([page.waitForEvent("download"), page.locator(".menu a").nth(at).click()]);
      const written = join(folder, download.suggestedFilename());
      jheft("flame", SHOP, "-p", "lock", "--format", format, "-o", written);
      expect(readFileSync(await download.path()).equals(readFileSync(written)), format).toBe(true);
    }
  });
});

test("memory: chart, tables and flame graph add up to the same total", async () => {
  await open(kitchen, "page=memory&from=300&to=1700");
  const range = await rangeFlags();
  for (const [label, by] of Object.entries({ Class: "target", Thread: "thread", Site: "site" })) {
    await click("button", label);
    const expected = top(recording, "-p", "alloc", "--by", by, ...range);
    expect(await text(".headline b")).toBe(formatWeight(expected.total, "bytes"));
    expect(await text(".chart h3")).toContain(formatWeight(expected.total, "bytes"));
    await expectRanking("Ranking", expected);
    await expectFlameTotal(expected);
  }
  await click("button", "Class");
  await chooseRow("Ranking", "byte[]");
  await expectFlameTotal(top(recording, "-p", "alloc", "--where", "objectClass=byte[]", ...range));
});

test("garbage collections: the list, and both young collections of a ZGC major", async () => {
  const { collections, totalPauseNanos } = json("gc", recording) as { collections: { gcId: number; cause: string; pauseNanos: number; young: unknown[] }[]; totalPauseNanos: number };
  const major = collections.find(({ cause }) => cause === "System.gc()");
  await open(kitchen, "page=gc");
  expect(await text(".key-figures")).toContain(`Collections\n${collections.length}\nPaused\n${nanos(totalPauseNanos)}`);
  expect(await page.locator(".chart canvas").count()).toBe(2);
  await click("button", "Paused");
  expect((await rows("Collections"))[0][4]).toBe(nanos(Math.max(...collections.map(({ pauseNanos }) => pauseNanos))));
  await click("button", "Cause");
  await grid("Collections").press("End");
  await chooseRow("Collections", "System.gc()");
  const phases = await page.locator(".phases .outermost td:first-child").allInnerTexts();
  expect(major?.young).toHaveLength(2);
  expect(phases.filter((phase) => phase.endsWith("collection"))).toEqual(["Young collection", "Young collection", "Old collection"]);
  await click("link", "All its events");
  expect(await text(".count")).toBe(`${formatCount(jheft("print", "--format", "jsonl", "--where", `gcId=${major?.gcId ?? ""}`, recording).trim().split("\n").length)} events`);
});

test("locks: by class and instance, with waiters, owners and stacks", async () => {
  const flags = [recording, "-p", "lock", "--where", "monitorClass=Kitchen$Oven"];
  await open(kitchen, "page=locks");
  await expectRanking("Classes", top(recording, "-p", "lock", "--by", "lock"));
  await chooseRow("Classes", "Kitchen$Oven");
  const instances = top(...flags, "--by", "address");
  // There are two ovens, and a monitor that is deflated comes back at another address.
  expect(instances.rows.length).toBeGreaterThanOrEqual(2);
  const address = `0x${BigInt(instances.rows[1].name).toString(16)}`;
  await chooseRow("Instances", address);
  const waiters = top(...flags, "--where", `address=${address}`, "--by", "thread");
  await expectRanking("Waiters", waiters);
  await expectRanking("Owners", top(...flags, "--where", `address=${address}`, "--by", "previousOwner"));
  await expectFlameTotal(waiters);
  await chooseRow("Classes", "ReentrantLock");
  expect((await rows("Waiters")).map(([name]) => name).sort()).toEqual(["washer-1", "washer-2", "washer-3"]);
});

test("threads: a lane for each, with its time in each state", async () => {
  await open(kitchen, "page=threads");
  const headings = await grid("Threads").getByRole("columnheader").allInnerTexts();
  const lanes = await rows("Threads");
  const states = [["chef", "Running", "-p", "cpu"], ["baker-2", "Blocked", "-p", "lock"], ["clerk", "I/O", "-p", "io"], ["clerk", "Parked", "--event", "ThreadPark", "--weight", "duration"]];
  for (const [thread, state, ...flags] of states) {
    expect(lanes.find(([name]) => name === thread)?.[headings.indexOf(state)]).toBe(nanos(top(recording, "--thread", thread, ...flags).total));
  }
  const drawn = (thread: string, state: string) => grid("Threads").getByRole("row", { name: thread }).locator(`path.${state}`).getAttribute("d");
  expect([await drawn("baker-2", "blocked"), await drawn("chef", "running"), await drawn("baker-2", "io")]).toEqual([expect.stringContaining("M"), expect.stringContaining("M"), ""]);
  await chooseRow("Threads", "baker-2");
  await click("link", "Its locks");
  expect(await text(".headline b")).toBe(nanos(top(recording, "-p", "lock", "--thread", "baker-2").total));
});

test("threads: the dumps inside a recording are those of `threads`", async () => {
  const { dumps } = json("threads", recording) as { dumps: { threads: unknown[] }[] };
  await open(kitchen, "page=threads");
  await click("button", "Thread dumps");
  expect(await text(".inspector")).toContain(`${dumps.at(-1)?.threads.length ?? 0} threads`);
});

describe("events", () => {
  test("a type's table sorts, filters, and scrolls to any row", async () => {
    await open(kitchen, "page=events");
    await page.getByLabel("Find a type or a view").fill("crumb");
    await click("link", /^Crumb/);
    expect(await text(".count")).toBe("400,000 events");
    const numbers = async (): Promise<string[]> => (await settled(page), await rows("Events")).map((cells) => cells[2]);
    await grid("Events").hover();
    await page.mouse.wheel(0, 26 * 3);
    await expect.poll(async () => (await numbers())[0]).toBe("3");
    await grid("Events").evaluate((scroller) => (scroller.scrollTop = scroller.scrollHeight));
    await expect.poll(async () => (await numbers()).at(-1)).toBe("399999");
    await click("button", "number");
    expect((await numbers()).slice(0, 2)).toEqual(["399999", "399998"]);
    await enter("Filter", "number>=10 && number<13");
    expect(await numbers()).toEqual(["12", "11", "10"]);
  });

  test("text is found and sorted, as `view` lists it", async () => {
    const { rows: all, columns } = json("view", "shop.Request", SHOP) as { rows: string[][]; columns: { label: string }[] };
    const paths = all.map((row) => row[columns.findIndex(({ label }) => label === "Path")]).sort();
    await open(shop, "page=events&type=shop.Request&sort=-path");
    expect((await rows("Events"))[0]).toContain(paths.at(-1));
    await enter("Filter", paths[0].toUpperCase());
    expect(await text(".count")).toBe(`${formatCount(paths.filter((path) => path.includes(paths[0])).length)} events`);
  });

  test("an event shows its fields and stack", async () => {
    await open(kitchen, "page=events&type=jdk.SystemGC");
    await chooseRow("Events", "main");
    expect(await text(".stack")).toMatch(/System\.gc\(\).*\n+Kitchen\.main\(String\[\]\):\d+/);
  });

  test("an id, or any other value, leads to the events that share it", async () => {
    await open(shop, "page=events&type=jdk.GarbageCollection");
    await chooseRow("Events", "G1New");
    const id = await page.locator(".fields div", { hasText: "GC Identifier" }).locator("dd").innerText();
    const count = jheft("print", "--format", "jsonl", "--where", `gcId=${id}`, SHOP).trim().split("\n").length;
    await click("link", `Show related: ${count} events`);
    expect(await text(".count")).toBe(`${count} events`);
    await click("link", "G1New");
    expect(await text(".count")).toBe(`${jheft("print", "--format", "jsonl", "--where", "name=G1New", SHOP).trim().split("\n").length} events`);
  });

  test("views are those of `view`, and settings have their secrets masked", async () => {
    await open(kitchen, "page=events&view=contention-by-thread");
    const [first] = await rows("View");
    expect(jheft("view", "contention-by-thread", recording).replace(/ +/g, " ")).toContain(first.join(" "));
    await click("link", "JVM Information");
    expect(await text(".fields")).toContain("-Ddb.password=*** -Ddb.user=cook");
    await click("link", "Environment Variables");
    expect(await rows("View")).toContainEqual(["PANTRY", "***"]);
    expect(await page.content()).not.toContain(SECRET);
  });
});

describe("compare", () => {
  test("the verdict and the distributions", async () => {
    const side = (name: string, millis: number): string[] =>
      [1, 2, 3, 4, 5].map((run) => {
        writeFileSync(join(folder, `${name}-${run}.txt`), Array.from({ length: 200 }, (_, i) => `${millis + i / 50 + run / 20}\n`).join(""));
        return join(folder, `${name}-${run}.txt`);
      });
    const flags = ["--before", ...side("before", 20), "--after", ...side("after", 10)];
    await openOwn(...flags);
    expect(await page.getByRole("navigation", { name: "Pages" }).getByRole("link").allInnerTexts()).toEqual(["Compare"]);
    expect(await text(".verdict")).toContain("Better");
    expect(await text(".verdict")).toContain((json("compare", ...flags) as { summary: string }).summary.replaceAll("`", ""));
    expect(await page.locator(".distribution svg").count()).toBeGreaterThan(0);
  });

  test("the differential flame graph has the weights of `compare`", async () => {
    const flags = ["--before", SHOP, "--after", recording];
    const data = JSON.parse(/id="flame-data">(.*?)<\/script>/s.exec(jheft("compare", ...flags, "-p", "alloc", "--format", "html", "-o", "-"))?.[1] ?? "") as Record<"before" | "self", number[]>;
    await openOwn(...flags);
    await click("button", "Allocation");
    for (const weights of [data.before, data.self]) await expectFlameTotal({ total: weights.reduce((sum, weight) => sum + weight), unit: "bytes" });
  });
});

describe("every page", () => {
  test("one range and one thread filter hold everywhere, and Back undoes them", async () => {
    await open(shop, "page=profiles");
    const box = (await page.locator(".timeline").boundingBox()) ?? expect.unreachable();
    await page.mouse.move(box.x + box.width * 0.3, box.y + 20);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width * 0.6, box.y + 20, { steps: 3 });
    await page.mouse.up();
    await settled(page);
    const range = await rangeFlags();
    const inRange = top(SHOP, ...range);
    expect(inRange.total).toBeLessThan(top(SHOP).total / 2);
    await expectRanking("Ranking", inRange);
    const [{ name: thread }] = top(SHOP, "-p", "lock", "--by", "thread", ...range).rows;
    await enter("Thread filter", thread);
    await click("link", "Locks");
    expect(await text(".headline b")).toBe(nanos(top(SHOP, "-p", "lock", "--thread", thread, ...range).total));
    await click("link", "Threads");
    expect((await rows("Threads")).map(([name]) => name)).toEqual([thread]);
    for (let step = 0; step < 3; step++) await page.goBack();
    await settled(page);
    await expectRanking("Ranking", inRange);
  });

  test("a range of one millisecond, and an empty page that says why", async () => {
    await open(shop, "page=events&type=jdk.GarbageCollection");
    const [[start]] = await rows("Events");
    await enter("From", start);
    await enter("To", new Date(Date.parse(`1970-01-01T${start}Z`) + 1).toISOString().slice(11, 23));
    expect([await text(".scope-length b"), await text(".count")]).toEqual(["1.00 ms", "1 event"]);
    await enter("Thread filter", "nobody");
    await click("link", "Profiles");
    expect(await text(".nothing")).toContain("passes the filters");
    await click("button", "Clear the range and filters");
    await expectRanking("Ranking", top(SHOP));
  });

  test("the keyboard reaches pages, the range and rows", async () => {
    await open(shop, "");
    await page.keyboard.press("2");
    await page.getByRole("slider", { name: "Start of the range" }).press("Shift+ArrowRight");
    await settled(page);
    const expected = top(SHOP, ...(await rangeFlags()));
    expect(expected.total).toBeLessThan(top(SHOP).total);
    await grid("Ranking").press("ArrowDown");
    await page.keyboard.press("Enter");
    expect(await text(".chip code")).toBe(expected.rows[1].name);
  });

  test("names stay text, and nothing overflows a narrow dark window", async () => {
    await open(kitchen, "", { viewport: { width: 400, height: 800 }, colorScheme: "dark" });
    const thread = encodeURIComponent(MARKUP);
    const places = ["page=profiles&profile=lock&by=thread", `page=memory&by=thread&thread=${thread}`, "page=locks&lock=monitorClass%3DKitchen$Oven", `page=threads&lane=${thread}`, `page=events&thread=${thread}`];
    for (const place of [...places, "page=findings", "page=gc"]) {
      await page.goto(`${kitchen.url.href}#${place}`);
      await settled(page);
      if (places.includes(place) && !place.includes("memory")) expect(await text("main"), place).toContain(MARKUP);
      expect(await page.evaluate(() => [document.images.length, ...["html", "main"].map((tag) => document.querySelector(tag)?.scrollWidth)]), place).toEqual([0, 400, 400]);
    }
    const background = (): Promise<string> => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).not.toBe("rgb(255, 255, 255)");
    await click("button", "Dark theme");
    expect(await background()).toBe("rgb(255, 255, 255)");
  });

  test("slow answers show progress", async () => {
    await open(shop, "");
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route("**/api/top?*", async (route) => released.then(() => route.continue()));
    await page.getByRole("link", { name: "Profiles" }).click();
    await page.getByRole("progressbar").waitFor();
    release();
    await page.getByRole("progressbar").waitFor({ state: "detached" });
    expect(await rows("Ranking")).not.toEqual([]);
  });

  test("a file that is cut, and a server that is stopped, each give a message", async () => {
    const copy = join(folder, "copy.jfr");
    copyFileSync(SHOP, copy);
    await openOwn(copy);
    truncateSync(copy, 5000);
    await click("link", "Events");
    await expect.poll(() => page.getByRole("alert").allInnerTexts()).toEqual([expect.stringContaining("copy.jfr has changed since it was opened")]);
    others.pop()?.stop();
    await expect.poll(() => page.getByRole("alert").allInnerTexts()).toContainEqual(expect.stringContaining("jheft does not answer"));
  });
});
