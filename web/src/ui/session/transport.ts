import { drawsParticles, type Model, type Session } from "../../api/types";
import { button, el, isWithin, setText } from "../dom";
import { reading, whole } from "../format";
import { type IconName, icon } from "../icons";
import { isShortcut } from "./keys";

export interface TransportActions {
  pause(paused: boolean): void;
  step(steps: number): Promise<void>;
  reset(): void;
  fit(): void;
}

const LONG_STEP = 100;

function iconButton(name: IconName, label: string, onClick: (event: MouseEvent) => void): HTMLButtonElement {
  return button({ class: "icon", "aria-label": label, title: label }, onClick, icon(name));
}

/** The bar with pause, step, reset and fit, their keys, and the step that is on the screen. */
export class Transport {
  private readonly toggle = button({ class: "icon primary" }, () => this.actions.pause(this.running));
  private readonly stepButton = iconButton("step", "Step", (event) => this.queueStep(event.shiftKey));
  private readonly resetButton = iconButton("reset", "Reset", () => this.actions.reset());
  private readonly fitButton = iconButton("fit", "Fit", () => this.actions.fit());
  private readonly step = el("strong", {}, "step –");
  private readonly pace = el("small");
  private running = false;
  private shortcuts = true;
  private stepping = Promise.resolve();
  readonly element = el(
    "div",
    { class: "transport" },
    this.toggle,
    this.stepButton,
    this.resetButton,
    el("div", { class: "clock" }, this.step, this.pace),
    this.fitButton,
  );

  constructor(
    private readonly actions: TransportActions,
    signal: AbortSignal,
  ) {
    this.showRunning(false);
    this.setState(false, false);
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  /** A model that reads the keyboard gets every key. */
  setModel({ header, inputs }: Model): void {
    this.shortcuts = !inputs.includes("keys");
    this.stepButton.title = `Step${this.hint("period")}; with Shift, ${LONG_STEP}`;
    this.fitButton.title = `Fit${this.hint("F")}`;
    this.fitButton.hidden = header.view.draw === "none" || (!drawsParticles(header.view) && inputs.includes("camera"));
    this.showRunning(this.running);
  }

  /** Without access, the buttons that change the session are gone. */
  setState(live: boolean, mayChange: boolean): void {
    for (const control of [this.toggle, this.stepButton, this.resetButton]) {
      control.disabled = !live || !mayChange;
      control.hidden = !mayChange;
    }
  }

  showSession({ status, steps_per_second }: Session): void {
    if (this.running !== (status === "running")) this.showRunning(status === "running");
    setText(this.pace, this.running && steps_per_second > 0 ? `${reading(steps_per_second)} steps/s` : "");
  }

  showStep(step: number): void {
    setText(this.step, `step ${whole(step)}`);
  }

  private hint(key: string): string {
    return this.shortcuts ? ` (${key})` : "";
  }

  private showRunning(running: boolean): void {
    this.running = running;
    const label = running ? "Pause" : "Resume";
    this.toggle.setAttribute("aria-label", label);
    this.toggle.title = label + this.hint("Space");
    this.toggle.replaceChildren(icon(running ? "pause" : "play"));
  }

  // The daemon refuses a second step call while one runs, so quick clicks take turns.
  private queueStep(long: boolean): void {
    if (!this.stepButton.disabled) this.stepping = this.stepping.then(() => this.actions.step(long ? LONG_STEP : 1));
  }

  private onKey(event: KeyboardEvent): void {
    if (!this.shortcuts || event.repeat || !isShortcut(event)) return;
    if (event.key === " " && !isWithin(event, "button:not(.handle)")) this.toggle.click();
    else if (event.code === "Period") this.queueStep(event.shiftKey);
    else if (event.key.toLowerCase() === "f" && !this.fitButton.hidden) this.actions.fit();
    else return;
    event.preventDefault();
  }
}
