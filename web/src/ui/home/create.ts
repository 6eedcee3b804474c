import { rest } from "../../api/rest";
import type { Model, Session } from "../../api/types";
import { hashFor } from "../../route";
import { el, setNote } from "../dom";
import { explain } from "../format";

function modelCard({ name, header }: Model, chosen: boolean): HTMLElement {
  const radio = el("input", { type: "radio", name: "model", value: name });
  radio.checked = chosen;
  return el("label", { class: "model" }, radio, el("strong", {}, name), el("span", {}, header.description ?? ""));
}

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

/** Starts a session from a model. A box left empty takes the default that it shows. */
export class CreateForm {
  private readonly cards = el("div", { class: "models", role: "radiogroup", "aria-label": "Model" });
  private readonly name = el("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  private readonly count = new NumberBox("Particles");
  private readonly width = new NumberBox("Width");
  private readonly height = new NumberBox("Height");
  private readonly start = el("button", { class: "primary" }, "Start");
  private readonly problem = el("p", { class: "problem", role: "alert", hidden: "" });
  private models: Model[] = [];
  private taken = new Set<string>();
  readonly element = el(
    "form",
    { hidden: "" },
    el("h2", {}, "New session"),
    this.cards,
    el(
      "div",
      { class: "wish" },
      el("label", {}, "Name", this.name),
      this.count.element,
      this.width.element,
      this.height.element,
      this.start,
    ),
    this.problem,
  );

  constructor() {
    this.cards.addEventListener("change", () => this.suggest());
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.submit();
    });
  }

  update(models: Model[], sessions: Session[]): void {
    this.taken = new Set(sessions.map((session) => session.name));
    if (JSON.stringify(models) !== JSON.stringify(this.models)) {
      const chosen = models.find((model) => model.name === this.chosen()?.name) ?? models[0];
      this.models = models;
      this.cards.replaceChildren(...models.map((model) => modelCard(model, model === chosen)));
    }
    this.element.hidden = false;
    this.suggest();
  }

  private chosen(): Model | undefined {
    const name = this.cards.querySelector<HTMLInputElement>(":checked")?.value;
    return this.models.find((model) => model.name === name);
  }

  private suggest(): void {
    const model = this.chosen();
    if (!model) return;
    let name = model.name;
    // Names have at most 64 characters.
    for (let n = 2; this.taken.has(name); n++) name = `${model.name.slice(0, 60)}-${n}`;
    this.name.placeholder = name;
    const { count, size } = model.header;
    this.count.offer(count);
    this.width.offer(size?.[0]);
    this.height.offer(size?.[1]);
  }

  private async submit(): Promise<void> {
    const model = this.chosen();
    if (!model) return;
    this.start.disabled = true;
    setNote(this.problem, "");
    try {
      const session = await rest.create({
        name: this.name.value.trim() || this.name.placeholder,
        model: model.name,
        count: model.header.count && this.count.value,
        size: model.header.size && [this.width.value, this.height.value],
      });
      if (this.element.isConnected) location.hash = hashFor(session.name);
    } catch (error) {
      setNote(this.problem, explain(error));
    }
    this.start.disabled = false;
  }
}
