import packages from "../../../crates/profile/assets/packages.json";
import type { FrameKind } from "./profile";

/** Whose code a frame is, in the order of the legend. */
export const CATEGORY_NAMES = {
  application: "Application",
  library: "JDK and libraries",
  native: "Native",
  cpp: "JVM and C++",
  kernel: "Kernel",
  label: "Label",
} as const;

export type Category = keyof typeof CATEGORY_NAMES;

const LIBRARY = new RegExp(`^(?:${[...packages.runtimes, ...packages.libraries].join("|").replaceAll(".", "[./]")})`);

export function categoryOf(name: string, kind: FrameKind): Category {
  switch (kind) {
    case "native":
    case "cpp":
    case "kernel":
    case "label":
      return kind;
    default:
      return LIBRARY.test(name) ? "library" : "application";
  }
}
