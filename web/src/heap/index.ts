export { HeapView } from "./heap-view";
