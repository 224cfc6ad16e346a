// Times the committed page on million-node trees: the interval between frames while it is in use.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import type { Profile } from "../src/flame";
import { launchChromium, openFile, writePage } from "../test/browser";
import { seeded, towers } from "../test/profiles";

/** A tree that branches unevenly at every level, as a large service's does. */
function bushy(size: number): Profile {
  const below = seeded(1);
  const { names, kinds } = towers(5000, 1);
  const tree = { frame: [] as number[], depth: [] as number[], self: [] as number[] };
  const pending = [{ depth: 0, size, frame: 0 }];
  for (let node = pending.pop(); node; node = pending.pop()) {
    tree.frame.push(node.frame);
    tree.depth.push(node.depth);
    tree.self.push(node.size === 1 ? 1 + below(9) : 0);
    for (let left = node.size - 1, frame = below(names.length); left > 0; frame = (frame + 1) % names.length) {
      const share = below(2) ? left : 1 + below(left);
      pending.push({ depth: node.depth + 1, size: share, frame });
      left -= share;
    }
  }
  return { unit: "samples", names, kinds, ...tree };
}

/** Runs in the page. */
async function frameIntervals(action: string): Promise<number[]> {
  const scroller = document.querySelector(".flame-scroller") as HTMLElement;
  const { left, bottom, width } = scroller.getBoundingClientRect();
  const times: number[] = [];
  for (let i = 0; i <= 120; i++) {
    const at = { clientX: left + ((i * 37) % width), clientY: bottom - 30 - 20 * (i % 9) };
    if (action === "hover") scroller.dispatchEvent(new PointerEvent("pointermove", at));
    if (action === "zoom") scroller.dispatchEvent(i % 2 ? new MouseEvent("click", at) : new KeyboardEvent("keydown", { key: "Escape" }));
    if (action === "scroll") scroller.scrollTop = -7 * i;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, i) => time - times[i]);
}

/** CPU time of the page's main thread, which depends less on the machine's load than frame rates do. */
async function mainThreadClock(page: Page): Promise<() => Promise<number>> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  };
}

const browser = await launchChromium();
const folder = mkdtempSync(join(tmpdir(), "jheft-web-"));
const path = join(folder, "flame.html");
for (const [shape, profile] of Object.entries({ bushy: bushy(1_000_000), "2,048 deep": towers(490, 2048) })) {
  for (const inverted of [false, true]) {
    writePage(path, { ...profile, inverted });
    const { page } = await openFile(browser, pathToFileURL(path), { viewport: { width: 1440, height: 900 } });
    const results = [`open ${(await page.evaluate(() => performance.now())).toFixed(0)} ms`];
    if (inverted) await page.keyboard.press("o");
    const cpuMillis = await mainThreadClock(page);
    for (const action of ["hover", "zoom", "scroll"]) {
      const before = await cpuMillis();
      const intervals = await page.evaluate(frameIntervals, action);
      const cost = ((await cpuMillis()) - before) / intervals.length;
      const rate = (1000 * intervals.length) / intervals.reduce((a, b) => a + b);
      results.push(`${action} ${rate.toFixed(0)} fps (${cost.toFixed(1)} ms CPU)`);
    }
    console.log(`${shape}${inverted ? ", inverted" : ""}: ${results.join(", ")}`);
    await page.close();
  }
}
await browser.close();
rmSync(folder, { recursive: true });
