// How files come into the page and leave it.
import { button, el } from "./dom";
import { icon } from "./icons";

export function saveAs(name: string, blob: Blob): void {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  // The browser starts to read it only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export type TakeFiles = (files: File[]) => void;

/** It offers every file, as phones grey out those whose endings they don't know. */
export function filePicker(label: string, take: TakeFiles): HTMLElement {
  const input = el("input", { type: "file", hidden: "" });
  input.addEventListener("change", () => {
    if (input.files?.length) take([...input.files]);
    // Otherwise the same file, mended and chosen again, would be no change.
    input.value = "";
  });
  const open = button({ class: "plain" }, () => input.click(), icon("upload"), label);
  return el("span", { class: "picker" }, open, input);
}

/** Takes files that are dropped anywhere in the window, while it is `enabled`. Its element invites the drop. */
export class DropZone {
  enabled = false;
  readonly element: HTMLElement;

  constructor(invitation: string, take: TakeFiles, signal: AbortSignal) {
    this.element = el("div", { class: "drop-zone", hidden: "" }, el("p", {}, icon("upload"), invitation));
    // Left alone, the browser would replace the page with the file, and the editor would paste it in.
    const onFiles = (
      type: "dragenter" | "dragover" | "dragleave" | "drop",
      handle: (data: DataTransfer, event: DragEvent) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        handle(event.dataTransfer, event);
      };
      addEventListener(type, listener, { signal, capture: true });
    };
    for (const type of ["dragenter", "dragover"] as const) {
      onFiles(type, (data) => {
        this.element.hidden = !this.enabled;
        data.dropEffect = this.enabled ? "copy" : "none";
      });
    }
    onFiles("dragleave", (_, { target }) => {
      this.element.hidden ||= target === this.element;
    });
    onFiles("drop", ({ files }) => {
      this.element.hidden = true;
      if (this.enabled) take([...files]);
    });
  }
}

export function onlyFile([file, second]: File[]): File {
  if (!file || second) throw new Error("Load one file at a time.");
  return file;
}
