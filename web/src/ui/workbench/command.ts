import { hasCode, rest } from "../../api/rest";
import type { Session } from "../../api/types";
import { button, el } from "../dom";
import { icon } from "../icons";
import type { Toast } from "../toast";
import { startingCommand, tuningCommand } from "./curl";
import type { SourceCache } from "./source";

/** Shows the current settings as a curl command, and copies it. */
export class CommandBox {
  private readonly purpose = el(
    "select",
    { "aria-label": "The command" },
    el("option", { value: "start" }, "Start a session like this"),
    el("option", { value: "tune" }, "Set these values again"),
  );
  private readonly text = el("textarea", {
    readonly: "",
    rows: "6",
    "aria-label": "curl command",
    spellcheck: "false",
  });
  private readonly copyButton = button(
    { class: "plain", disabled: "" },
    () => this.copy(),
    icon("copy"),
    "Copy as curl",
  );
  readonly element = el(
    "div",
    { class: "command" },
    el("div", { class: "row" }, this.purpose, this.copyButton),
    this.text,
  );
  private code: { hash: string; own: string | null } | null = null;
  private write = () => {};

  constructor(
    private readonly sources: SourceCache,
    private readonly toast: Toast,
  ) {
    this.purpose.addEventListener("change", () => this.write());
  }

  /** `name` is for a new session. */
  async show(session: Session, name: string): Promise<void> {
    this.write = () => {
      const { code } = this;
      this.copyButton.disabled = code?.hash !== session.source_hash;
      if (!code || this.copyButton.disabled) return;
      const text = this.purpose.value === "tune" ? tuningCommand(session) : startingCommand(session, name, code.own);
      if (text !== this.text.value) this.text.value = text;
    };
    this.write();
    if (this.code?.hash === session.source_hash) return;
    const stored = rest
      .modelSource(session.model)
      .catch((error) => (hasCode(error, "no_model") ? null : Promise.reject(error)));
    const [{ text, hash }, modelText] = await Promise.all([this.sources.of(session), stored]);
    this.code = { hash, own: text === modelText ? null : text };
    this.write();
  }

  // navigator.clipboard is missing on plain http, where this works too.
  private copy(): void {
    this.text.focus({ preventScroll: true });
    this.text.select();
    this.toast.tell(document.execCommand("copy") ? "Copied." : "The command is selected: copy it from there.");
  }
}
