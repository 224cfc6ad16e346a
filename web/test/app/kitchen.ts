import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { MARKUP } from "../binary";

/** In the JVM's environment, its properties, its arguments and an exception's message. */
export const SECRET = "hunter2-of-the-kitchen";

const JDK = join(process.env.JHEFT_TOOLS ?? join(homedir(), ".cache/jheft-tools"), "jdk25/bin");

/** Records Kitchen.java under ZGC into a new folder. */
export function recordKitchen(): { folder: string; recording: string } {
  const folder = mkdtempSync(join(tmpdir(), "jheft-open-"));
  const recording = join(folder, "kitchen.jfr");
  execFileSync(join(JDK, "javac"), ["-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "-d", folder, join(import.meta.dirname, "Kitchen.java")]);
  const options = ["-XX:+UseZGC", "-Xmx256m", `-Ddb.password=${SECRET}`, "-Ddb.user=cook", "-cp", folder];
  execFileSync(join(JDK, "java"), [...options, "Kitchen", recording, MARKUP, `--token=${SECRET}`], { env: { PANTRY: SECRET } });
  return { folder, recording };
}
