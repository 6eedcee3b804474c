import { el } from "./dom";

/** A picture over a stand-in, whose colours and letter come from a name. */
export class Picture {
  private readonly image = el("img", { alt: "", loading: "lazy", draggable: "false" });
  readonly element: HTMLElement;

  constructor(name: string) {
    this.element = el("span", { class: "picture", "data-letter": name.slice(0, 1) }, this.image);
    const hue = [...name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 360, 0);
    this.element.style.setProperty("--hue", String(hue));
    this.image.addEventListener("load", () => this.image.classList.add("loaded"));
    this.image.addEventListener("error", () => this.image.classList.remove("loaded"));
  }

  /** An address must be one that needs no token. */
  show(source: string | Blob): void {
    this.dispose();
    this.image.src = typeof source === "string" ? source : URL.createObjectURL(source);
  }

  dispose(): void {
    URL.revokeObjectURL(this.image.src);
  }
}

export function inView(element: Element): boolean {
  const { top, bottom, width } = element.getBoundingClientRect();
  return width > 0 && bottom > 0 && top < innerHeight;
}
