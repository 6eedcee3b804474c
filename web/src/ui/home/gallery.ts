import type { ListedModel } from "../../api/rest";
import { button, el, iconButton, setText } from "../dom";
import { measurements } from "../format";
import { icon } from "../icons";
import { KeyedList } from "../keyed";
import { Picture } from "../picture";
import { usualSizes } from "../sizes";

export interface GalleryActions {
  /** Must not reject. */
  start(model: ListedModel): Promise<void>;
  offerOptions(model: ListedModel): void;
  remove(name: string): void;
  write(): void;
}

class ModelCard {
  readonly picture: Picture;
  private readonly description = el("span", { class: "description" });
  private readonly size = el("small");
  readonly element: HTMLElement;

  constructor(
    public model: ListedModel,
    private readonly software: boolean,
    actions: GalleryActions,
  ) {
    const { name, builtin } = model;
    this.picture = new Picture(name);
    this.picture.element.append(el("span", { class: "play" }, icon("play")));
    if (builtin) this.picture.show(`model-${name}.webp`);
    const onStart = async () => {
      start.disabled = true;
      await actions.start(this.model);
      start.disabled = false;
    };
    const caption = el("span", { class: "caption" }, el("strong", {}, name), this.description, this.size);
    const start = button({ class: "face", "aria-label": `Start ${name}` }, onStart, this.picture.element, caption);
    const corner = el(
      "span",
      { class: "corner" },
      builtin ? "" : iconButton("remove", `Delete the model ${name}`, () => actions.remove(name)),
      iconButton("controls", `Options for ${name}`, () => actions.offerOptions(this.model)),
    );
    this.element = el("li", { class: "tile" }, start, corner);
  }

  update(model: ListedModel): void {
    this.model = model;
    const { count = 0, size = null } = usualSizes(model.header, this.software);
    setText(this.description, model.header.description ?? "");
    setText(this.size, measurements({ count, alive: count, size }));
  }

  dispose(): void {
    this.picture.dispose();
  }
}

/** The models, the user's own first. A click starts one. */
export class Gallery {
  private readonly cards: KeyedList<ListedModel, ModelCard>;
  private readonly about = el("p", { class: "advice" });
  private software = false;
  readonly element: HTMLElement;

  constructor(actions: GalleryActions, signal: AbortSignal) {
    const list = el("ul", { class: "tiles", "aria-label": "Models" });
    this.cards = new KeyedList(
      list,
      ({ name }) => `${name} ${this.software}`,
      (model) => new ModelCard(model, this.software, actions),
    );
    const write = button({ class: "primary" }, actions.write, icon("code"), "Write a model");
    this.element = el(
      "section",
      { hidden: "" },
      el("header", {}, el("div", {}, el("h2", {}, "New session"), this.about), write),
      list,
    );
    signal.addEventListener("abort", () => this.cards.update([]));
  }

  update(models: ListedModel[], software: boolean): void {
    this.software = software;
    setText(this.about, `Pick a model, or drop a file.${software ? " Without a GPU, models start smaller." : ""}`);
    this.cards.update([...models].sort((a, b) => Number(a.builtin) - Number(b.builtin)));
  }

  /** An uploaded model has no picture but that of its sessions. */
  lend(model: string, picture: Blob): void {
    const card = [...this.cards.rows.values()].find((card) => card.model.name === model);
    if (card && !card.model.builtin) card.picture.show(picture);
  }
}
