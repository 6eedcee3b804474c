import { rest } from "../../api/rest";
import type { Header } from "../../api/types";
import { repeat } from "../../timing";
import { el, setText } from "../dom";
import { reading } from "../format";

/** The model's measures. Measuring costs the device a pass, so it is asked only after the state has changed. */
export class Measures {
  readonly element = el("dl", { class: "measures" });
  private cells = new Map<string, HTMLElement>();
  private stale = false;

  constructor(
    private readonly name: string,
    signal: AbortSignal,
  ) {
    void repeat(500, signal, () => this.refresh());
  }

  setModel({ measures = {} }: Header): void {
    this.cells = new Map(Object.keys(measures).map((name) => [name, el("dd", {}, "–")]));
    this.element.replaceChildren(...[...this.cells].map(([name, cell]) => el("div", {}, el("dt", {}, name), cell)));
  }

  invalidate(): void {
    this.stale = true;
  }

  private async refresh(): Promise<void> {
    if (!this.stale || this.cells.size === 0) return;
    this.stale = false;
    // The notice already says why a session doesn't answer.
    const stats = await rest.stats(this.name).catch(() => null);
    for (const [name, cell] of this.cells) {
      const value = stats?.measures[name];
      setText(cell, typeof value === "number" ? reading(value) : "–");
    }
  }
}
