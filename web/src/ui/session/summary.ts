import type { Frame } from "../../api/frame";
import type { Session } from "../../api/types";
import { hashFor } from "../../route";
import { el, setNote, setText } from "../dom";
import { deviceName, measurements, whole } from "../format";
import { icon } from "../icons";

/** What the session is, and what keeps the picture from being the full story. */
export class Summary {
  private readonly status = el("span", { class: "status" });
  private readonly about = el("p", { class: "about" });
  private readonly software = el("p", { class: "tag", hidden: "" });
  private readonly subset = el("p", { class: "tag", hidden: "" });
  private readonly points = el("p", { class: "tag", hidden: "" });
  private readonly viewOnly = el("p", { class: "tag plain", hidden: "" }, "View only");
  readonly element: HTMLElement;

  constructor(name: string, readout: Element, buttons: Element[]) {
    const back = el("a", { class: "icon", href: hashFor(null), title: "All sessions" }, icon("back"));
    const title = el("div", { class: "title" }, el("h1", {}, name), this.status, el("nav", {}, ...buttons));
    this.element = el(
      "header",
      { class: "summary" },
      back,
      el(
        "div",
        {},
        title,
        this.about,
        readout,
        el("div", { class: "tags" }, this.viewOnly, this.software, this.subset, this.points),
      ),
    );
  }

  /** Without a connection the last status may no longer be true. */
  setCurrent(current: boolean): void {
    this.status.hidden = !current;
  }

  setAccess(mayChange: boolean): void {
    this.viewOnly.hidden = mayChange;
  }

  showSession(session: Session): void {
    const software = session.device.kind === "cpu";
    this.status.dataset.status = session.status;
    setText(this.status, session.status);
    setText(
      this.about,
      [session.model, measurements(session), ...(software ? [] : [session.device.name])].filter(Boolean).join(" · "),
    );
    setNote(this.software, software ? `${deviceName(session)}, no GPU` : "");
  }

  showFrame(frame: Frame | null): void {
    const partial = frame && "count" in frame && frame.count < frame.total;
    setNote(this.subset, partial ? `Drawing ${whole(frame.count)} of ${whole(frame.total)}` : "");
    const most = frame?.scene?.form !== "mesh" && frame?.scene?.mesh?.most;
    setNote(this.points, most ? `Drawn as points: meshes go up to ${whole(most)}` : "");
  }
}
