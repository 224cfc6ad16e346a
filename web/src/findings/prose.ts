import { element, type Content } from "../element";

/** Text in which `backticks` mark code. One without a partner stays as it is. */
export function prose(text: string): Content[] {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 === 1 ? element("code", "", part) : part));
}
