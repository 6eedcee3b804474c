import { type Job, type JobFile, jobFilePath, jobs, type Result, runFolder } from "../../api/jobs";
import { download } from "../../api/rest";
import { hashFor } from "../../route";
import { openDialog } from "../dialog";
import { button, el } from "../dom";
import { saveAs } from "../files";
import { fileSize } from "../format";
import { icon } from "../icons";
import { KeyedList } from "../keyed";
import { freeSessionName } from "../names";
import { Picture } from "../picture";
import type { Shell } from "../shell";
import { cellText, ResultsTable } from "./table";

/** After fetching the results, the daemon is left alone for this many times as long as that took. */
const REST_FACTOR = 10;

/** One job's files and results. A large sweep has very many, so they are fetched again only when there is news. */
export class JobDetail {
  readonly element: HTMLElement;
  private readonly table: ResultsTable;
  private readonly downloads = this.fileList("");
  private shown = { status: "", ended: 0 };
  private due = 0;

  constructor(
    private readonly job: Job,
    private readonly mayChange: boolean,
    private readonly shell: Shell,
    private readonly signal: AbortSignal,
  ) {
    this.table = new ResultsTable({
      thumbnail: (run) => this.thumbnail(run),
      inspect: (result) => this.inspect(result),
      open: mayChange ? (run) => this.open(run) : null,
    });
    this.element = el("div", { class: "detail" }, this.downloads.element, this.table.element);
    signal.addEventListener("abort", () => this.table.update([]));
  }

  async update({ id, status, runs }: Job): Promise<void> {
    const began = performance.now();
    const ended = runs.done + runs.failed;
    const turned = status !== this.shown.status;
    if (!turned && (ended === this.shown.ended || began < this.due)) return;
    // The folder's own files come with the first run and with the last.
    const [results, files] = await Promise.all([jobs.results(id), (turned || !this.shown.ended) && jobs.files(id)]);
    if (this.signal.aborted) return;
    if (files) this.downloads.update(files.filter(({ name }) => !name.includes("/")));
    this.table.update(results);
    this.shown = { status, ended };
    this.due = began + REST_FACTOR * (performance.now() - began);
  }

  private async fetch(name: string): Promise<Blob> {
    return (await download(jobFilePath(this.job.id, name))).blob;
  }

  /** Null if there is none, as for a model that draws nothing. */
  private thumbnail(run: number): Promise<Blob | null> {
    return this.fetch(`${runFolder(run)}thumbnail.jpg`).catch(() => null);
  }

  private open(run: number): Promise<void> {
    const { id, name, model } = this.job;
    return this.shell.toast.during(`Opening run ${run}…`, async () => {
      const session = await jobs.open(id, run, await freeSessionName(`${name ?? model}-run-${run}`));
      return this.shell.go(hashFor(session.name));
    });
  }

  /** Buttons that download files of this folder. */
  private fileList(folder: string): KeyedList<JobFile> {
    return new KeyedList<JobFile>(
      el("div", { class: "row" }),
      ({ name }) => name,
      ({ name }) => {
        const size = el("small");
        const save = async (): Promise<undefined> => void saveAs(name.replaceAll("/", "-"), await this.fetch(name));
        const onClick = () => this.shell.toast.during(`Fetching ${name}…`, save);
        return {
          element: button({ class: "plain" }, onClick, icon("download"), name.slice(folder.length), size),
          update: ({ bytes }) => size.replaceChildren(fileSize(bytes)),
        };
      },
    );
  }

  private inspect({ run, ...values }: Result): void {
    const folder = runFolder(run);
    const picture = new Picture("");
    const files = this.fileList(folder);
    jobs
      .files(this.job.id)
      .then((all) => files.update(all.filter(({ name }) => name.startsWith(folder))), this.shell.toast.report);
    const facts = Object.entries(values).flatMap(([key, value]) =>
      cellText(value) ? [el("dt", {}, key), el("dd", {}, cellText(value))] : [],
    );
    const onOpen = () => {
      dialog.close();
      void this.open(run);
    };
    const open = this.mayChange ? [button({ class: "primary" }, onOpen, "Open as a session")] : [];
    const dialog = openDialog(
      this.shell.element,
      `Run ${run}`,
      picture.element,
      ...open,
      el("dl", { class: "facts" }, ...facts),
      files.element,
    );
    dialog.addEventListener("close", () => picture.dispose());
    void this.thumbnail(run).then((blob) => blob && dialog.open && picture.show(blob));
  }
}
