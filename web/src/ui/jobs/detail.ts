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
import { ResultsTable } from "./table";

/** One job's files and results. They are fetched again only when a run has ended. */
export class JobDetail {
  readonly element: HTMLElement;
  private readonly table: ResultsTable;
  private readonly downloads = this.fileList("");
  private files: JobFile[] = [];
  private fetchedAt = "";

  constructor(
    private readonly job: Job,
    mayChange: boolean,
    private readonly shell: Shell,
    private readonly signal: AbortSignal,
  ) {
    this.table = new ResultsTable({
      thumbnail: (run) => this.thumbnail(run),
      inspect: (result) => this.inspect(result),
      open: mayChange ? (run) => shell.toast.during(`Opening run ${run}…`, () => this.open(run)) : null,
    });
    this.element = el("div", { class: "detail" }, this.downloads.element, this.table.element);
    signal.addEventListener("abort", () => this.table.update([]));
  }

  async update({ id, status, runs }: Job): Promise<void> {
    const now = JSON.stringify([status, runs]);
    if (now === this.fetchedAt) return;
    const [results, files] = await Promise.all([jobs.results(id), jobs.files(id)]);
    if (this.signal.aborted) return;
    this.fetchedAt = now;
    this.files = files;
    this.downloads.update(files.filter(({ name }) => !name.includes("/")));
    this.table.update(results);
  }

  private async fetch(name: string): Promise<Blob> {
    return (await download(jobFilePath(this.job.id, name))).blob;
  }

  private thumbnail(run: number): Promise<Blob> | null {
    const wanted = `${runFolder(run)}thumbnail.jpg`;
    return this.files.some(({ name }) => name === wanted) ? this.fetch(wanted) : null;
  }

  private async open(run: number): Promise<undefined> {
    const { id, name, model } = this.job;
    const session = await jobs.open(id, run, await freeSessionName(`${name ?? model}-run-${run}`));
    this.shell.go(hashFor(session.name));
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

  private inspect({ run }: Result): void {
    const folder = runFolder(run);
    const picture = new Picture("");
    const files = this.fileList(folder);
    files.update(this.files.filter(({ name }) => name.startsWith(folder)));
    const dialog = openDialog(this.shell.element, `Run ${run}`, picture.element, files.element);
    dialog.addEventListener("close", () => picture.dispose());
    this.thumbnail(run)?.then((blob) => dialog.open && picture.show(blob), this.shell.toast.report);
  }
}
