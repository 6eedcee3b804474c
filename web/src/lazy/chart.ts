import uPlot from "uplot";

export type Column = (number | null)[];

export interface ChartSpec {
  series: string[];
  /** Put a value of each axis into words. */
  x(value: number): string;
  y(value: number): string;
  /** Follows each number on the x axis. */
  xUnit: string;
  fromZero: boolean;
}

const COLOURS = ["#5fdcc8", "#f2c069", "#82b4ff", "#ff8a80", "#c9a2ff", "#a8d98a", "#f79ad3", "#c4cddf"];
const HEIGHT = 124;
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 5 });

function tick(value: number): string {
  const size = Math.abs(value);
  return size > 0 && (size < 1e-4 || size >= 1e15) ? value.toExponential(1) : COMPACT.format(value);
}

const axis = (more: uPlot.Axis): uPlot.Axis => ({
  stroke: "#909bb2",
  font: "11px system-ui, sans-serif",
  grid: { stroke: "rgb(150 175 230 / 9%)", width: 1 },
  ticks: { show: false },
  values: (_, values) => values.map(tick),
  ...more,
});

/** Lines over one x axis, as wide as their parent. The legend has the values under the pointer, or else the latest. */
export class Chart {
  private readonly plot: uPlot;
  private readonly resizes: ResizeObserver;

  constructor(parent: HTMLElement, { series, x, y, xUnit, fromZero }: ChartSpec) {
    const value =
      (words: (value: number) => string): uPlot.Series.Value =>
      (plot, pointed, column, index) => {
        const shown = index === null ? plot.data[column]?.[plot.data[0].length - 1] : pointed;
        return typeof shown === "number" ? words(shown) : "–";
      };
    const lines = series.map((label, i): uPlot.Series => {
      const stroke = COLOURS[i % COLOURS.length];
      const fill = fromZero && series.length === 1 ? `${stroke}1c` : undefined;
      const points = { show: (plot: uPlot) => plot.data[0].length === 1, size: 5, fill: stroke };
      return { label, stroke, fill, points, width: 1.5, value: value(y) };
    });
    const options: uPlot.Options = {
      width: parent.clientWidth,
      height: HEIGHT,
      padding: [8, 14, 0, 0],
      cursor: { y: false, drag: { x: false, y: false } },
      legend: { markers: { width: 0, fill: (_, i) => COLOURS[(i - 1) % COLOURS.length] as string } },
      scales: {
        x: { time: false },
        y: fromZero ? { range: (_plot, _min, max) => [0, 1.15 * max || 1] } : {},
      },
      axes: [
        axis({ size: 24, space: 60, values: (_, values) => values.map((value) => tick(value) + xUnit) }),
        axis({ size: 54, space: 24 }),
      ],
      series: [{ label: " ", value: value(x) }, ...lines],
    };
    this.plot = new uPlot(options, [[], ...series.map(() => [])], parent);
    this.resizes = new ResizeObserver(() => {
      if (parent.clientWidth > 0) this.plot.setSize({ width: parent.clientWidth, height: HEIGHT });
    });
    this.resizes.observe(parent);
  }

  show(xs: number[], columns: Column[]): void {
    this.plot.setData([xs, ...columns]);
  }

  dispose(): void {
    this.resizes.disconnect();
    this.plot.destroy();
  }
}
