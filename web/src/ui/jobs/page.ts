import { isActive, type Job, jobs } from "../../api/jobs";
import { rest } from "../../api/rest";
import { jobsHash } from "../../route";
import { openDialog } from "../dialog";
import { button, el, setNote } from "../dom";
import { onlyFile } from "../files";
import { KeyedList } from "../keyed";
import { Shell } from "../shell";
import { composeForm } from "./compose";
import { JobDetail } from "./detail";
import { jobSummary, titleOf } from "./summary";

/** Every job, the newest first, or with an id, that job and its results. */
export function jobsPage(id: string | null, signal: AbortSignal): HTMLElement {
  let mayChange = false;
  let detail: JobDetail | null = null;

  const submit = async (file: Blob) => shell.go(jobsHash((await jobs.submit(file)).id));
  const load = async (files: File[]) => submit(onlyFile(files));
  const shell: Shell = new Shell(
    { section: "Jobs", pick: "Open a file", drop: "Drop a job file", load, refresh },
    signal,
  );
  const list = new KeyedList<Job>(
    el("ul", { class: "jobs", "aria-label": "Jobs" }),
    (job) => job.id,
    (job) => jobSummary(job, mayChange ? (latest) => shell.change(end(latest)) : null),
  );
  const empty = el("p", { class: "empty", hidden: "" });
  const compose = button({ class: "primary", hidden: "" }, () => offerForm().catch(shell.toast.report), "New job");
  const about = el("p", { class: "advice" }, "A job runs a model in batch, once or over a sweep of settings.");
  const heading = el("header", {}, el("div", {}, el("h2", {}, "Jobs"), about), compose);
  const section = el("section", {}, id === null ? heading : "", list.element, empty);

  async function offerForm(): Promise<void> {
    const [models, software] = await Promise.all([rest.models(), rest.isSoftware()]);
    if (!signal.aborted) openDialog(shell.element, "New job", composeForm(models, software, submit));
  }

  async function end(job: Job): Promise<void> {
    if (!isActive(job)) {
      if (!confirm(`Remove "${titleOf(job)}" and its files?`)) return;
      await jobs.end(job.id);
      shell.go(jobsHash());
    } else if (confirm(`Cancel "${titleOf(job)}"?`)) {
      // The same request would remove a job that has ended while the question stood.
      if ((await jobs.list()).some((other) => other.id === job.id && isActive(other))) await jobs.end(job.id);
    }
  }

  async function refresh(full: boolean): Promise<void> {
    mayChange = full;
    const shown = (await jobs.list()).filter((job) => id === null || job.id === id).reverse();
    list.update(shown);
    compose.hidden = !mayChange;
    setNote(empty, shown.length > 0 ? "" : id === null ? "No jobs yet." : "There is no such job.");
    const [job] = shown;
    if (detail) detail.element.hidden = !job;
    if (id === null || !job) return;
    if (!detail) {
      detail = new JobDetail(job, mayChange, shell, signal);
      section.append(detail.element);
    }
    await detail.update(job);
  }

  shell.element.append(section);
  return shell.element;
}
