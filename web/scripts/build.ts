// Builds the pages that the binary embeds. With --check, compares instead of writing.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { buildSync } from "esbuild";

interface Page {
  /** A folder of `src` that holds `page.html`, `page.css` and the script. */
  folder: string;
  script: string;
  /** From the repository's root. */
  target: string;
  /** What its Content Security Policy allows beside its own script and style. */
  allows?: string[];
}

const PAGES: Page[] = [
  { folder: "standalone", script: "main.ts", target: "crates/profile/assets/flame.html" },
  { folder: "report", script: "main.ts", target: "crates/profile/assets/report.html" },
  { folder: "app", script: "main.tsx", target: "src/server/assets/app.html", allows: ["connect-src 'self'", "img-src data:"] },
];

const web = resolve(import.meta.dirname, "..");

function bundle(entry: string): string {
  const { outputFiles } = buildSync({ entryPoints: [entry], bundle: true, minify: true, target: "es2022", write: false });
  return outputFiles[0].text.trim();
}

function hash(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function build({ folder, script: entry, allows = [] }: Page): string {
  const source = resolve(web, "src", folder);
  const script = bundle(resolve(source, entry));
  const style = bundle(resolve(source, "page.css"));
  const own = [`script-src ${hash(script)}`, `style-src ${hash(style)}`];
  const policy = ["default-src 'none'", ...own, ...allows, "base-uri 'none'", "form-action 'none'"].join("; ");
  return readFileSync(resolve(source, "page.html"), "utf8")
    .replace("<!-- policy -->", () => `<meta http-equiv="Content-Security-Policy" content="${policy}">`)
    .replace("<!-- style -->", () => `<style>${style}</style>`)
    .replace("<!-- script -->", () => `<script>${script}</script>`);
}

for (const page of PAGES) {
  const target = resolve(web, "..", page.target);
  if (!process.argv.includes("--check")) {
    writeFileSync(target, build(page));
  } else if (readFileSync(target, "utf8") !== build(page)) {
    console.error(`${page.target} is not current: run \`npm run build\` in web/ and commit it.`);
    process.exitCode = 1;
  }
}
