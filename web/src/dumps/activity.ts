import { element } from "../element";
import type { Activity } from "./answers";

/** Each has a sign as well as a colour. */
export const ACTIVITIES: Record<Activity, { name: string; sign: string; tone: string }> = {
  lock: { name: "Waits for a lock", sign: "■", tone: "critical" },
  future: { name: "Waits for a future", sign: "◆", tone: "warning" },
  resource: { name: "Waits for a resource", sign: "▲", tone: "warning" },
  handover: { name: "Waits for a handover", sign: "▼", tone: "warning" },
  running: { name: "Running", sign: "●", tone: "good" },
  sleeping: { name: "Sleeping", sign: "z", tone: "info" },
  idle: { name: "Idle", sign: "○", tone: "neutral" },
};

export function activityBadge(activity: Activity): HTMLElement {
  const { name, sign, tone } = ACTIVITIES[activity];
  return element("span", `badge ${tone}`, `${sign} ${name}`);
}

/** One bar of several parts, each as long as its count. */
export function partsBar(parts: { count: number; name: string; sign: string; tone: string }[]): HTMLElement {
  const pieces = parts.filter(({ count }) => count > 0).map(({ count, name, sign, tone }) => {
    const piece = Object.assign(element("span", tone, `${sign} ${count}`), { title: `${name}: ${count}` });
    piece.style.flexGrow = String(count);
    return piece;
  });
  return element("span", "parts", ...pieces);
}
