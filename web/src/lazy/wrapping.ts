import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** In letters. A deep indent would leave a narrow editor no room. */
const DEEPEST = 12;

const indents = new MatchDecorator({
  regexp: /^[ \t]*\S/g,
  decorate(add, from, to) {
    const hang = Math.min(to - from + 1, DEEPEST);
    const style = `padding-left: calc(${hang}ch + 6px); text-indent: -${hang}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

const hanging = ViewPlugin.define(
  (view) => ({
    lines: indents.createDeco(view),
    update({ docChanged, viewportChanged }: ViewUpdate) {
      if (docChanged || viewportChanged) this.lines = indents.createDeco(view);
    },
  }),
  { decorations: ({ lines }) => lines },
);

/** Long lines wrap, and go on a little to the right of where they began. */
export const wrapping = [EditorView.lineWrapping, hanging];
