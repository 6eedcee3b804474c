import { isActive, type Job } from "../../api/jobs";
import { jobsHash } from "../../route";
import { button, el, setNote, setText, showStatus } from "../dom";
import { duration, whole } from "../format";

export const titleOf = ({ id, name }: Job) => name ?? `Job ${id}`;

function progressOf(job: Job): string {
  const { total, done, failed } = job.runs;
  return [
    job.model,
    `${whole(done)} of ${whole(total)} ${total === 1 ? "run" : "runs"} done`,
    failed > 0 && `${whole(failed)} failed`,
    isActive(job) && job.seconds_left !== null && `${duration(job.seconds_left)} left`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A job's name and progress. With `onEnd`, it has a button that cancels or removes the job. */
export function jobSummary(first: Job, onEnd: ((job: Job) => void) | null) {
  let job = first;
  const status = el("span", { class: "status" });
  const about = el("span", { class: "advice" });
  const bar = el("progress", { max: "1", "aria-label": "Progress" });
  const error = el("span", { class: "problem" });
  const end = button({ class: "plain" }, () => onEnd?.(job));
  const title = el("span", { class: "headline" }, el("strong", {}, titleOf(job)), status);
  const link = el("a", { href: jobsHash(job.id) }, title, about, bar, error);
  const update = (latest: Job) => {
    job = latest;
    showStatus(status, job.status);
    setText(about, progressOf(job));
    bar.value = job.progress;
    bar.hidden = !isActive(job);
    setNote(error, job.error?.message ?? "");
    setText(end, isActive(job) ? "Cancel" : "Remove");
  };
  return { element: el("li", { class: "job" }, link, onEnd ? end : ""), update };
}
