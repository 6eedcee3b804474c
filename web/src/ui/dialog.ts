import { button, el } from "./dom";
import { icon } from "./icons";

/** Escape, its button, or a click beside it closes it. */
export function dialogOf(title: string, ...content: Node[]): HTMLDialogElement {
  const close = button({ class: "icon", "aria-label": "Close" }, () => dialog.close(), icon("close"));
  const body = el("div", { class: "card" }, el("header", {}, el("h2", {}, title), close), ...content);
  const dialog = el("dialog", { "aria-label": title }, body);
  // Selecting text may end beside the dialog, which also counts as a click there.
  let pressedBeside = false;
  dialog.addEventListener("pointerdown", ({ target }) => {
    pressedBeside = target === dialog;
  });
  dialog.addEventListener("click", ({ target }) => pressedBeside && target === dialog && dialog.close());
  return dialog;
}

/** Shows a dialog once, within a page, which takes it along when it ends. */
export function openDialog(page: Element, title: string, ...content: Node[]): HTMLDialogElement {
  const dialog = dialogOf(title, ...content);
  dialog.addEventListener("close", () => dialog.remove());
  page.append(dialog);
  dialog.showModal();
  return dialog;
}
