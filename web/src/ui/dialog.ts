import { button, el } from "./dom";
import { icon } from "./icons";

/** Shows a modal dialog within a page, which takes it along when it ends. */
export function openDialog(page: Element, title: string, ...content: Node[]): HTMLDialogElement {
  const close = button({ class: "icon", "aria-label": "Close" }, () => dialog.close(), icon("close"));
  const body = el("div", { class: "card" }, el("header", {}, el("h2", {}, title), close), ...content);
  const dialog = el("dialog", { "aria-label": title }, body);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  page.append(dialog);
  dialog.showModal();
  return dialog;
}
