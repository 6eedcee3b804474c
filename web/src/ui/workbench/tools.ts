import { download, rest, sessionPath } from "../../api/rest";
import type { Header, Session } from "../../api/types";
import { button, el, form, nameInput } from "../dom";
import { filePicker, saveAs, type TakeFiles } from "../files";
import { type IconName, icon } from "../icons";
import { freeName } from "../names";
import type { Toast } from "../toast";
import { UPLOAD_KINDS } from "../uploads";
import { CommandBox } from "./command";
import type { Panel } from "./dock";
import type { Host } from "./host";
import type { SourceCache } from "./source";

export interface ToolActions {
  load: TakeFiles;
  open(session: Session): void;
}

const group = (title: string, about: string, ...content: Node[]) =>
  el("div", { class: "group" }, el("h2", {}, title), el("p", { class: "advice" }, about), ...content);
const row = (...content: Node[]) => el("div", { class: "row" }, ...content);

/** Takes things out of the session, puts files in, and forks it. */
export class ToolsPanel implements Panel {
  readonly title = "Tools";
  readonly icon = "tools";
  readonly element: HTMLElement;
  private readonly forkName = nameInput({ "aria-label": "Name of the fork" });
  private readonly tables = ["ply", "csv", "vtp"].map((format) => this.stateButton(format));
  private readonly command: CommandBox;
  private session: Session | null = null;
  private others: Session[] = [];

  constructor(
    private readonly host: Host,
    sources: SourceCache,
    private readonly toast: Toast,
    actions: ToolActions,
  ) {
    this.command = new CommandBox(sources, toast);
    const fork = async () =>
      actions.open(await rest.fork(host.name, this.forkName.value.trim() || this.forkName.placeholder));
    this.element = el(
      "section",
      { class: "tools" },
      group(
        "Download",
        "The state, for numpy, Blender or ParaView.",
        row(this.stateButton("npz"), ...this.tables),
        el("p", { class: "advice" }, "A checkpoint goes on from this step. The log repeats the run, as a job."),
        row(
          this.downloadButton("Checkpoint", "checkpoint", "-checkpoint.npz"),
          this.downloadButton("Log", "log", "-job.json"),
          this.action("camera", "Screenshot", () => this.screenshot()),
        ),
      ),
      group("Load", `Choose or drop ${UPLOAD_KINDS}.`, filePicker("Open a file", actions.load)),
      group("Fork", "A new session that goes on from this very state.", form("Fork", fork, this.forkName)),
      group(
        "From a shell",
        "The command takes the token from $SHOAL_TOKEN, or else from the usual state folder.",
        this.command.element,
      ),
    );
    // A pasted command may have taken the name that it gives.
    this.element.addEventListener("pointerenter", () => this.shown());
  }

  shown(): void {
    this.refresh();
    rest.sessions().then(
      (sessions) => {
        this.others = sessions;
        this.refresh();
      },
      () => {},
    );
  }

  /** Only particles go into a table. */
  setHeader({ count }: Header): void {
    for (const table of this.tables) table.hidden = !count;
  }

  follow(session: Session): void {
    this.session = session;
    if (!this.element.hidden) this.refresh();
  }

  // What fails here is tried again with the next news of the session, and the page says if the daemon is away.
  private refresh(): void {
    const { session } = this;
    if (!session) return;
    const name = freeName(session.name.replace(/-\d+$/, ""), [session, ...this.others]);
    this.forkName.placeholder = name;
    this.command.show(session, name).catch(() => {});
  }

  private action(name: IconName, label: string, task: () => Promise<undefined>): HTMLElement {
    return button({ class: "plain" }, () => this.toast.during(`${label}: saving…`, task), icon(name), label);
  }

  private stateButton(format: string): HTMLElement {
    return this.downloadButton(format.toUpperCase(), `state.${format}`, `.${format}`);
  }

  private downloadButton(label: string, route: string, ending: string): HTMLElement {
    return this.action("download", label, async () => {
      const { blob, step } = await download(`${sessionPath(this.host.name)}/${route}`);
      saveAs(`${this.host.name}${step === null ? "" : `-step-${step}`}${ending}`, blob);
    });
  }

  private async screenshot(): Promise<undefined> {
    const picture = await this.host.screenshot();
    if (!picture) throw new Error("There is no picture to save.");
    saveAs(`${this.host.name}.png`, picture);
  }
}
