import type { Frame } from "../../api/frame";
import { type Header, isRange, type Paint, type Range } from "../../api/types";
import { COMPASS, Coloring, colorChoices, mapChoices } from "../../render/coloring";
import { button, el } from "../dom";

const HEADINGS = ["+x", "+z", "−x", "−z", "+x"];

const gradient = (stops: number[]) =>
  `linear-gradient(to right, ${stops.map((stop) => `#${stop.toString(16).padStart(6, "0")}`)})`;

/** With digits enough to tell the ends apart. */
function endTexts([low, high]: Range): string[] {
  const spare = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / Math.abs(high - low)) || 0;
  const digits = Math.min(3 + Math.max(Math.floor(spare), 0), 9);
  return [low, high].map((end) => {
    const rounded = Number.isInteger(end) && Math.abs(end) < 1e7 ? end : Number(end.toPrecision(digits));
    return rounded !== 0 && Math.abs(Math.log10(Math.abs(rounded)) - 2) > 5 ? rounded.toExponential() : String(rounded);
  });
}

function fill(select: HTMLSelectElement, options: [value: string, text: string][], chosen: string): void {
  select.replaceChildren(...options.map(([value, text]) => el("option", { value }, text)));
  select.value = chosen;
}

/** Says what the colours mean, and lets the user choose others. */
export class Legend {
  private readonly field = el("select", { "aria-label": "colour by", title: "Colour by" });
  private readonly map = el("select", { "aria-label": "colour map", title: "Colour map" });
  private readonly bar = el("div", { class: "bar" });
  private readonly ends = ["low end", "high end"].map((label) =>
    el("input", { type: "text", "aria-label": label, title: "Values beyond it look the same", autocomplete: "off" }),
  );
  private readonly refit = button(
    { title: "Take the range from the values" },
    () => this.choose({ range: null }),
    "rescale",
  );
  private readonly scale = el("div", { class: "scale" }, this.ends[0] ?? "", this.refit, this.ends[1] ?? "");
  private readonly compass = el("div", { class: "scale" }, ...HEADINGS.map((heading) => el("span", {}, heading)));
  readonly element = el(
    "section",
    { class: "legend", "aria-label": "Legend", hidden: "" },
    el("div", { class: "choices" }, this.field, this.map),
    this.bar,
    this.scale,
    this.compass,
  );
  private header: Header | null = null;
  private coloring: Coloring | null = null;
  private range: Range | null = null;
  private editable = false;

  constructor(private readonly onChoice: (coloring: Coloring) => void) {
    this.field.addEventListener("change", () => this.choose({ color: this.field.value, range: null }));
    this.map.addEventListener("change", () => this.choose({ colormap: this.map.value }));
    for (const end of this.ends) {
      end.addEventListener("change", () => this.typeRange(end));
      end.addEventListener("keyup", ({ key }) => key === "Enter" && end.blur());
      end.addEventListener("blur", () => this.showRange());
    }
  }

  /** Null for a view without particles. */
  setModel(header: Header, coloring: Coloring | null): void {
    this.header = header;
    this.coloring = coloring;
    this.range = null;
    this.show();
  }

  setEditable(editable: boolean): void {
    this.editable = editable;
    this.show();
  }

  showFrame(frame: Frame | null): void {
    const { coloring } = this;
    this.range = frame && coloring?.mode === "RAMP" && coloring.isIn(frame) ? coloring.range(frame) : null;
    this.showRange();
  }

  private show(): void {
    const { header, coloring, editable } = this;
    const keyed = coloring?.mode === "RAMP" || coloring?.mode === "DIRECTION";
    this.element.hidden = !coloring || !(editable || keyed);
    if (!header || !coloring) return;
    const { paint, mode, colormap } = coloring;
    const choices = colorChoices(header);
    const name = (choice: string, map = "") =>
      choices.includes(`${choice}.x`) && !["direction", "rgb"].includes(map) ? `|${choice}|` : choice;
    const usual = header.view.color ? `${name(header.view.color, header.view.colormap)} (model's)` : "model's colours";
    const named = choices.map((choice): [string, string] => [
      choice,
      name(choice, choice === paint?.color ? colormap : ""),
    ]);
    fill(this.field, [["", usual], ...named], paint?.color ?? "");
    const maps = mapChoices(header, this.color(coloring));
    fill(
      this.map,
      maps.map((map) => [map, map]),
      colormap,
    );
    this.bar.style.background = gradient(mode === "RAMP" ? coloring.ramp : [...COMPASS, ...COMPASS.slice(0, 1)]);
    for (const control of [this.field, this.map, ...this.ends]) control.disabled = !editable;
    this.map.hidden = mode === "PLAIN" || !editable;
    this.bar.hidden = !keyed;
    this.scale.hidden = mode !== "RAMP";
    this.compass.hidden = mode !== "DIRECTION";
    this.refit.hidden = !editable || !(paint ?? header.view).range;
    this.showRange();
  }

  private showRange(): void {
    const texts = this.range ? endTexts(this.range) : [];
    this.ends.forEach((end, i) => {
      if (end !== document.activeElement) end.value = texts[i] ?? "";
    });
  }

  private color({ paint, field }: Coloring): string {
    return paint?.color ?? field;
  }

  private typeRange(end: HTMLInputElement): void {
    const range: Range = [...(this.range ?? [0, 1])];
    range[this.ends.indexOf(end)] = Number(end.value);
    if (end.value.trim() === "") this.choose({ range: null });
    else if (isRange(range)) this.choose({ range });
  }

  private choose(change: Partial<Paint>): void {
    const { header, coloring } = this;
    if (!header || !coloring) return;
    const { range = null } = coloring.paint ?? header.view;
    const paint = { color: this.color(coloring), colormap: coloring.colormap, range, ...change };
    if (change.color && coloring.mode !== "RAMP") paint.colormap = "viridis";
    this.coloring = new Coloring(header, paint);
    this.show();
    this.onChoice(this.coloring);
  }
}
