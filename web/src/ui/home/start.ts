import { type Creation, type ListedModel, rest } from "../../api/rest";
import type { Session } from "../../api/types";
import { el, form, nameInput } from "../dom";
import { freeSessionName } from "../names";
import { usualSizes } from "../sizes";
import type { Upload } from "../uploads";

class NumberBox {
  private readonly input = el("input", { type: "number", min: "1" });
  readonly element: HTMLElement;

  constructor(label: string) {
    this.element = el("label", {}, label, this.input);
  }

  get value(): number {
    return Number(this.input.value || this.input.placeholder);
  }

  /** Without a default, the model has no such setting. */
  offer(usual: number | undefined): void {
    this.element.hidden = this.input.disabled = usual === undefined;
    this.input.placeholder = String(usual);
  }
}

/** Asks for a session's name and size. A box left empty takes the default that it shows. */
export function optionsForm(
  model: ListedModel,
  software: boolean,
  start: (wish: Creation) => Promise<unknown>,
): HTMLElement {
  const usual = usualSizes(model.header, software);
  const name = nameInput({ placeholder: "automatic", autofocus: "" });
  const [count, width, height] = [new NumberBox("Particles"), new NumberBox("Width"), new NumberBox("Height")];
  count.offer(usual.count);
  width.offer(usual.size?.[0]);
  height.offer(usual.size?.[1]);
  const submit = async () =>
    start({
      name: name.value.trim() || (await freeSessionName(model.name)),
      model: model.name,
      count: usual.count && count.value,
      size: usual.size && [width.value, height.value],
    });
  const sizes = el("div", { class: "row" }, count.element, width.element, height.element);
  return form("Start", submit, el("label", {}, "Name", name), sizes);
}

/** A paused session of the file's particles. If the daemon refuses them, no session is left. */
async function startFrom({ file, stem, kind }: Upload, model: string): Promise<Session> {
  const { name } = await rest.create({ name: await freeSessionName(stem), model, paused: true });
  try {
    return await rest.putState(name, kind, file);
  } catch (error) {
    await rest.remove(name);
    throw error;
  }
}

/** Asks which model is to move the particles of a file. */
export function stateForm(upload: Upload, models: ListedModel[], onStarted: (session: Session) => void): HTMLElement {
  const options = models.flatMap(({ name, header: { count, fields = {} } }) =>
    count ? [el("option", { value: name }, `${name} (${Object.keys(fields).join(", ")})`)] : [],
  );
  const model = el("select", { autofocus: "" }, ...options);
  return form(
    "Load",
    async () => onStarted(await startFrom(upload, model.value)),
    el("label", {}, "Model", model),
    el("p", { class: "advice" }, "The session starts paused. The model fills in the fields that the file lacks."),
  );
}
