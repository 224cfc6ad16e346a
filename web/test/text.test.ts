import { expect, test } from "vitest";
import { categoryOf } from "../src/flame/category";
import { formatShare, formatWeight } from "../src/format";
import { fitLabel } from "../src/flame/label";

test.each([
  [0, "bytes", "0 B"],
  [1023, "bytes", "1,023 B"],
  [1536, "bytes", "1.50 KiB"],
  [2 ** 20 - 1, "bytes", "1.00 MiB"],
  [5 * 2 ** 40, "bytes", "5.00 TiB"],
  [999, "nanoseconds", "999 ns"],
  [12_340, "nanoseconds", "12.3 µs"],
  [999_999, "nanoseconds", "1.00 ms"],
  [7.2e12, "nanoseconds", "7,200 s"],
  [1, "throws", "1 throw"],
  [1234, "samples", "1,234 samples"],
])("%d %s is %s", (weight, unit, text) => {
  expect(formatWeight(weight, unit)).toBe(text);
});

test("a tiny share is not shown as none", () => {
  expect([formatShare(1, 8), formatShare(1, 1e9), formatShare(0, 0)]).toEqual(["12.50%", "<0.01%", "0.00%"]);
});

test.each([
  ["java.util.HashMap.resize", 24, "java.util.HashMap.resize"],
  ["java.util.HashMap.resize", 23, "j.u.HashMap.resize"],
  ["java/util/HashMap.resize", 23, "j/u/HashMap.resize"],
  ["java.util.HashMap.resize", 17, "HashMap.resize"],
  ["java.util.HashMap.resize", 13, "resize"],
  ["java.util.HashMap.resize", 5, "resi…"],
  ["java.util.HashMap.resize", 2, ""],
  ["java.util.HashMap.get(java.lang.Object):556", 16, "HashMap.get:556"],
  ["java.util.HashMap.<init>", 10, "HashMap.<…"],
  ["libc.so.6", 6, "libc.…"],
])("%s in %d characters is %s", (name, room, label) => {
  expect(fitLabel(name, room)).toBe(label);
});

test.each([
  ["java.lang.Thread.run", "compiled", "library"],
  ["org/apache/catalina/Server.await", "java", "library"],
  ["javalin.App.run", "java", "application"],
  ["com.sunrise.Shop.sell", "inlined", "application"],
  ["java.lang.String", "label", "label"],
  ["do_syscall_64", "kernel", "kernel"],
] as const)("%s (%s) is %s code", (name, kind, category) => {
  expect(categoryOf(name, kind)).toBe(category);
});
