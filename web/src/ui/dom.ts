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

/** Leaves unchanged text alone, so that a selection in it survives and screen readers don't repeat it. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** An element with nothing to say is hidden. */
export function setNote(element: HTMLElement, text: string): void {
  setText(element, text);
  element.hidden = text === "";
}

export function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

export function brand(): HTMLElement {
  return el("h1", { class: "brand" }, el("img", { src: "favicon.svg", alt: "" }), "Shoal");
}
