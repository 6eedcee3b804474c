import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, forceParsing, indentOnInput, indentUnit } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Diagnostic } from "../api/rest";
import { completion } from "./completion";
import { glsl } from "./glsl";
import { wrapping } from "./wrapping";

const theme = EditorView.theme(
  {
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55", scrollbarWidth: "thin" },
    ".cm-content": { padding: "10px 0" },
    ".cm-gutters": { border: "none", backgroundColor: "var(--surface)", color: "#66728b" },
    ".cm-activeLine": { backgroundColor: "rgb(150 175 230 / 6%)" },
    ".cm-cursor": { borderLeft: "2px solid var(--accent)" },
    ".cm-selectionBackground": { background: "#2a3c5e !important" },
    ".cm-selectionMatch": { backgroundColor: "var(--well-hover)" },
    ".cm-lintRange-error": { backgroundColor: "rgb(255 138 128 / 14%)" },
    ".cm-panels, .cm-tooltip": { backgroundColor: "#1a2133", color: "var(--text)" },
    ".cm-tooltip": { border: "1px solid var(--line)", borderRadius: "6px", overflow: "hidden" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxWidth: "min(520px, 80vw)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > [aria-selected]": { background: "#2a3c5e" },
    ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
    ".cm-completionDetail": { color: "var(--dim)", fontStyle: "normal" },
  },
  { dark: true },
);

export interface EditorEvents {
  changed(): void;
  /** With `reset`, the session then starts again. */
  apply(reset: boolean): void;
}

/** CodeMirror, set up for a model file. */
export class Editor {
  private readonly view: EditorView;

  constructor(parent: Element, doc: string, events: EditorEvents) {
    const apply = (reset: boolean) => () => {
      events.apply(reset);
      return true;
    };
    const applying = ["Ctrl-Enter", "Mod-Enter", "Alt-Enter"].map((key) => ({
      key,
      run: apply(false),
      shift: apply(true),
    }));
    const extensions = [
      keymap.of([...applying, ...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      [lintGutter(), lineNumbers(), history(), drawSelection(), highlightActiveLine(), highlightSelectionMatches()],
      [glsl, indentUnit.of("    "), indentOnInput(), bracketMatching(), wrapping, completion, theme],
      EditorView.contentAttributes.of({ "aria-label": "Model file" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && events.changed()),
    ];
    this.view = new EditorView({ parent, doc, extensions });
    // Otherwise the rest is coloured in idle time, of which a page that draws has little.
    forceParsing(this.view, this.view.state.doc.length);
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Undo brings back what was there. */
  replace(insert: string): void {
    const { doc, selection } = this.view.state;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert },
      selection: { anchor: Math.min(selection.main.head, insert.length) },
      annotations: isolateHistory.of("full"),
    });
  }

  mark(diagnostics: Diagnostic[]): void {
    const marks = diagnostics.map(({ line, message }) => ({ ...this.span(line), message, severity: "error" as const }));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  reveal(line: number): void {
    this.view.dispatch({ effects: EditorView.scrollIntoView(this.span(line).from, { yMargin: 60 }) });
  }

  goTo(line: number): void {
    this.view.dispatch({ selection: { anchor: this.span(line).from } });
    this.reveal(line);
    this.view.focus();
  }

  dispose(): void {
    this.view.destroy();
  }

  /** A line without its indent. */
  private span(line: number): { from: number; to: number } {
    const { doc } = this.view.state;
    const { to, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    return { from: to - text.trimStart().length, to };
  }
}
