import type { Session } from "../../api/types";
import { hashFor } from "../../route";
import { el, iconButton, setNote, setText, showStatus } from "../dom";
import { deviceName, measurements, whole } from "../format";
import { KeyedList } from "../keyed";
import { Picture } from "../picture";

export class SessionCard {
  readonly picture: Picture;
  private readonly status = el("span", { class: "status" });
  private readonly about = el("span");
  private readonly progress = el("small");
  private readonly error = el("small", { class: "problem" });
  readonly element: HTMLElement;

  constructor(
    public session: Session,
    onRemove: ((name: string) => void) | null,
  ) {
    const { name } = session;
    this.picture = new Picture(name);
    const title = el("span", { class: "headline" }, el("strong", {}, name), this.status);
    const caption = el("span", { class: "caption" }, title, this.about, this.progress, this.error);
    this.element = el(
      "li",
      { class: "tile" },
      el("a", { class: "face", href: hashFor(name) }, this.picture.element, caption),
      el("span", { class: "corner" }, onRemove ? iconButton("remove", `Delete ${name}`, () => onRemove(name)) : ""),
    );
  }

  update(session: Session): void {
    this.session = session;
    showStatus(this.status, session.status);
    setText(this.about, [session.model, measurements(session)].filter(Boolean).join(" · "));
    setText(this.progress, `step ${whole(session.step)} · ${deviceName(session)}`);
    setNote(this.error, session.error?.message ?? "");
  }

  dispose(): void {
    this.picture.dispose();
  }
}

export class SessionList {
  private readonly list: KeyedList<Session, SessionCard>;
  private readonly empty = el("p", { class: "empty" }, "No sessions yet.");
  private mayChange = false;
  readonly element: HTMLElement;

  constructor(onRemove: (name: string) => void, signal: AbortSignal) {
    const list = el("ul", { class: "tiles", "aria-label": "Sessions" });
    this.list = new KeyedList(
      list,
      ({ name }) => name,
      (session) => new SessionCard(session, this.mayChange ? onRemove : null),
    );
    this.element = el("section", { hidden: "" }, el("header", {}, el("h2", {}, "Sessions")), list, this.empty);
    signal.addEventListener("abort", () => this.list.update([]));
  }

  get cards(): SessionCard[] {
    return [...this.list.rows.values()];
  }

  /** Someone who can start a session needs no telling that there is none. */
  update(sessions: Session[], mayChange: boolean): void {
    this.mayChange = mayChange;
    this.list.update(sessions);
    this.empty.hidden = sessions.length > 0;
    this.element.hidden = mayChange && sessions.length === 0;
  }
}
