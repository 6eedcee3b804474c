import type { ListedModel } from "../../api/rest";
import { el, form } from "../dom";
import { setting } from "../format";
import { usualSizes } from "../sizes";

/** A short sweep of the model's first positive number, or else of the seed. */
function example({ name, header }: ListedModel, software: boolean): string {
  const [varied] = Object.entries(header.params ?? {}).flatMap(([key, { type, default: usual, min, max }]) => {
    if (type !== "float" || typeof usual !== "number" || usual <= 0) return [];
    const [from, to] = [Math.max(usual / 2, min ?? 0), Math.min(1.5 * usual, max ?? Infinity)];
    return [{ [`params.${key}`]: { from: Number(setting(from)), to: Number(setting(to)), count: 4 } }];
  });
  const job = { model: name, ...usualSizes(header, software), steps: 300, sweep: varied ?? { seed: [1, 2, 3, 4] } };
  const lines = Object.entries(job).flatMap(([key, value]) => (value ? [`  "${key}": ${JSON.stringify(value)}`] : []));
  return `{\n${lines.join(",\n").replace(/([:,])(?=\S)/g, "$1 ")}\n}`;
}

/** A job file to edit, which begins as an example for the chosen model. */
export function composeForm(
  models: ListedModel[],
  software: boolean,
  submit: (file: Blob) => Promise<unknown>,
): HTMLElement {
  const model = el("select", { autofocus: "" }, ...models.map(({ name }) => el("option", {}, name)));
  const text = el("textarea", { rows: "9", spellcheck: "false", autocapitalize: "off" });
  const fill = () => {
    const chosen = models[model.selectedIndex];
    if (chosen) text.value = example(chosen, software);
  };
  model.addEventListener("change", fill);
  fill();
  const fields = [el("label", {}, "Example for", model), el("label", {}, "Job file", text)];
  return form("Run", () => submit(new Blob([text.value])), ...fields);
}
