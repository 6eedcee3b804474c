import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  completionKeymap,
  insertCompletionText,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { headerEnd, members, type Word, words } from "./vocabulary";

/** Taking a function of the library also includes its file, below the header. */
function option({ label, detail, file }: Word): Completion {
  if (!file) return { label, detail };
  const apply: Completion["apply"] = (view, _, from, to) => {
    const text = view.state.doc.toString();
    const line = `#include "${file}"`;
    const at = headerEnd(text);
    const insert = `\n${line}${text[at] === "\n" ? "" : "\n"}`;
    const changes = text.includes(line) ? [] : { from: at, insert };
    view.dispatch(insertCompletionText(view.state, label, from, to), { changes });
  };
  return { label, detail, apply };
}

function complete(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const text = state.doc.toString();
  if (pos <= headerEnd(text) || /comment|string/i.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const path = (context.matchBefore(/[\w.]*/)?.text ?? "").split(".");
  const typed = path.pop() ?? "";
  const from = pos - typed.length;
  if (/^\d/.test(typed) || (path.length === 0 && typed.length < 2 && !explicit)) return null;
  const found = path.length > 0 ? members(text, path.join(".")) : words(text.slice(0, from) + text.slice(pos));
  return { from, options: found.map(option), validFor: /^\w*$/ };
}

/** Only Tab takes a name, so that Enter always ends the line. */
export const completion = [
  autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
  Prec.highest(
    keymap.of([...completionKeymap.filter(({ key }) => key !== "Enter"), { key: "Tab", run: acceptCompletion }]),
  ),
];
