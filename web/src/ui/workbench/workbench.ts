import type { Link } from "../../api/live";
import { rest } from "../../api/rest";
import type { Model, Session } from "../../api/types";
import { hashFor } from "../../route";
import { el } from "../dom";
import { DropZone } from "../files";
import { measurements } from "../format";
import { Toast } from "../toast";
import { restoreIfCheckpoint, UPLOAD_KINDS, uploadOf } from "../uploads";
import { CodePanel } from "./code";
import { Dock } from "./dock";
import { draftOf } from "./drafts";
import type { Host } from "./host";
import { rememberPanel, wasOpen } from "./memory";
import { PlotsPanel } from "./plots";
import { SourceCache } from "./source";
import { ToolsPanel } from "./tools";

/** A page that is narrower has no room for the controls beside the picture. */
const ROOM_FOR_CONTROLS = 900;

/** The editor, plots and files of one session, in a dock beside the picture. */
export class Workbench {
  /** For the page's bar: three icon buttons, or one in a narrow window. Hidden without full access. */
  readonly buttons = el("div", { class: "bench-buttons", hidden: "" });
  private readonly toast = new Toast();
  private readonly code: CodePanel;
  private readonly plots: PlotsPanel;
  private readonly tools: ToolsPanel;
  private readonly dock: Dock;
  private readonly dropZone: DropZone;

  constructor(
    private readonly host: Host,
    private readonly signal: AbortSignal,
  ) {
    const sources = new SourceCache();
    const load = (files: File[]) => this.toast.during(`Loading ${files[0]?.name}…`, () => this.load(files));
    const showDraft = (exists: boolean) => this.buttons.classList.toggle("has-draft", exists);
    this.code = new CodePanel(host, sources, showDraft, signal);
    this.plots = new PlotsPanel(host, signal);
    this.tools = new ToolsPanel(host, sources, this.toast, { load, open: (session) => this.open(session) });
    this.dock = new Dock(this.panels, (panel) => {
      rememberPanel(host.name, panel?.title ?? null);
      if (panel && this.dock.element.offsetLeft < ROOM_FOR_CONTROLS) host.foldControls();
    });
    this.dropZone = new DropZone(`Drop ${UPLOAD_KINDS}`, load, signal);
    this.buttons.append(...this.dock.buttons);
    showDraft(draftOf(host.name) !== null);
  }

  /**
   * The dock takes its room from the right or the bottom of `page`, which is a size container and holds its fixed
   * children. So the page's layout must follow `@container`, not `@media`. No key that is typed in the dock leaves it.
   */
  around(page: HTMLElement): HTMLElement {
    return el("div", { class: "workspace" }, page, this.dock.element, this.toast.element, this.dropZone.element);
  }

  setAccess(mayChange: boolean): void {
    if (mayChange !== this.buttons.hidden) return;
    this.buttons.hidden = !mayChange;
    this.dropZone.enabled = mayChange;
    const remembered = mayChange && this.panels.find(({ title }) => wasOpen(this.host.name, title));
    this.dock.show(remembered || null);
  }

  setLink(link: Link): void {
    if (link !== "live") this.plots.follow(null);
    // The page learns of its access only along with a session, and a draft must be within reach without one.
    if (link === "missing" && draftOf(this.host.name))
      rest.mayChange().then((full) => this.setAccess(full), this.host.report);
  }

  setModel({ header }: Model): void {
    this.tools.setHeader(header);
  }

  follow(session: Session): void {
    for (const panel of this.panels) panel.follow(session);
  }

  private get panels() {
    return [this.code, this.plots, this.tools];
  }

  private open({ name }: Session): undefined {
    if (!this.signal.aborted) location.hash = hashFor(name);
  }

  private async load(files: File[]): Promise<string | undefined> {
    const upload = uploadOf(files);
    const { file, kind } = upload;
    if (kind === "model") {
      this.host.accept(await rest.putSource(this.host.name, file));
      return `The session now runs ${file.name}.`;
    }
    const restored = await restoreIfCheckpoint(upload);
    if (restored) return this.open(restored);
    const session = await rest.putState(this.host.name, kind, file);
    this.host.accept(session);
    const filled = session.from_init.length > 0 ? ` The model has filled in ${session.from_init.join(", ")}.` : "";
    return `Loaded ${file.name}: ${measurements(session)}.${filled}`;
  }
}
