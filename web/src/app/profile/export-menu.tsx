import { useRef, type ReactNode } from "react";
import type { Params } from "../../api";
import { urlOf } from "../server";

const LABELS: Partial<Record<string, string>> = {
  html: "Flame graph (HTML)",
  svg: "Flame graph (SVG)",
  collapsed: "Collapsed stacks",
  firefox: "Firefox Profiler",
};

export function ExportMenu({ formats, params }: { formats: string[]; params: Params }): ReactNode {
  const menu = useRef<HTMLDetailsElement>(null);
  const close = (): void => menu.current?.removeAttribute("open");
  return (
    <details
      ref={menu}
      className="menu"
      onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || close()}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <summary>Export</summary>
      <ul tabIndex={-1} onClick={close}>
        {formats.map((format) => <li key={format}><a href={urlOf("export", { ...params, format })} download>{LABELS[format] ?? format}</a></li>)}
      </ul>
    </details>
  );
}
