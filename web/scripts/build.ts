// Builds the page that the binary embeds. With --check, compares instead of writing.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { buildSync } from "esbuild";

const source = resolve(import.meta.dirname, "../src/standalone");
const target = resolve(import.meta.dirname, "../../crates/profile/assets/flame.html");

function bundle(entry: string): string {
  const entryPoints = [resolve(source, entry)];
  return buildSync({ entryPoints, bundle: true, minify: true, target: "es2022", write: false }).outputFiles[0].text.trim();
}

function hash(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

const script = bundle("main.ts");
const style = bundle("page.css");
const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; base-uri 'none'; form-action 'none'`;
const page = readFileSync(resolve(source, "page.html"), "utf8")
  .replace("<!-- policy -->", () => `<meta http-equiv="Content-Security-Policy" content="${policy}">`)
  .replace("<!-- style -->", () => `<style>${style}</style>`)
  .replace("<!-- script -->", () => `<script>${script}</script>`);

if (!process.argv.includes("--check")) {
  writeFileSync(target, page);
} else if (readFileSync(target, "utf8") !== page) {
  console.error(`${target} is not current: run \`npm run build\` in web/ and commit it.`);
  process.exitCode = 1;
}
