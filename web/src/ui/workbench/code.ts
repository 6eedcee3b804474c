import { ApiError, type Diagnostic, rest } from "../../api/rest";
import type { Session } from "../../api/types";
import type { Editor } from "../../lazy/editor";
import { load } from "../../lazy/load";
import { openDialog } from "../dialog";
import { button, el, form, nameInput, setText } from "../dom";
import { explain } from "../format";
import { saveModel } from "../uploads";
import type { Panel } from "./dock";
import { draftOf, dropDraft, keepDraft } from "./drafts";
import type { Host } from "./host";
import type { Source, SourceCache } from "./source";

/** The session's code in an editor. It follows the session, but never over text that hasn't been applied. */
export class CodePanel implements Panel {
  readonly title = "Code";
  readonly icon = "code";
  private readonly page = el("div", { class: "editor" });
  private readonly problems = el("ul", { class: "problems", role: "alert", hidden: "" });
  private readonly state = el("span", { class: "advice" }, "Loading…");
  private readonly conflict = el(
    "p",
    { class: "conflict", hidden: "" },
    "The session's code has changed since you began. Apply replaces it with yours, and Revert shows it.",
  );
  private readonly revertButton = button({ class: "plain" }, () => this.revert(), "Revert");
  private readonly actions = el(
    "fieldset",
    { disabled: "" },
    this.revertButton,
    button({ class: "plain" }, () => this.offerSave(), "Save as…"),
    button(
      { class: "primary", title: "Ctrl-Enter. With Shift, it also resets" },
      (event) => this.apply(event.shiftKey),
      "Apply",
    ),
  );
  readonly element = el(
    "section",
    { class: "code" },
    this.conflict,
    this.page,
    this.problems,
    el("footer", {}, this.state, this.actions),
  );
  private editor: Editor | null = null;
  private session: Session | null = null;
  private running: Source | null = null;
  /** The hash of the code that the text was begun from. */
  private base = "";
  private applying = 0;
  private outcome = "";

  constructor(
    private readonly host: Host,
    private readonly sources: SourceCache,
    private readonly onDraft: (exists: boolean) => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.editor?.dispose());
  }

  shown(): void {
    this.catchUp().catch((error) => setText(this.state, explain(error)));
  }

  follow(session: Session): void {
    this.session = session;
    if (this.editor || !this.element.hidden) this.shown();
  }

  private async catchUp(): Promise<void> {
    const { session } = this;
    if (this.applying > 0 || (this.editor && session?.source_hash === this.running?.hash)) return;
    // A draft is shown even if its session is gone.
    const [{ Editor }, source] = await Promise.all([load("editor"), session && this.sources.of(session)]);
    if (this.signal.aborted || this.applying > 0 || session?.source_hash !== this.session?.source_hash) return;
    const untouched = this.editor?.text === this.running?.text;
    // The editor has only one kind of line end.
    this.running = source && { ...source, text: source.text.replace(/\r\n?/g, "\n") };
    if (!this.editor) {
      const draft = draftOf(this.host.name);
      const text = draft?.text ?? this.running?.text;
      if (text === undefined) return;
      this.base = draft?.base ?? "";
      this.editor = new Editor(this.page, text, { changed: () => this.changed(), apply: (reset) => this.apply(reset) });
      this.actions.disabled = false;
    } else if (untouched) this.revert();
    this.changed();
  }

  private changed(outcome = ""): void {
    this.outcome = outcome;
    this.refresh();
  }

  private refresh(): void {
    const { editor, running, host } = this;
    if (!editor) return;
    const { text } = editor;
    const edited = text !== running?.text;
    if (edited) keepDraft(host.name, { text, base: this.base });
    else {
      this.base = running.hash;
      dropDraft(host.name);
    }
    this.onDraft(edited);
    this.revertButton.disabled = !edited || !running;
    this.conflict.hidden = !running || this.base === running.hash;
    const idle = edited ? "Edited. Ctrl-Enter applies." : "This code is running.";
    setText(this.state, this.applying > 0 ? "Compiling…" : this.outcome || idle);
  }

  private revert(): void {
    if (!this.running || this.running.text === this.editor?.text) return;
    this.editor?.replace(this.running.text);
    this.showProblems(null);
  }

  private async apply(reset: boolean): Promise<void> {
    if (!this.editor) return;
    const { text } = this.editor;
    let outcome = "";
    this.applying++;
    this.refresh();
    try {
      const session = await rest.putSource(this.host.name, new Blob([text]));
      if (this.signal.aborted) return;
      this.running = { text, hash: session.source_hash };
      this.base = session.source_hash;
      this.session = session;
      this.host.accept(session);
      this.showProblems(null);
      const renewed = session.renewed.length > 0 ? ` Started afresh: ${session.renewed.join(", ")}.` : "";
      if (text === this.editor.text) outcome = reset ? "Applied, and reset." : `Applied.${renewed}`;
      if (reset)
        await rest.reset(session.name).then(this.host.accept, (error) => {
          outcome = `Applied, but not reset: ${explain(error)}`;
        });
    } catch (error) {
      if (this.signal.aborted) return;
      // The daemon gives up a file for a newer one, whose answer is the one that counts.
      if (this.applying === 1) this.showProblems(error);
      outcome = "Not applied.";
    }
    this.applying--;
    this.changed(outcome);
  }

  private offerSave(): void {
    const name = nameInput({ required: "", autofocus: "", value: this.session?.model ?? "" });
    const save = async () => {
      const model = await saveModel(name.value.trim(), new Blob([this.editor?.text ?? ""])).catch((error) => {
        if (error instanceof ApiError && error.diagnostics.length > 0) this.showProblems(error);
        throw error;
      });
      if (!model) return;
      dialog.close();
      this.changed(`Saved as the model ${model.name}.`);
    };
    const dialog = openDialog(this.element, "Save as a model", form("Save", save, el("label", {}, "Name", name)));
    name.select();
  }

  private showProblems(error: unknown): void {
    const diagnostics = error instanceof ApiError ? error.diagnostics : [];
    const ofFile = diagnostics.filter(({ pass }) => !pass);
    this.editor?.mark(ofFile);
    if (ofFile[0]) this.editor?.reveal(ofFile[0].line);
    const entry = ({ line, message, pass }: Diagnostic) =>
      pass
        ? `${pass}, line ${line}: ${message}`
        : button({}, () => this.editor?.goTo(line), el("b", {}, `line ${line}`), ` ${message}`);
    const entries = diagnostics.length > 0 ? diagnostics.map(entry) : [explain(error)];
    this.problems.replaceChildren(...entries.map((content) => el("li", {}, content)));
    this.problems.hidden = error === null;
  }
}
