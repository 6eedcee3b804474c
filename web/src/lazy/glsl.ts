import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { tags } from "@lezer/highlight";

const words = (text: string) => Object.fromEntries(text.split(/\s+/).map((word) => [word, true]));

const BLOCKS = "for while do if else struct switch";
const KEYWORDS = `${BLOCKS} case default break continue discard return const in out inout uniform varying buffer shared
  layout precision precise lowp mediump highp flat`;
const TYPE = /^(void|bool|u?int|float|double|[biud]?vec[234]|d?mat[234](x[234])?|[iu]?(sampler|image)[123C]\w*)$/;
const GIVEN = /^(true|false|params|sim|images|arrays|gl_\w+|i[A-Z]\w+)$/;

const mode = clike({
  name: "glsl",
  keywords: words(KEYWORDS),
  blockKeywords: words(BLOCKS),
  indentSwitch: false,
  hooks: {
    "#": (stream: StringStream) => {
      stream.eatWhile(/\w/);
      return "meta";
    },
  },
});

/** A piece of the JSON header, which to GLSL is a comment. */
function headerToken(stream: StringStream): string | null {
  if (stream.match(/^"(\\.|[^"\\])*"/)) return stream.match(/^\s*:/, false) ? "propertyName" : "string";
  if (stream.match(/^(-?\d[\d.eE+-]*|true|false|null)/)) return "number";
  stream.next();
  return "comment";
}

function codeToken(stream: StringStream, state: unknown): string | null {
  const style = mode.token(stream, state);
  if (style !== "variable" && style !== "def") return style;
  const word = stream.current();
  if (TYPE.test(word) || /^[A-Z][a-z]\w*$/.test(word)) return "typeName";
  if (GIVEN.test(word)) return "atom";
  return stream.match(/^\s*\(/, false) ? "variableName.function" : null;
}

const language = StreamLanguage.define<{ inHeader: boolean; code: object }>({
  name: "glsl",
  languageData: mode.languageData,
  startState: (unit) => ({ inHeader: false, code: mode.startState?.(unit) as object }),
  copyState: ({ inHeader, code }) => ({ inHeader, code: { ...code } }),
  indent: ({ inHeader, code }, after, context) => (inHeader ? null : (mode.indent?.(code, after, context) ?? null)),
  token(stream, state) {
    if (!stream.match(state.inHeader ? "*/" : /^\/\*(?=\s*\{)/)) {
      return state.inHeader ? headerToken(stream) : codeToken(stream, state.code);
    }
    state.inHeader = !state.inHeader;
    return "comment";
  },
});

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], color: "#c9a2ff" },
  { tag: tags.typeName, color: "#5fdcc8" },
  { tag: tags.function(tags.variableName), color: "#82b4ff" },
  { tag: tags.propertyName, color: "#a9bfe6" },
  { tag: tags.number, color: "#f2c069" },
  { tag: tags.atom, color: "#ffa38c" },
  { tag: tags.string, color: "#a8d98a" },
  { tag: tags.comment, color: "#7b879f" },
]);

export const glsl = [language, syntaxHighlighting(colours)];
