import { el, setNote } from "./dom";
import { explain } from "./format";

const SHOWN_MS = 7000;

/** Shows the latest refusal or outcome for a while. */
export class Toast {
  readonly element = el("p", { class: "toast", role: "alert", hidden: "" });
  private timer = 0;

  readonly report = (error: unknown): void => this.show("failure", explain(error));

  tell(text: string): void {
    this.show("note", text);
  }

  /** Says what is under way until the task ends, and then what the task gives or why it failed. */
  async during(text: string, task: () => Promise<string | undefined>): Promise<void> {
    this.tell(text);
    clearTimeout(this.timer);
    await task().then((outcome) => this.tell(outcome ?? ""), this.report);
  }

  private show(kind: "failure" | "note", text: string): void {
    this.element.dataset.kind = kind;
    this.element.setAttribute("role", kind === "note" ? "status" : "alert");
    setNote(this.element, text);
    clearTimeout(this.timer);
    // A long message takes longer to read.
    this.timer = setTimeout(() => setNote(this.element, ""), Math.max(SHOWN_MS, 60 * text.length));
  }
}
