import { el, setNote } from "./dom";
import { explain } from "./format";

const SHOWN_MS = 7000;

/** Shows the latest refusal for a while. */
export class Toast {
  readonly element = el("p", { class: "toast", role: "alert", hidden: "" });
  private timer = 0;

  readonly report = (error: unknown): void => {
    setNote(this.element, explain(error));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => setNote(this.element, ""), SHOWN_MS);
  };
}
