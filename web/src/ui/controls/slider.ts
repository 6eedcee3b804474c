// A Tweakpane input for numbers. The stock slider is linear, which leaves a default of 1 in a range up to 100 on its
// first pixels, and the stock box clamps what is typed without a word. This one lets the daemon say what is allowed.
import type { BaseInputParams, InputBindingPlugin, Value } from "@tweakpane/core";
import { el } from "../dom";
import { setting } from "../format";

export interface Scale {
  min: number;
  max: number;
  /** A usual value, around which the slider should be fine. */
  usual: number;
  integer?: boolean;
}

interface SliderParams extends BaseInputParams {
  view: "shoal-slider";
  label: string;
  /** Without a scale there is only the box. */
  scale?: Scale;
}

const USUAL_POSITION = 0.35;

function rangeInput(value: Value<number>, { min, max, usual, integer }: Scale, label: string): HTMLInputElement {
  const share = (usual - min) / (max - min);
  const power = share > 0 && share < USUAL_POSITION ? Math.log(share) / Math.log(USUAL_POSITION) : 1;
  const input = el("input", { type: "range", min: "0", max: "1", step: "any", "aria-label": label });
  const show = () => {
    const position = Math.min(Math.max((value.rawValue - min) / (max - min), 0), 1) ** (1 / power);
    if (!sliding) input.valueAsNumber = position;
    input.style.setProperty("--position", `${100 * input.valueAsNumber}%`);
    input.setAttribute("aria-valuetext", setting(value.rawValue));
  };
  // Snapping the thumb to the rounded value would undo each small move of the arrow keys.
  let sliding = false;
  input.addEventListener("input", () => {
    const above = (max - min) * input.valueAsNumber ** power;
    const rounded = integer ? Math.round(min + above) : Number((min + above).toPrecision(digits(min + above, above)));
    sliding = true;
    value.rawValue = input.valueAsNumber === 1 ? max : Math.min(Math.max(above === 0 ? min : rounded, min), max);
    show();
    sliding = false;
  });
  value.emitter.on("change", show);
  show();
  return input;
}

/** Three digits, and more where a narrow range lies far from zero. */
function digits(value: number, aboveMin: number): number {
  return Math.min(Math.max(3 + Math.floor(Math.log10(Math.abs(value) / aboveMin) || 0), 3), 9);
}

function numberBox(value: Value<number>, label: string): HTMLInputElement {
  const input = el("input", { type: "text", "aria-label": label, autocomplete: "off" });
  const show = () => {
    input.value = setting(value.rawValue);
  };
  input.addEventListener("change", () => {
    if (input.value.trim() !== "" && Number.isFinite(Number(input.value))) value.rawValue = Number(input.value);
    show();
  });
  value.emitter.on("change", show);
  show();
  return input;
}

export const sliderPlugin: InputBindingPlugin<number, number, SliderParams> = {
  id: "shoal-slider",
  type: "input",
  core: { major: 2, minor: 0, patch: 0, prerelease: null },
  accept: (value, params) =>
    typeof value === "number" && params.view === "shoal-slider"
      ? { initialValue: value, params: params as SliderParams }
      : null,
  binding: {
    reader: () => Number,
    writer: () => (target, value) => target.write(value),
  },
  controller: ({ value, viewProps, params: { scale, label } }) => {
    const slider = scale && scale.min < scale.max ? rangeInput(value, scale, label) : "";
    return { value, viewProps, view: { element: el("div", { class: "slider" }, slider, numberBox(value, label)) } };
  },
};
