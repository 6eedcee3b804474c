import { type FullStats, rest } from "../../api/rest";
import type { Session } from "../../api/types";
import type { Chart, ChartSpec, Column } from "../../lazy/chart";
import { load } from "../../lazy/load";
import { repeat } from "../../timing";
import { el, setNote } from "../dom";
import { explain, reading, whole } from "../format";
import { KeyedList } from "../keyed";
import type { Panel } from "./dock";
import type { Host } from "./host";

interface Plot extends ChartSpec {
  title: string;
  xs: number[];
  columns: Column[];
}

interface Sample {
  /** In seconds. */
  at: number;
  rate: number | null;
  megabits: number;
  delayMs: number | null;
  passMs: Record<string, number>;
}

const KEPT_SECONDS = 120;

/** Each measure has a plot of its own, as their scales differ. The current state ends the line. */
function measurePlots({ step, measures, history }: FullStats): Plot[] {
  const newer = history.step.at(-1) !== step;
  return Object.entries(measures).map(([name, value]) => ({
    title: name,
    series: [name],
    xs: newer ? [...history.step, step] : history.step,
    columns: [[...(history.measures[name] ?? []), ...(newer ? [value] : [])]],
    x: (value) => `step ${whole(value)}`,
    y: reading,
    xUnit: "",
    fromZero: false,
  }));
}

function speedPlots(samples: Sample[], passes: string[]): Plot[] {
  const now = samples.at(-1)?.at ?? 0;
  const plot = (title: string, unit: string, lines: [string, (sample: Sample) => number | null][]): Plot => ({
    title,
    series: lines.map(([name]) => name),
    xs: samples.map(({ at }) => at - now),
    columns: lines.map(([, value]) => samples.map(value)),
    x: (value) => (value < 0 ? `${whole(-value)} s ago` : "now"),
    y: (value) => `${reading(value)} ${unit}`,
    xUnit: " s",
    fromZero: true,
  });
  const single = (title: string, unit: string, value: (sample: Sample) => number | null) =>
    plot(title, unit, [[title, value]]);
  return [
    single("Step rate", "steps/s", ({ rate }) => rate),
    plot(
      "Device time a step, by pass",
      "ms",
      passes.map((pass) => [pass, ({ passMs }) => passMs[pass] ?? null]),
    ),
    single("Bandwidth", "Mbit/s", ({ megabits }) => megabits),
    single("Delay", "ms", ({ delayMs }) => delayMs),
  ].filter(({ series }) => series.length > 0);
}

function plotList(Kind: typeof Chart): KeyedList<Plot> {
  return new KeyedList<Plot>(
    el("div", { class: "figures" }),
    ({ title, series }) => JSON.stringify([title, series]),
    (first) => {
      const named = first.series[0] === first.title;
      const element = el("figure", { "aria-label": first.title }, named ? "" : el("figcaption", {}, first.title));
      let chart: Chart | undefined;
      return {
        element,
        update: ({ xs, columns }) => {
          chart ??= new Kind(element, first);
          chart.show(xs, columns);
        },
        dispose: () => chart?.dispose(),
      };
    },
  );
}

/** The model's measures over the run, and the speed of the last two minutes. The daemon is asked only while it is open. */
export class PlotsPanel implements Panel {
  readonly title = "Plots";
  readonly icon = "plots";
  private lists: { measures: KeyedList<Plot>; speed: KeyedList<Plot> } | null = null;
  private readonly note = el("p", { class: "advice" }, "Loading…");
  private readonly measures = el("div", { class: "group" }, el("h2", {}, "Measures"), this.note);
  private readonly speed = el("div", { class: "group" }, el("h2", {}, "Speed"));
  readonly element = el("section", { class: "plots" }, this.measures, this.speed);
  private samples: Sample[] = [];
  private session: Session | null = null;
  private stats: FullStats | null = null;
  private statsKey = "";

  constructor(
    private readonly host: Host,
    private readonly signal: AbortSignal,
  ) {
    void repeat(1000, signal, () => this.sample());
    signal.addEventListener("abort", () => {
      for (const list of Object.values(this.lists ?? {})) list.update([]);
    });
  }

  shown(): void {
    this.statsKey = "";
    void this.sample();
  }

  /** Null while the session is out of reach. */
  follow(session: Session | null): void {
    this.session = session;
  }

  private async sample(): Promise<void> {
    const { session } = this;
    const { bytesPerSecond, delayMs } = this.host.traffic();
    const at = performance.now() / 1000;
    const rate = session?.steps_per_second ?? null;
    const sample: Sample = { at, rate, megabits: bytesPerSecond / 125_000, delayMs, passMs: {} };
    this.samples = [...this.samples.filter((old) => at - old.at < KEPT_SECONDS), sample];
    if (this.element.hidden) return;
    try {
      const [{ Chart }] = await Promise.all([load("chart"), session && this.fetchStats(session)]);
      sample.passMs = this.stats?.pass_ms ?? {};
      if (!this.signal.aborted) this.draw(Chart);
    } catch (error) {
      setNote(this.note, explain(error));
    }
  }

  // Measuring costs the device a pass, so a session that stands still isn't asked again.
  private async fetchStats({ name, step, source_hash, params, alive }: Session): Promise<void> {
    const key = JSON.stringify([step, source_hash, params, alive]);
    if (key !== this.statsKey) this.stats = await rest.stats(name);
    this.statsKey = key;
  }

  private draw(Kind: typeof Chart): void {
    if (!this.lists) {
      this.lists = { measures: plotList(Kind), speed: plotList(Kind) };
      this.measures.append(this.lists.measures.element);
      this.speed.append(this.lists.speed.element);
    }
    const measures = this.stats ? measurePlots(this.stats) : [];
    this.lists.measures.update(measures);
    this.lists.speed.update(speedPlots(this.samples, Object.keys(this.stats?.pass_ms ?? {})));
    setNote(this.note, measures.length > 0 || !this.stats ? "" : 'This model has no "measures" in its header.');
  }
}
