import type { Link } from "../../api/live";
import type { Session } from "../../api/types";
import { el, setNote, setText } from "../dom";

const WAYS_ON = new Map([
  ["not_finite", "Reset it, or upload finite values."],
  ["worker_failed", "Delete it and start another."],
]);

/** Says why the picture stands still, or what the daemon warns of. */
export class Notice {
  private readonly title = el("strong");
  private readonly cause = el("span");
  private readonly advice = el("span", { class: "advice" });
  readonly element = el("div", { class: "notice", role: "status", hidden: "" }, this.title, this.cause, this.advice);

  update(link: Link, session: Session | null): void {
    if (link === "reconnecting") {
      this.show("warning", "Reconnecting…", "The connection to the daemon is down.");
    } else if (link === "missing") {
      const title = session ? "This session was deleted" : "There is no such session";
      this.show("warning", title, "", "It will appear here if one of this name is started.");
    } else if (session?.recovering) {
      this.show("warning", "Recovering…", "The session is replaying its steps since its last checkpoint.");
    } else if (session?.error) {
      const { code, message } = session.error;
      const failed = session.status === "failed";
      this.show(
        failed ? "failure" : "warning",
        `The session has ${failed ? "failed" : "stopped"}`,
        message,
        WAYS_ON.get(code),
      );
    } else if (session?.warning) {
      this.show("warning", "Warning", session.warning);
    } else {
      this.element.hidden = true;
    }
  }

  private show(kind: "warning" | "failure", title: string, cause: string, advice = ""): void {
    this.element.dataset.kind = kind;
    setText(this.title, title);
    setNote(this.cause, cause);
    setNote(this.advice, advice);
    this.element.hidden = false;
  }
}
