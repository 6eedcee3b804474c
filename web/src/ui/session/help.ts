import { drawsParticles, type Model } from "../../api/types";
import { dialogOf } from "../dialog";
import { button, el, setNote } from "../dom";
import { isShortcut } from "./keys";

/** What it does, and how by mouse, touch and key. */
type Row = [string, string, string, string];

const HINT_MS = 9000;

function cameraRows({ header, inputs }: Model): Row[] {
  const pointing = inputs.includes("pointer");
  const [drag, fingers] = pointing ? ["Right-drag", "Two fingers"] : ["Drag", "One finger"];
  const zoom: Row = ["Zoom", "Wheel", "Pinch", "+ −"];
  const fit: Row = ["Fit", "Fit button", "Fit button", "F"];
  const particles = drawsParticles(header.view);
  if (header.view.draw === "none") return [];
  if (!particles && !inputs.includes("camera")) return [["Pan", drag, fingers, "Arrows"], zoom, fit];
  const pan: Row = ["Pan", pointing ? "Shift-right-drag" : "Right-drag", pointing ? "" : "Two fingers", "Shift-arrows"];
  return [["Orbit", drag, fingers, "Arrows"], pan, zoom, ...(particles ? [fit] : [])];
}

function changeRows({ header, inputs }: Model): Row[] {
  const handles = Object.values(header.view.handles ?? {});
  const lists = handles.some((handle) => handle.new);
  const rows: (Row | false)[] = [
    inputs.includes("pointer") && ["Point or paint", "Drag", "One finger", ""],
    handles.length > 0 && ["Move a handle", "Drag it", "Drag it", "Tab, arrows"],
    lists && ["Add one", "Drag the +", "Drag the +", "Enter"],
    lists && ["Remove one", "Double-click", "Double-tap", "Delete"],
    ["Pause, resume", "Button", "Button", "Space"],
    ["One step", "Button", "Button", "Period"],
  ];
  return rows.filter((row) => row !== false);
}

function hintFor({ header, inputs }: Model): string {
  const names = Object.keys(header.view.handles ?? {});
  const present = names.filter((name) => `${header.params?.[name]?.default}` !== "");
  if (present.length > 0) return `Drag a dot to move the ${present.join(" or the ")}`;
  if (names.length > 0) return `Drag the + to add to the ${names.join(" or the ")}`;
  return inputs.includes("pointer") ? "Drag in the picture: this model follows the pointer" : "";
}

/** How to move about in this model, and a passing hint at what can be touched. */
export class Help {
  private readonly body = el("div", { class: "sheet" });
  readonly dialog = dialogOf("Help", this.body);
  readonly button = button({ class: "icon", title: "Help (?)", "aria-label": "Help" }, () => this.open(), "?");
  readonly hint = el("p", { class: "hint", hidden: "" });
  private model: Model | null = null;
  private mayChange = false;

  constructor(signal: AbortSignal) {
    const onKey = (event: KeyboardEvent) => {
      if (event.key === "?" && isShortcut(event) && !this.model?.inputs.includes("keys")) this.open();
    };
    addEventListener("keydown", onKey, { signal });
    addEventListener("pointerdown", () => setNote(this.hint, ""), { signal });
  }

  setModel(model: Model): void {
    const first = !this.model;
    this.model = model;
    if (!first || !this.mayChange) return;
    setNote(this.hint, hintFor(model));
    setTimeout(() => setNote(this.hint, ""), HINT_MS);
  }

  /** Comes before the model. */
  setAccess(mayChange: boolean): void {
    this.mayChange = mayChange;
  }

  private open(): void {
    const { model } = this;
    if (!model) return;
    const taken = model.inputs.includes("keys");
    const rows = [...cameraRows(model), ...(this.mayChange ? changeRows(model) : [])];
    const line = (tag: "th" | "td", [what, ...ways]: Row) =>
      el("tr", {}, el("th", {}, what), ...ways.slice(0, taken ? 2 : 3).map((way) => el(tag, {}, way)));
    this.body.replaceChildren(
      el("p", {}, model.header.description ?? ""),
      el("table", {}, line("th", ["", "Mouse", "Touch", "Key"]), ...rows.map((row) => line("td", row))),
      el("p", { class: "advice" }, taken ? "This model reads the keyboard, so it gets every key." : ""),
    );
    this.dialog.showModal();
  }
}
