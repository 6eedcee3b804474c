import { button, el } from "../dom";
import { icon } from "../icons";

/** A dialog over the picture. Escape, its button, or a click beside it closes it. */
export function sheet(title: string, body: HTMLElement): HTMLDialogElement {
  const close = button({ class: "icon", "aria-label": "Close" }, () => dialog.close(), icon("close"));
  const content = el("div", {}, el("header", {}, el("h2", {}, title), close), body);
  const dialog = el("dialog", { class: "sheet", "aria-label": title }, content);
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  return dialog;
}
