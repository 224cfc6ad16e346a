export { FindingsView } from "./findings-view";
export type { Caveat, Finding, Focus, Report } from "./report";
