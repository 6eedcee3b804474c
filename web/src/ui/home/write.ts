import { el, form, nameInput } from "../dom";
import neighbours from "./starters/neighbours.glsl";
import particles from "./starters/particles.glsl";
import shader from "./starters/shader.glsl";

const STARTERS = [
  { title: "Particles", about: "Each moves by a rule of its own", source: particles },
  { title: "Neighbours", about: "Particles that act on those nearby", source: neighbours },
  { title: "Shader", about: "A colour for each pixel, as on Shadertoy", source: shader },
];

/** Asks for a new model's name, and for the example that it begins as. */
export function writeForm(usualName: string, begin: (name: string, source: Blob) => Promise<unknown>): HTMLElement {
  const name = nameInput({ placeholder: usualName });
  const choices = STARTERS.map(({ title, about, source }, i) => {
    const input = el("input", { type: "radio", name: "starter", ...(i === 0 && { checked: "", autofocus: "" }) });
    return {
      input,
      source,
      label: el("label", { class: "choice" }, input, el("strong", {}, title), el("span", {}, about)),
    };
  });
  const chosen = () => new Blob(choices.flatMap(({ input, source }) => (input.checked ? [source] : [])));
  return form(
    "Start",
    () => begin(name.value.trim() || usualName, chosen()),
    el("div", { class: "choices", role: "radiogroup", "aria-label": "Example" }, ...choices.map(({ label }) => label)),
    el("label", {}, "Name", name),
  );
}
