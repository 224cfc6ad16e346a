export { DumpsView } from "./dumps-view";
