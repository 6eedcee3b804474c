import { button, el, iconButton } from "../dom";
import type { IconName } from "../icons";

export interface Panel {
  title: string;
  icon: IconName;
  element: HTMLElement;
  /** Called whenever it comes into view. */
  shown(): void;
}

/** Panels under tabs, of which at most one is open. */
export class Dock {
  /** Each opens its panel, or closes the dock. */
  readonly buttons: HTMLElement[];
  readonly element: HTMLElement;
  private readonly tabs: HTMLElement[];
  private current: Panel | null = null;

  constructor(
    private readonly panels: Panel[],
    private readonly onShow: (panel: Panel | null) => void,
  ) {
    this.buttons = panels.map((panel) =>
      iconButton(panel.icon, panel.title, () => this.show(panel === this.current ? null : panel)),
    );
    this.tabs = panels.map((panel) => button({ role: "tab" }, () => this.show(panel), panel.title));
    const close = iconButton("close", "Close", () => this.show(null));
    const bar = el("header", {}, el("div", { role: "tablist" }, ...this.tabs), close);
    const elements = panels.map((panel) => panel.element);
    this.element = el("aside", { class: "dock", "aria-label": "Workbench" }, this.grip(), bar, ...elements);
    // Such keys are neither shortcuts nor the model's input. A release may end a press that began outside.
    this.element.addEventListener("keydown", (event) => event.stopPropagation());
    this.arrange(null);
  }

  show(wanted: Panel | null): void {
    this.arrange(wanted);
    wanted?.shown();
    this.onShow(wanted);
  }

  private arrange(wanted: Panel | null): void {
    this.current = wanted;
    this.element.hidden = !wanted;
    for (const [i, panel] of this.panels.entries()) {
      panel.element.hidden = panel !== wanted;
      this.buttons[i]?.setAttribute("aria-expanded", String(panel === wanted));
      this.tabs[i]?.setAttribute("aria-selected", String(panel === wanted));
    }
  }

  /** The edge towards the picture, which can be dragged. The style sheet takes whichever extent applies. */
  private grip(): HTMLElement {
    const grip = el("div", { class: "grip" });
    grip.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      grip.setPointerCapture(event.pointerId);
    });
    grip.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
      if (!grip.hasPointerCapture(pointerId)) return;
      if (grip.clientHeight > grip.clientWidth) this.element.style.setProperty("--width", `${innerWidth - clientX}px`);
      else this.element.style.setProperty("--height", `${innerHeight - clientY}px`);
    });
    return grip;
  }
}
