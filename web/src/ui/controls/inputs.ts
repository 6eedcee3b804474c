// Tweakpane rows behind one interface, which reports a user's edits and never the values that it is told to show.
import type { BindingParams, FolderApi } from "tweakpane";
import type { ParamSpec, ParamValue } from "../../api/types";
import { setting } from "../format";
import type { Scale } from "./slider";

export interface Input<T> {
  element: HTMLElement;
  show(value: T): void;
}

export function addInput<T>(folder: FolderApi, initial: T, params: BindingParams, onEdit: (value: T) => void) {
  const holder = { value: initial };
  const binding = folder.addBinding(holder, "value", params);
  let showing = false;
  binding.on("change", () => {
    if (!showing) onEdit(holder.value);
  });
  const fields = binding.element.querySelectorAll("input:not([aria-label]), select");
  fields.forEach((field, i) => {
    field.setAttribute("aria-label", fields.length > 1 ? `${params.label} ${AXES[i]}` : `${params.label}`);
  });
  const show = (value: T) => {
    // A refresh would wipe what is being typed.
    if (JSON.stringify(value) === JSON.stringify(holder.value)) return;
    holder.value = value;
    showing = true;
    binding.refresh();
    showing = false;
  };
  return { element: binding.element, show } satisfies Input<T>;
}

export function addNumber(
  folder: FolderApi,
  label: string,
  initial: number,
  scale: Scale | undefined,
  onEdit: (value: number) => void,
): Input<number> {
  return addInput(folder, initial, { view: "shoal-slider", label, scale }, onEdit);
}

const AXES = ["x", "y", "z", "w"];

function addVector(folder: FolderApi, label: string, spec: ParamSpec, onEdit: (value: number[]) => void) {
  const toPoint = (values: number[]) => Object.fromEntries(values.map((value, i) => [AXES[i], value]));
  const initial = toPoint(spec.default as number[]);
  const axis = { format: setting, step: spec.type.startsWith("vec") ? undefined : 1 };
  const params = { label, format: setting, x: axis, y: { ...axis, inverted: true }, z: axis, w: axis };
  const input = addInput(folder, initial, params, (point) => onEdit(Object.values(point)));
  return { element: input.element, show: (value: number[]) => input.show(toPoint(value)) };
}

function addJson(folder: FolderApi, label: string, spec: ParamSpec, edits: ParamEdits): Input<ParamValue> {
  const input = addInput(folder, JSON.stringify(spec.default), { label, view: "text" }, (text) => {
    try {
      edits.edit(JSON.parse(text));
    } catch {
      edits.refuse(new Error(`${label} (${spec.type}) must be a JSON list, and ${text || "nothing"} isn't JSON.`));
    }
  });
  return { element: input.element, show: (value) => input.show(JSON.stringify(value)) };
}

export interface ParamEdits {
  edit(value: ParamValue): void;
  refuse(error: Error): void;
}

/** The control that suits a parameter's type. */
export function addParam(folder: FolderApi, name: string, spec: ParamSpec, edits: ParamEdits): Input<ParamValue> {
  const { type, min, max } = spec;
  if (type === "bool") return addInput(folder, spec.default, { label: name }, edits.edit);
  if (/^[iu]?vec[234]$/.test(type)) return addVector(folder, name, spec, edits.edit);
  if (typeof spec.default !== "number") return addJson(folder, name, spec, edits);
  const bounded = typeof min === "number" && typeof max === "number";
  const scale = bounded ? { min, max, usual: spec.default, integer: type !== "float" } : undefined;
  return addNumber(folder, name, spec.default, scale, edits.edit);
}
