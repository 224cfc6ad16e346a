// The real binary, and dumps of a real JVM to give it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const JHEFT = process.env.JHEFT ?? resolve(import.meta.dirname, "../../target/release/jheft");
export const SHOP = resolve(import.meta.dirname, "../../examples/shop/shop.jfr");
export const MARKUP = "</script><img src=x onerror=alert(1)>";

const JDK = join(process.env.JHEFT_TOOLS ?? join(homedir(), ".cache/jheft-tools"), "jdk21/bin");

export function jheft(...args: string[]): string {
  return execFileSync(JHEFT, args, { encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });
}

/** Runs Depot.java with this many crates and a thread called `MARKUP`, for as long as `inspect` takes. */
export async function withDepot(folder: string, crates: number, inspect: (pid: string) => void): Promise<void> {
  execFileSync(join(JDK, "javac"), ["-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "-d", folder, join(import.meta.dirname, "Depot.java")]);
  const jvm = spawn(join(JDK, "java"), ["-XX:+UseSerialGC", "-Xmx512m", "-cp", folder, "Depot", String(crates), MARKUP], { stdio: ["pipe", "pipe", "inherit"] });
  try {
    await once(jvm.stdout, "data");
    inspect(String(jvm.pid));
  } finally {
    jvm.stdin.end();
  }
}
