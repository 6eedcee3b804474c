import { rest } from "../api/rest";
import { hashFor, jobsHash } from "../route";
import { repeat } from "../timing";
import { brand, el, setNote } from "./dom";
import { DropZone, filePicker } from "./files";
import { explain } from "./format";
import { Toast } from "./toast";

export interface ShellOptions {
  section: "Sessions" | "Jobs";
  /** What the file picker and the drop zone say. */
  pick: string;
  drop: string;
  load(files: File[]): Promise<undefined>;
  /** Fetches and shows the page's content. It is called each second. */
  refresh(mayChange: boolean): Promise<void>;
}

/** What the pages of sessions and of jobs have in common: the bar at the top, dropped files, and the polling. */
export class Shell {
  readonly toast = new Toast();
  readonly element: HTMLElement;
  private readonly offline = el("p", { class: "notice", role: "status", hidden: "" });
  private readonly viewOnly = el("span", { class: "chip", hidden: "" }, "View only");
  private readonly picker: HTMLElement;
  private readonly dropZone: DropZone;
  private mayChange: boolean | null = null;

  constructor(
    private readonly options: ShellOptions,
    private readonly signal: AbortSignal,
  ) {
    const take = (files: File[]) => this.toast.during(`Loading ${files[0]?.name}…`, () => options.load(files));
    this.picker = filePicker(options.pick, take);
    this.picker.hidden = true;
    this.dropZone = new DropZone(options.drop, take, signal);
    const links = Object.entries({ Sessions: hashFor(null), Jobs: jobsHash() }).map(([name, href]) =>
      el("a", { href, "aria-current": name === options.section ? "page" : "false" }, name),
    );
    const bar = el("header", { class: "top" }, brand(), el("nav", {}, ...links), this.viewOnly, this.picker);
    this.element = el("main", { class: "home" }, bar, this.offline, this.toast.element, this.dropZone.element);
    void repeat(1000, signal, () => this.refresh());
  }

  /** Goes to another page, unless the user has left this one meanwhile. */
  go(hash: string): undefined {
    if (!this.signal.aborted) location.hash = hash;
  }

  /** Makes a change, and shows its effect or why it was refused. */
  change(answer: Promise<unknown>): void {
    answer.then(() => this.refresh(), this.toast.report);
  }

  private async refresh(): Promise<void> {
    try {
      this.mayChange ??= await rest.mayChange();
      this.viewOnly.hidden = this.dropZone.enabled = this.mayChange;
      this.picker.hidden = !this.mayChange;
      await this.options.refresh(this.mayChange);
      setNote(this.offline, "");
    } catch (error) {
      this.mayChange = null;
      setNote(this.offline, `${explain(error)} Reconnecting…`);
    }
  }
}
