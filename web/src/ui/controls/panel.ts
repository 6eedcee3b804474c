import { Pane } from "tweakpane";
import { drawsParticles, type Header, type Settings } from "../../api/types";
import type { Look } from "../../render/stage";
import { whole } from "../format";
import { addInput, addNumber, addParam } from "./inputs";
import { sliderPlugin } from "./slider";
import type { Writer } from "./writer";

export interface PanelActions {
  refuse(error: Error): void;
  look(change: Partial<Look>): void;
  limitPoints(maxPoints: number): void;
}

export const DEFAULT_MAX_POINTS = 2 ** 20;
const POINT_LIMITS = [2 ** 14, 2 ** 16, 2 ** 18, 2 ** 20, 2 ** 22];

/** The controls for one model. They show the daemon's values, except where an edit is still on its way. */
export class Panel {
  private readonly pane: Pane;
  private readonly followers: ((settings: Settings) => void)[] = [];
  private known: Settings | null = null;

  constructor(
    container: HTMLElement,
    header: Header,
    private readonly writer: Writer,
    private readonly actions: PanelActions,
  ) {
    this.pane = new Pane({ container });
    this.pane.registerPlugin({ id: "shoal", plugin: sliderPlugin });
    this.addParams(header);
    this.addRun();
    this.addView(header);
  }

  update(settings: Settings): void {
    this.known = settings;
    this.refresh();
  }

  dispose(): void {
    this.known = null;
    this.pane.dispose();
  }

  refresh(): void {
    if (!this.known) return;
    const settings = this.writer.expected(this.known);
    for (const follow of this.followers) follow(settings);
  }

  private addParams({ params = {} }: Header): void {
    if (Object.keys(params).length === 0) return;
    const folder = this.pane.addFolder({ title: "Parameters" });
    for (const [name, spec] of Object.entries(params)) {
      const input = addParam(folder, name, spec, {
        edit: (value) => this.writer.write({ params: { [name]: value } }),
        refuse: this.actions.refuse,
      });
      input.element.title = `${name} (${spec.type})${spec.description ? `: ${spec.description}` : ""}`;
      this.followers.push((settings) => input.show(settings.params[name] ?? spec.default));
    }
  }

  private addRun(): void {
    const { writer } = this;
    const folder = this.pane.addFolder({ title: "Run" });
    let paced = 60;
    const scale = { min: 1, max: 10000, usual: 60, integer: true };
    const rate = addNumber(folder, "steps a second", paced, scale, (value) => {
      paced = value;
      writer.write({ rate: value });
    });
    const full = addInput<boolean>(folder, false, { label: "full speed" }, (on) =>
      writer.write({ rate: on ? "max" : paced }),
    );
    const dt = addNumber(folder, "dt", 0, undefined, (value) => writer.write({ dt: value }));
    this.followers.push((settings) => {
      if (settings.rate !== "max") paced = settings.rate;
      rate.show(paced);
      rate.element.classList.toggle("overridden", settings.rate === "max");
      full.show(settings.rate === "max");
      dt.show(settings.dt);
    });
  }

  private addView({ view }: Header): void {
    const { look, limitPoints } = this.actions;
    // A viewer who has asked for less motion gets a still camera.
    const still = !drawsParticles(view) || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const orbit = still ? 0 : (view.orbit ?? 0);
    look({ size: 1, brightness: 1, orbit });
    limitPoints(DEFAULT_MAX_POINTS);
    if (!drawsParticles(view)) return;

    const folder = this.pane.addFolder({ title: "View", expanded: false });
    const factor = { min: 0.1, max: 8, usual: 1 };
    addNumber(folder, "particle size", 1, factor, (size) => look({ size }));
    addNumber(folder, "brightness", 1, factor, (brightness) => look({ brightness }));
    addNumber(folder, "orbit", orbit, { min: -30, max: 30, usual: 0, integer: true }, (value) =>
      look({ orbit: value }),
    );
    const options = POINT_LIMITS.map((value) => ({ text: whole(value), value }));
    addInput(folder, DEFAULT_MAX_POINTS, { label: "points at most", options }, limitPoints);
  }
}
