export { findBox } from "./find-box";
export { remembering } from "./remembering";
export { sheet } from "./sheet";
export { Slot } from "./slot";
export { Workbench, type Pane, type Tab } from "./workbench";
