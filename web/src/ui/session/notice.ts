import type { Link } from "../../api/live";
import type { Session } from "../../api/types";
import { button, el, setNote, setText } from "../dom";
import { icon } from "../icons";

/** Says why the picture stands still, or what the daemon warns of. */
export class Notice {
  private readonly title = el("strong");
  private readonly cause = el("span");
  private readonly advice = el("span", { class: "advice" });
  private readonly close = button({ class: "icon", "aria-label": "Dismiss" }, () => this.dismiss(), icon("close"));
  private readonly restart = button({ class: "primary restart" }, () => this.onRestart(), "Restart");
  readonly element = el(
    "div",
    { class: "notice", role: "status", hidden: "" },
    this.title,
    this.cause,
    this.advice,
    this.restart,
    this.close,
  );
  private dismissed: string | null = null;

  constructor(private readonly onRestart: () => void) {}

  update(link: Link, session: Session | null): void {
    this.close.hidden = this.restart.hidden = true;
    if (session && !session.warning) this.dismissed = null;
    if (link === "reconnecting") {
      this.show("warning", "Reconnecting…", "The connection to the daemon is down.");
    } else if (link === "missing") {
      const title = session ? "This session was deleted" : "There is no such session";
      this.show("warning", title, "", "It will appear here if one of this name is started.");
    } else if (link === "recovering") {
      this.show("warning", "Recovering…", "The daemon is replaying this session from its last checkpoint.");
    } else if (session?.error) {
      const { code, message } = session.error;
      const failed = session.status === "failed";
      this.show(
        failed ? "failure" : "warning",
        `The session has ${failed ? "failed" : "stopped"}`,
        message,
        code === "not_finite" ? "Reset it, or upload finite values." : "",
      );
      this.restart.hidden = code !== "worker_failed";
    } else if (session?.warning && session.warning !== this.dismissed) {
      this.show("warning", "Warning", session.warning);
      this.close.hidden = false;
    } else {
      this.element.hidden = true;
    }
  }

  // A warning lasts until a reset, and would cover the picture all that time.
  private dismiss(): void {
    this.dismissed = this.cause.textContent;
    this.element.hidden = true;
  }

  private show(kind: "warning" | "failure", title: string, cause: string, advice = ""): void {
    this.element.dataset.kind = kind;
    setText(this.title, title);
    setNote(this.cause, cause);
    setNote(this.advice, advice);
    this.element.hidden = false;
  }
}
