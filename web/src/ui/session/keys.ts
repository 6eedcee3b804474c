import { isWithin } from "../dom";

const ARROWS = new Map<string, [number, number]>([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
]);

/** The way that an arrow key points, to the right and down. */
export const arrowOf = ({ key }: KeyboardEvent) => ARROWS.get(key);

/** Whether a key is free to be one of the page's shortcuts. */
export function isShortcut(event: KeyboardEvent): boolean {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return !modified && !event.defaultPrevented && !isWithin(event, "input, select, textarea, dialog");
}
