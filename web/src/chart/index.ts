export type { Chart, TimeRange } from "./plot";
export { TimeChart } from "./time-chart";
