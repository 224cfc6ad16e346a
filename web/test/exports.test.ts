// What the real binary writes, read by Chromium, speedscope and the Firefox Profiler's own code.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { jheft, SHOP } from "./binary";
import { launchChromium, openFile } from "./browser";
import type { WeightedStack } from "./profiles";

const WEB = resolve(import.meta.dirname, "..");
const SPEEDSCOPE = resolve(WEB, "node_modules/speedscope/dist/release");
const PROFILER_CLI = resolve(WEB, "node_modules/.bin/profiler-cli");

const browser = await launchChromium();
const folder = mkdtempSync(join(tmpdir(), "jheft-web-"));
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function flame(...options: string[]) {
  return jheft("flame", SHOP, "-p", "alloc", ...options);
}

function write(name: string, ...options: string[]) {
  flame(...options, "-o", join(folder, name));
  return join(folder, name);
}

async function open(path: string) {
  const opened = await openFile(browser, pathToFileURL(path));
  onTestFinished(() => opened.page.close());
  return opened;
}

function weightsBy(keysOf: (frames: string[]) => string[]) {
  const weights = new Map<string, number>();
  for (const [frames, weight] of stacks) {
    for (const key of keysOf(frames)) weights.set(key, (weights.get(key) ?? 0) + weight);
  }
  return [...weights].sort((a, b) => b[1] - a[1]);
}

// The collapsed stacks are the reference that every other format must agree with.
let stacks: WeightedStack[];
let total: number;
let hot: { name: string; self: number };
beforeAll(() => {
  stacks = [...flame("--format", "collapsed").matchAll(/^(.+) (\d+)$/gm)].map((line) => [line[1].split(";"), Number(line[2])]);
  total = stacks.reduce((sum, [, weight]) => sum + weight, 0);
  expect(total).toBeGreaterThan(0);
  const [[name, self]] = weightsBy((frames) => frames.slice(-1));
  hot = { name, self };
});

test("the HTML page shows the total of the collapsed stacks", async () => {
  const { page, problems } = await open(write("alloc.html"));
  expect(await page.innerText("#exact")).toBe(`in total (${total.toLocaleString("en-US")} bytes)`);
  expect(problems).toEqual([]);
});

test("the SVG parses, and each frame of visible width has a title", async () => {
  const { page, problems } = await open(write("alloc.svg"));
  expect(await page.evaluate(() => [document.documentElement.localName, document.querySelector("parsererror")])).toEqual(["svg", null]);

  const titles = await page.evaluate(() => Array.from(document.querySelectorAll("title"), (title) => title.textContent));
  const names = weightsBy((frames) => frames.map((_, depth) => frames.slice(0, depth + 1).join(";")))
    .filter(([, weight]) => weight > total / 500)
    .map(([path]) => path.slice(path.lastIndexOf(";") + 1));
  // Longest first, so that a name does not take the title of one that it begins.
  for (const name of names.sort((a, b) => b.length - a.length)) {
    const title = titles.findIndex((text) => text.startsWith(name));
    expect(title, name).not.toBe(-1);
    titles.splice(title, 1);
  }
  expect(problems).toEqual([]);
});

test("the speedscope file follows speedscope's schema", () => {
  const read = (path: string) => JSON.parse(readFileSync(path, "utf8")) as object;
  const validate = new Ajv({ strict: false }).compile(read(join(SPEEDSCOPE, "file-format-schema.json")));
  validate(read(write("schema.json", "--format", "speedscope")));
  expect(validate.errors).toBeNull();
});

test("speedscope imports the file and ranks the hot frame first", async () => {
  const { page, problems } = await open(join(SPEEDSCOPE, "index.html"));
  await page.setInputFiles("input[type=file]", write("speedscope.json", "--format", "speedscope"));
  await page.getByText("Sandwich").click();
  const cells = page.locator("tr:has(td)").first().locator("td");
  await cells.first().waitFor();
  const [, self, name] = await cells.allInnerTexts();
  expect(name.trim()).toBe(hot.name);
  expect(self).toMatch(/B \(/);
  expect(Math.abs(Number(/([\d.]+)%/.exec(self)?.[1]) - (100 * hot.self) / total)).toBeLessThanOrEqual(0.5);
  expect(problems).toEqual([]);
});

test("the Firefox Profiler reads the same bytes", () => {
  const env = { ...process.env, PROFILER_CLI_SESSION_DIR: join(folder, "profiler") };
  const profiler = (...words: string[]) => execFileSync(PROFILER_CLI, words, { env, encoding: "utf8", maxBuffer: Infinity });
  profiler("load", write("firefox.json", "--format", "firefox"));
  onTestFinished(() => void profiler("stop"));

  const { weightType, functions } = JSON.parse(profiler("thread", "functions", "--include-idle", "--limit", "0", "--json")) as {
    weightType: string;
    functions: { name: string; selfSamples: number }[];
  };
  const sum = (some: typeof functions) => some.reduce((weight, { selfSamples }) => weight + selfSamples, 0);
  expect(weightType).toBe("bytes");
  expect(sum(functions)).toBe(total);
  expect(sum(functions.filter(({ name }) => name === hot.name))).toBe(hot.self);
});
