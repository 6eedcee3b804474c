import { Pane } from "tweakpane";
import { type Format, isPicture } from "../../api/frame";
import { drawsParticles, type Header, type Settings } from "../../api/types";
import type { Look } from "../../render/stage";
import { formatsFor, POINT_LIMITS, type Wish } from "../../tuning/tuner";
import { whole } from "../format";
import { addInput, addNumber, addParam } from "./inputs";
import { sliderPlugin } from "./slider";
import type { Writer } from "./writer";

export interface PanelActions {
  refuse(error: Error): void;
  look(change: Partial<Look>): void;
  wish(wish: Wish): void;
}

/** The controls for one model. They show the daemon's values, except where an edit is still on its way. */
export class Panel {
  private readonly pane: Pane;
  private readonly followers: ((settings: Settings) => void)[] = [];
  private readonly link = { text: "" };
  private known: Settings | null = null;

  constructor(
    container: HTMLElement,
    header: Header,
    wish: Wish,
    mayChange: boolean,
    private readonly writer: Writer,
    private readonly actions: PanelActions,
  ) {
    this.pane = new Pane({ container });
    this.pane.registerPlugin({ id: "shoal", plugin: sliderPlugin });
    if (mayChange) {
      this.addParams(header);
      this.addRun();
    }
    this.addView(header);
    if (header.view.draw !== "none") this.addStream(header, wish);
  }

  update(settings: Settings): void {
    this.known = settings;
    this.refresh();
  }

  showLink(text: string): void {
    this.link.text = text;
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
    const { look } = this.actions;
    // A viewer who has asked for less motion gets a still camera.
    const still = !drawsParticles(view) || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const orbit = still ? 0 : (view.orbit ?? 0);
    look({ size: 1, brightness: 1, orbit, smooth: true });
    if (view.draw === "none") return;

    const folder = this.pane.addFolder({ title: "View", expanded: false });
    addInput<boolean>(folder, true, { label: "smooth motion" }, (smooth) => look({ smooth }));
    if (!drawsParticles(view)) return;
    const factor = { min: 0.1, max: 8, usual: 1 };
    addNumber(folder, "particle size", 1, factor, (size) => look({ size }));
    addNumber(folder, "brightness", 1, factor, (brightness) => look({ brightness }));
    addNumber(folder, "orbit", orbit, { min: -30, max: 30, usual: 0, integer: true }, (value) =>
      look({ orbit: value }),
    );
  }

  private addStream(header: Header, initial: Wish): void {
    const folder = this.pane.addFolder({ title: "Stream", expanded: false });
    const formats = formatsFor(header);
    let wish = { maxPoints: initial.maxPoints, format: formats.find((format) => format === initial.format) ?? null };
    const choose = <T>(
      label: string,
      value: T,
      options: { text: string; value: T }[],
      onEdit: (value: T) => Partial<Wish>,
    ) =>
      addInput(folder, value, { label, options }, (chosen) => {
        wish = { ...wish, ...onEdit(chosen) };
        this.actions.wish(wish);
        dimLimit();
      });
    const named = formats.map((value) => ({ text: `${value} ${isPicture(value) ? "pictures" : "positions"}`, value }));
    choose<Format | "">("format", wish.format ?? "", [{ text: "automatic", value: "" }, ...named], (format) => ({
      format: format || null,
    }));

    const counts = [...new Set([...POINT_LIMITS, wish.maxPoints ?? 0, 0])].sort((a, b) => a - b);
    const limits = counts.map((value) => ({ text: value ? whole(value) : "automatic", value }));
    const limit = choose("points at most", wish.maxPoints ?? 0, limits, (count) => ({ maxPoints: count || null }));
    const dimLimit = () => limit.element.classList.toggle("overridden", wish.format !== null && isPicture(wish.format));
    dimLimit();
    limit.element.hidden = !drawsParticles(header.view);
    const link = folder.addBinding(this.link, "text", { label: "link", readonly: true, interval: 500 });
    link.element.querySelector("input")?.setAttribute("aria-label", "link");
  }
}
