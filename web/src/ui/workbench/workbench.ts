import type { Link } from "../../api/live";
import type { Model, Session } from "../../api/types";
import { el } from "../dom";
import type { Host } from "./host";

/** The editor, plots and files of one session, in a dock beside the picture. */
export class Workbench {
  /** For the page's bar: three icon buttons, or one in a narrow window. Hidden without full access. */
  readonly buttons = el("div", { class: "bench-buttons", hidden: "" });
  link: Link = "connecting";
  model: Model | null = null;
  session: Session | null = null;

  constructor(
    readonly host: Host,
    readonly signal: AbortSignal,
  ) {}

  /**
   * The dock takes its room from the right or the bottom of `page`, which is a size container and holds its fixed
   * children. So the page's layout must follow `@container`, not `@media`. No key that is typed in the dock leaves it.
   */
  around(page: HTMLElement): HTMLElement {
    return el("div", { class: "workspace" }, page);
  }

  setAccess(mayChange: boolean): void {
    this.buttons.hidden = !mayChange;
  }

  setLink(link: Link): void {
    this.link = link;
  }

  setModel(model: Model): void {
    this.model = model;
  }

  follow(session: Session): void {
    this.session = session;
  }
}
