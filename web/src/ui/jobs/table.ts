import type { Cell, Result } from "../../api/jobs";
import { button, el, setText, showStatus } from "../dom";
import { setting, whole } from "../format";
import { KeyedList } from "../keyed";
import { Picture } from "../picture";

const PAGE = 50;

export interface TableActions {
  thumbnail(run: number): Promise<Blob | null>;
  inspect(result: Result): void;
  /** Null without the right to open a run. It must not reject. */
  open: ((run: number) => Promise<void>) | null;
}

export const cellText = (value: Cell | undefined) => (typeof value === "number" ? setting(value) : String(value ?? ""));

const isEmpty = (value: Cell | undefined) => cellText(value) === "";

function compare(a: Cell | undefined, b: Cell | undefined): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return cellText(a).localeCompare(cellText(b), "en", { numeric: true });
}

/** Leaves out those that say nothing: the empty ones, the device if there is one, and the status if all are done. */
function columnsOf(results: Result[]): string[] {
  const dull: Record<string, Cell | undefined> = { device: results[0]?.device, status: "done" };
  return Object.keys(results[0] ?? {}).filter((column) =>
    results.some((row) => !isEmpty(row[column]) && row[column] !== dull[column]),
  );
}

/** For a measure that varies, where each value lies among those of all runs, from 0 to 1. */
function scaleOf(results: Result[], column: string): ((value: number) => number) | null {
  if (!/^(final|mean)\./.test(column)) return null;
  const values = results.map((row) => row[column]).filter((value) => typeof value === "number");
  const [low, high] = [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  return high > low ? (value) => (value - low) / (high - low) : null;
}

type Scales = Map<string, ReturnType<typeof scaleOf>>;

function resultRow(first: Result, columns: string[], scales: Scales, actions: TableActions) {
  let result = first;
  const { run } = result;
  const { open } = actions;
  const picture = new Picture("");
  const inspect = button({ "aria-label": `Run ${run}` }, () => actions.inspect(result), picture.element);
  const openButton = button(
    { class: "plain", "aria-label": `Open run ${run}` },
    async () => {
      openButton.disabled = true;
      await open?.(run);
      openButton.disabled = false;
    },
    "Open",
  );
  const cells = columns.map((column) => ({ column, text: el("span", column === "status" ? { class: "status" } : {}) }));
  const head = el("td", {}, el("div", { class: "row" }, inspect, open ? openButton : ""));
  const element = el("tr", {}, head, ...cells.map(({ text }) => el("td", {}, text)));
  const update = (latest: Result) => {
    result = latest;
    for (const { column, text } of cells) {
      const value = result[column];
      (column === "status" ? showStatus : setText)(text, cellText(value));
      const share = typeof value === "number" ? scales.get(column)?.(value) : undefined;
      text.classList.toggle("ranked", share !== undefined);
      text.style.setProperty("--share", String(share ?? 0));
    }
  };
  void actions.thumbnail(run).then((blob) => blob && element.isConnected && picture.show(blob));
  return { element, update, dispose: () => picture.dispose() };
}

/** A row for each run, a page at a time. A click on a heading sorts by that column. */
export class ResultsTable {
  private readonly head = el("tr");
  private readonly rows: KeyedList<Result>;
  private readonly more = button({ class: "plain", hidden: "" }, () => {
    this.limit += PAGE;
    this.draw();
  });
  readonly element: HTMLElement;
  private results: Result[] = [];
  private columns: string[] = [];
  private readonly scales: Scales = new Map();
  private order = { column: "run", sign: 1 };
  private limit = PAGE;

  constructor(actions: TableActions) {
    this.rows = new KeyedList<Result>(
      el("tbody"),
      ({ run }) => `${run} ${this.columns}`,
      (result) => resultRow(result, this.columns, this.scales, actions),
    );
    const table = el("table", { "aria-label": "Results" }, el("thead", {}, this.head), this.rows.element);
    this.element = el("div", { class: "results", hidden: "" }, el("div", { class: "scroller" }, table), this.more);
  }

  update(results: Result[]): void {
    this.results = results;
    this.element.hidden = results.length === 0;
    const columns = columnsOf(results);
    for (const column of columns) this.scales.set(column, scaleOf(results, column));
    if (String(columns) !== String(this.columns)) {
      this.columns = columns;
      const heading = (column: string) =>
        el(
          "th",
          { scope: "col" },
          // A heading may break after each period.
          button(
            {},
            () => this.sortBy(column),
            ...(column.match(/[^.]+\.?/g) ?? []).flatMap((part) => [el("wbr"), part]),
          ),
        );
      this.head.replaceChildren(el("td"), ...columns.map(heading));
    }
    this.draw();
  }

  private sortBy(column: string): void {
    this.order = { column, sign: column === this.order.column ? -this.order.sign : 1 };
    this.draw();
  }

  private draw(): void {
    const { column, sign } = this.order;
    for (const [i, heading] of this.head.querySelectorAll("th").entries()) {
      heading.setAttribute("aria-sort", this.columns[i] !== column ? "none" : sign > 0 ? "ascending" : "descending");
    }
    // Runs without a value come last either way.
    const sorted = [...this.results].sort(
      ({ [column]: a }, { [column]: b }) => Number(isEmpty(a)) - Number(isEmpty(b)) || sign * compare(a, b),
    );
    this.rows.update(sorted.slice(0, this.limit));
    this.more.hidden = sorted.length <= this.limit;
    setText(this.more, `Show more of the ${whole(sorted.length)} runs`);
  }
}
