import type { Theme } from "../theme";
import type { Category } from "./category";
import type { Trend } from "./difference";

export type Paint = Category | Trend | "match";

/** Hue, saturation, and lightness in each theme. Only the application is warm, so that it stands out. */
const COLORS: Record<Paint, { hue: number; saturation: number } & Record<Theme, number>> = {
  application: { hue: 29, saturation: 85, light: 69, dark: 33 },
  library: { hue: 208, saturation: 52, light: 79, dark: 32 },
  native: { hue: 150, saturation: 38, light: 70, dark: 26 },
  cpp: { hue: 78, saturation: 42, light: 74, dark: 25 },
  kernel: { hue: 262, saturation: 48, light: 79, dark: 42 },
  label: { hue: 220, saturation: 8, light: 85, dark: 29 },
  muchLess: { hue: 212, saturation: 72, light: 69, dark: 39 },
  less: { hue: 212, saturation: 52, light: 84, dark: 26 },
  same: { hue: 220, saturation: 8, light: 89, dark: 23 },
  more: { hue: 10, saturation: 52, light: 85, dark: 25 },
  muchMore: { hue: 10, saturation: 72, light: 71, dark: 36 },
  match: { hue: 322, saturation: 78, light: 42, dark: 70 },
};

export const INK = {
  light: { text: "#16191f", fadedText: "#555c68", matchText: "#fff", narrow: "#dfe2e7" },
  dark: { text: "#f4f5f7", fadedText: "#a9b0bb", matchText: "#16191f", narrow: "#30343c" },
} satisfies Record<Theme, object>;

/** `shade`, from -2 to 2, sets neighbours apart. A faded colour recedes into the background. */
export function colorOf(paint: Paint, theme: Theme, shade = 0, faded = false): string {
  const { hue, saturation, [theme]: lightness } = COLORS[paint];
  return faded
    ? `hsl(${hue} ${saturation * 0.6}% ${theme === "light" ? 90 : 18}%)`
    : `hsl(${hue + shade} ${saturation}% ${lightness + shade}%)`;
}

/** The same name always gets the same shade. */
export function shadeOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (Math.imul(hash, 31) + name.charCodeAt(i)) >>> 0;
  return (hash % 5) - 2;
}
