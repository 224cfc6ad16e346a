const PACKAGE = /^(?:[a-z_][a-z0-9_]*[./])+(?=[A-Z])/;

/** The most telling form of a name in `room` characters. The package goes first, the method last. */
export function fitLabel(name: string, room: number): string {
  if (name.length <= room) return name;
  if (room < 3) return "";

  const prefix = PACKAGE.exec(name)?.[0] ?? "";
  const simple = name.slice(prefix.length);
  const initials = prefix.replace(/(\w)\w*/g, "$1");
  if (initials.length + simple.length <= room) return initials + simple;

  const bare = prefix === "" ? simple : simple.replace(/\(.*\)[^:]*/, "");
  // "<init>" alone says nothing, so a constructor keeps its class.
  const method = prefix === "" || bare.includes(".<") ? bare : bare.slice(bare.lastIndexOf(".") + 1);
  return [simple, bare, method].find((form) => form.length <= room) ?? `${method.slice(0, room - 1)}…`;
}
