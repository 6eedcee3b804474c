import type { Frame } from "../../api/frame";
import { type Link, type LiveListener, LiveSession } from "../../api/live";
import { hasCode, rest } from "../../api/rest";
import type { StreamOptions } from "../../api/stream";
import type { Model, Session } from "../../api/types";
import { ImageDrawing } from "../../render/image";
import { ParticleDrawing } from "../../render/particles";
import { type Drawing, Stage } from "../../render/stage";
import { DEFAULT_MAX_POINTS, Panel } from "../controls/panel";
import { Writer } from "../controls/writer";
import { button, el, setNote, setText } from "../dom";
import { explain } from "../format";
import { icon } from "../icons";
import { Toast } from "../toast";
import { Input } from "./input";
import { Measures } from "./measures";
import { Notice } from "./notice";
import { Summary } from "./summary";
import { Transport } from "./transport";

/** Wires one live session to the picture and to the parts laid over it. */
class SessionPage implements LiveListener {
  private readonly canvas = el("canvas");
  private readonly drawer = el("aside", { class: "drawer", "aria-label": "Controls" });
  private readonly notice = new Notice();
  private readonly toast = new Toast();
  private readonly blank = el("p", { class: "notice", hidden: "" });
  private readonly hookError = el("code");
  private readonly hookNotice = el(
    "div",
    { class: "notice", role: "status", hidden: "" },
    el("strong", {}, "This browser can't compile the draw hooks"),
    this.hookError,
    el("span", { class: "advice" }, "They must be GLSL ES 3.00. The particles are drawn without them."),
  );
  private readonly messages = el(
    "div",
    { class: "messages" },
    this.notice.element,
    this.blank,
    this.hookNotice,
    this.toast.element,
  );
  private readonly writer = new Writer(
    (change) => this.command(rest.change(this.name, change)),
    () => this.panel?.refresh(),
  );
  private readonly summary: Summary;
  private readonly measures: Measures;
  private readonly transport: Transport;
  private readonly live: LiveSession;
  private stage: Stage | null = null;
  private input: Input | null = null;
  private drawing: Drawing | null = null;
  private maxPoints = DEFAULT_MAX_POINTS;
  private panel: Panel | null = null;
  private state: Link = "connecting";
  private known: Session | null = null;
  readonly element: HTMLElement;

  constructor(
    private readonly name: string,
    signal: AbortSignal,
  ) {
    this.summary = new Summary(name);
    this.measures = new Measures(name, signal);
    this.transport = new Transport(
      {
        pause: (paused) => this.writer.write({ paused }),
        step: (steps) => this.command(rest.step(name, steps)),
        reset: () => this.command(rest.reset(name)),
        fit: () => this.stage?.rig.fit(),
      },
      signal,
    );
    this.transport.element.append(this.drawerButton());
    const overlay = [this.summary.element, this.messages, this.measures.element, this.drawer, this.transport.element];
    this.element = el("main", { class: "session" }, this.canvas, el("div", { class: "overlay" }, ...overlay));

    try {
      this.stage = new Stage(this.canvas, this.drawer);
      this.input = new Input(this.canvas, this.stage, this.writer, signal);
    } catch (error) {
      this.messages.prepend(el("p", { class: "notice" }, explain(error)));
    }
    this.live = new LiveSession(name, this, signal);
    signal.addEventListener("abort", () => {
      this.stage?.dispose();
      this.panel?.dispose();
    });
  }

  link(link: Link): void {
    this.state = link;
    this.element.dataset.link = link;
    this.transport.setEnabled(link === "live");
    this.drawer.inert = link !== "live";
    this.summary.setCurrent(link === "live" || link === "ended");
    this.notice.update(link, this.known);
    this.input?.setLink(link);
  }

  model(model: Model): void {
    this.known = null;
    this.hookNotice.hidden = true;
    this.summary.showPointsForMeshes(null);
    this.drawing = this.drawingFor(model);
    this.stage?.setDrawing(this.drawing);
    this.element.dataset.draw = model.header.view.draw;
    this.canvas.hidden = !this.drawing;
    setNote(this.blank, this.drawing ? "" : "There is nothing to draw: this model has no particles and no 2D image.");
    this.input?.setModel(model);
    this.transport.setModel(model);
    this.measures.setModel(model.header);
    this.panel?.dispose();
    this.panel = new Panel(this.drawer, model.header, this.writer, {
      refuse: this.toast.report,
      look: (change) => this.stage?.setLook(change),
      limitPoints: (maxPoints) => {
        this.maxPoints = maxPoints;
        this.live.reconsider();
      },
    });
  }

  options(): StreamOptions | null {
    return this.drawing?.options(this.maxPoints) ?? null;
  }

  session(session: Session): void {
    const changed = (key: keyof Session) => JSON.stringify(session[key]) !== JSON.stringify(this.known?.[key]);
    if (this.drawing?.follow(session)) this.stage?.invalidate();
    this.input?.follow(session);
    if (changed("params") || changed("error")) this.measures.invalidate();
    if (!this.drawing && changed("step")) this.showStep(session.step);
    this.known = session;
    this.summary.showSession(session);
    this.transport.showSession(session);
    this.panel?.update(session);
    this.notice.update(this.state, session);
  }

  frame(frame: Frame, acknowledge: () => void): void {
    const onTaken = () => {
      acknowledge();
      this.summary.showFrame(frame);
      this.showStep(frame.step);
    };
    if (this.stage) this.stage.show(frame, onTaken);
    else requestAnimationFrame(onTaken);
  }

  private showStep(step: number): void {
    this.transport.showStep(step);
    this.measures.invalidate();
  }

  private drawingFor(model: Model): Drawing | null {
    if (model.header.view.draw === "none") return null;
    if (model.header.view.draw === "image") return new ImageDrawing(model.header);
    return new ParticleDrawing(model, {
      optionsChanged: () => this.live.reconsider(),
      pointsForMeshes: (limit) => this.summary.showPointsForMeshes(limit),
      hooksRefused: (message) => {
        setText(this.hookError, message);
        this.hookNotice.hidden = false;
      },
    });
  }

  private async command(answer: Promise<Session>): Promise<void> {
    try {
      this.live.accept(await answer);
    } catch (error) {
      // Pausing in the middle of a long step is no fault, and the notice already gives a session's own error.
      if (!hasCode(error, "interrupted") && !hasCode(error, this.known?.error?.code ?? "")) this.toast.report(error);
    }
  }

  private drawerButton(): HTMLElement {
    const open = (wanted: boolean) => {
      this.drawer.hidden = !wanted;
      toggle.setAttribute("aria-expanded", String(wanted));
    };
    const attributes = { class: "icon", title: "Controls", "aria-label": "Controls" };
    const toggle = button(attributes, () => open(Boolean(this.drawer.hidden)), icon("controls"));
    open(matchMedia("(min-width: 900px)").matches);
    return toggle;
  }
}

export function sessionPage(name: string, signal: AbortSignal): HTMLElement {
  return new SessionPage(name, signal).element;
}
