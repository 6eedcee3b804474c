import { dialogOf } from "../dialog";
import { button, el, setText } from "../dom";
import { icon } from "../icons";

function linkRow(label: string, advice: string, link: string): HTMLElement {
  const field = el("input", { type: "text", readonly: "", "aria-label": label, value: link });
  field.addEventListener("focus", () => field.select());
  const copy = button(
    { class: "primary", "aria-label": `Copy the ${label.toLowerCase()}` },
    () => {
      field.focus();
      // navigator.clipboard is missing on plain http.
      setText(copy, document.execCommand("copy") ? "Copied" : "Selected");
    },
    "Copy",
  );
  const row = el("div", { class: "copy" }, field, copy);
  return el("section", {}, el("h3", {}, label), el("p", { class: "advice" }, advice), row);
}

/** Offers links to this very view. */
export class Share {
  private readonly body = el("div", { class: "sheet" });
  readonly dialog = dialogOf("Share", this.body);
  readonly button = button({ class: "icon", title: "Share", "aria-label": "Share" }, () => this.open(), icon("link"));
  /** As the daemon gives it, which is not at all if it takes no tokens. */
  viewToken: string | null = null;

  /** `address` gives the page's own, brought up to date. */
  constructor(private readonly address: () => string) {}

  private open(): void {
    const address = this.address();
    this.body.replaceChildren(linkRow("Link", "It holds the camera and the colours, and no token.", address));
    if (this.viewToken) {
      const advice = "Whoever has it can watch every session of this daemon, and change nothing.";
      this.body.append(linkRow("View-only link", advice, `${address}&token=${encodeURIComponent(this.viewToken)}`));
    }
    this.dialog.showModal();
  }
}
