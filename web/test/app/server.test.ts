// The server on its own: who may ask, and what it never sends.
import { copyFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { jheft, SHOP } from "../binary";
import { recordKitchen, SECRET } from "./kitchen";
import { serve, type Served } from "./served";

let folder: string;
let recording: string;
let served: Served;

beforeAll(async () => {
  ({ folder, recording } = recordKitchen());
  served = await serve(recording);
});

afterAll(() => {
  served.stop();
  rmSync(folder, { recursive: true });
});

function statusOf(path: string, host = served.url.host): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    get({ hostname: served.url.hostname, port: served.url.port, path, headers: { host } }, (response) => resolve(response.resume().statusCode)).on("error", reject);
  });
}

async function answer<T>(name: string, params?: Record<string, string>): Promise<T> {
  return (await (await served.ask(name, params)).json()) as T;
}

describe("access", () => {
  test("the address is on loopback, with a new port and token each time", async () => {
    const other = await serve(SHOP);
    other.stop();
    expect(served.url.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
    expect(other.url.port).not.toBe(served.url.port);
    expect(other.url.search).not.toBe(served.url.search);
  });

  test("nothing is served without the token", async () => {
    for (const path of ["/", "/api/session", "/api/export?format=svg&", "/?token=", `/?token=${"0".repeat(32)}`, `/${served.url.search}0`]) {
      expect(await statusOf(path), path).toBe(403);
    }
    expect(await statusOf(`/${served.url.search}`)).toBe(200);
  });

  test("the Host header must name this machine, on any port", async () => {
    const path = `/api/session${served.url.search}`;
    for (const host of ["example.invalid", "127.0.0.1.example.invalid", "example.invalid@localhost"]) expect(await statusOf(path, host), host).toBe(403);
    for (const host of ["localhost:9", "127.0.0.1", "[::1]:9"]) expect(await statusOf(path, host), host).toBe(200);
  });

  test("no path or parameter leads to another file", async () => {
    for (const path of ["/kitchen.jfr", "/../Kitchen.class", "/api/../Kitchen.class", recording]) expect(await statusOf(path + served.url.search), path).toBe(404);
    expect(await answer("session", { file: SHOP, files: SHOP })).toMatchObject({ title: "kitchen.jfr" });
  });

  test("--port is kept to, and one that is taken is an error", async () => {
    await expect(serve("--port", served.url.port, SHOP)).rejects.toThrow(`cannot listen on port ${served.url.port}`);
  });

  test("a file that cannot be read is an error before anything is served", async () => {
    writeFileSync(join(folder, "notes.txt"), "no dump here");
    await expect(serve(join(folder, "notes.txt"))).rejects.toThrow("notes.txt");
  });
});

test("no event, view or finding holds a secret", async () => {
  expect(jheft("print", "--events", "InitialEnvironmentVariable,JVMInformation", recording)).toContain(SECRET);
  const { types, views } = await answer<Record<"types" | "views", { name: string }[]>>("catalogue");
  const texts = [await answer("findings"), await answer("session"), await answer("top", { event: "jdk.InitialEnvironmentVariable", by: "value" })];
  for (const { name } of views) texts.push(await answer("view", { name, limit: "1000" }));
  for (const { name: event } of types) {
    const page = await answer<{ rows: { place: string; cells: string[] }[] }>("events", { event, limit: "1000" });
    const masked = page.rows.find(({ cells }) => cells.join().includes("***"));
    texts.push(page, masked && (await answer("event", { place: masked.place })));
  }
  texts.push(await answer("events", { find: "PANTRY" }));
  const all = JSON.stringify(texts);
  expect(all).not.toContain(SECRET);
  for (const kept of ['["PANTRY","***"]', '["db.password","***"]', '["db.user","cook"]', "postgres://cook:***@db/orders"]) expect(all).toContain(kept);
});

test("a wrong parameter gives a message, and the server lives on", async () => {
  const endpoints = ["findings", "timeline", "flame", "top", "export", "locks", "lanes", "gc", "gc/collections", "gc/collection", "events", "event", "view", "compare/flame", "dumps", "heap/object"];
  const huge = "18446744073709551615";
  const questions: Record<string, string>[] = [
    { from: "2s", to: "1s" },
    { from: "9999-01-01T00:00:00Z" },
    { from: "100000h", slices: "0" },
    { to: "1970-01-01T00:00:00Z", slices: huge },
    { offset: huge, descending: "true", name: "gc" },
    { run: "0", id: "-1", place: "0-0-0" },
    { sort: "no.such", name: "gc", by: "source", place: `0-1-${huge}` },
    { thread: "(", query: "(", regex: "true", focus: "", callers: "", format: "svg" },
    { where: "duration>soon", place: "4294967295-4294967295-1" },
  ];
  for (const name of endpoints) {
    for (const params of questions) {
      const response = await served.ask(name, params);
      if (!response.ok) expect(await response.json(), name).toEqual({ kind: expect.any(String) as string, error: expect.stringMatching(/\w/) as string });
    }
  }
  expect((await served.ask("session")).ok).toBe(true);
});

function replace(path: string): void {
  copyFileSync(recording, `${path}.new`);
  renameSync(`${path}.new`, path);
}

test.each([
  ["cut", (path: string) => truncateSync(path, 1000)],
  ["replaced", replace],
  ["removed", (path: string) => rmSync(path)],
])("a file that is %s while open gives a message", async (name, change) => {
  const path = join(folder, `${name}.jfr`);
  copyFileSync(SHOP, path);
  const own = await serve(path);
  try {
    expect((await own.ask("findings")).ok).toBe(true);
    change(path);
    expect(await (await own.ask("events")).json()).toEqual({ kind: "changed", error: `${path} has changed since it was opened` });
    expect(await (await own.ask("status")).json()).toMatchObject({ changed: [path] });
  } finally {
    own.stop();
  }
});
