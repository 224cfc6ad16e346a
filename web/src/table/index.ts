export { shareBar } from "./share-bar";
export { pageOf, type Load } from "./row-cache";
export { VirtualTable, type Column, type Sort, type TableContent } from "./virtual-table";
