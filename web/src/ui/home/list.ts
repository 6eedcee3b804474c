import type { Session } from "../../api/types";
import { hashFor } from "../../route";
import { button, el, setNote, setText } from "../dom";
import { deviceName, measurements, whole } from "../format";
import { icon } from "../icons";

function sessionRow(name: string, onRemove: () => void) {
  const model = el("small");
  const status = el("span", { class: "status" });
  const count = el("span");
  const step = el("span");
  const device = el("span", { class: "device" });
  const error = el("span", { class: "problem" });
  const title = el("span", { class: "name" }, el("strong", {}, name), model);
  const element = el(
    "li",
    {},
    el("a", { href: hashFor(name) }, title, status, count, step, device, error),
    button({ class: "icon", title: "Delete", "aria-label": `Delete ${name}` }, onRemove, icon("remove")),
  );
  const update = (session: Session) => {
    status.dataset.status = session.status;
    setText(status, session.status);
    setText(model, session.model);
    setText(count, measurements(session));
    setText(step, `step ${whole(session.step)}`);
    setText(device, deviceName(session));
    setNote(error, session.error?.message ?? "");
  };
  return { element, update };
}

/** Rows are updated in place, so that a refresh doesn't take away a click or the focus. */
export class SessionList {
  private readonly rows = new Map<string, ReturnType<typeof sessionRow>>();
  private readonly list = el("ul", { class: "sessions" });
  private readonly empty = el("p", { class: "empty", hidden: "" }, "No sessions yet. Start one below.");
  readonly element = el("section", {}, el("h2", {}, "Sessions"), this.list, this.empty);

  constructor(private readonly onRemove: (name: string) => void) {}

  update(sessions: Session[]): void {
    for (const [name, row] of this.rows) {
      if (sessions.some((session) => session.name === name)) continue;
      row.element.remove();
      this.rows.delete(name);
    }
    for (const session of sessions) {
      let row = this.rows.get(session.name);
      if (!row) {
        row = sessionRow(session.name, () => this.onRemove(session.name));
        this.rows.set(session.name, row);
        this.list.append(row.element);
      }
      row.update(session);
    }
    this.empty.hidden = sessions.length > 0;
  }
}
