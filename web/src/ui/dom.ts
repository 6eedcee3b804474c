import { explain } from "./format";
import { type IconName, icon } from "./icons";

type Child = Node | string;

/** Builds an element. Strings become text nodes: nothing in the viewer is ever parsed as markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(attributes: Record<string, string>, onClick: (event: MouseEvent) => void, ...children: Child[]) {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

export function iconButton(name: IconName, label: string, onClick: (event: MouseEvent) => void): HTMLButtonElement {
  return button({ class: "icon", "aria-label": label, title: label }, onClick, icon(name));
}

export function nameInput(attributes: Record<string, string>): HTMLInputElement {
  return el("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/** A form whose button rests while it is submitted, and which says why that failed. */
export function form(action: string, submit: () => Promise<unknown>, ...fields: Child[]): HTMLFormElement {
  const send = el("button", { class: "primary" }, action);
  const problem = el("p", { class: "problem", role: "alert", hidden: "" });
  const element = el("form", {}, ...fields, send, problem);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    send.disabled = true;
    setNote(problem, "");
    await submit().catch((error) => setNote(problem, explain(error)));
    send.disabled = false;
  });
  return element;
}

/** Leaves unchanged text alone, so that a selection in it survives and screen readers don't repeat it. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** An element with nothing to say is hidden. */
export function setNote(element: HTMLElement, text: string): void {
  setText(element, text);
  element.hidden = text === "";
}

export function showStatus(element: HTMLElement, status: string): void {
  element.dataset.status = status;
  setText(element, status);
}

export function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

export function brand(): HTMLElement {
  return el("h1", { class: "brand" }, el("img", { src: "favicon.svg", alt: "" }), "Shoal");
}
