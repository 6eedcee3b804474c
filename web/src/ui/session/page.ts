import type { Frame } from "../../api/frame";
import { type Link, type LiveListener, LiveSession } from "../../api/live";
import { hasCode, rest } from "../../api/rest";
import type { Model, Session } from "../../api/types";
import { PointsDrawing } from "../../render/points";
import { Stage } from "../../render/stage";
import { Panel } from "../controls/panel";
import { button, el } from "../dom";
import { explain } from "../format";
import { icon } from "../icons";
import { Toast } from "../toast";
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
  private readonly messages = el("div", { class: "messages" }, this.notice.element, this.toast.element);
  private readonly summary: Summary;
  private readonly measures: Measures;
  private readonly transport: Transport;
  private readonly live: LiveSession;
  private stage: Stage | null = null;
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
        pause: (paused) => this.command(rest.change(name, { paused })),
        step: (steps) => this.command(rest.step(name, steps)),
        reset: () => this.command(rest.reset(name)),
        fit: () => this.stage?.fit(),
      },
      signal,
    );
    this.transport.element.append(this.drawerButton());
    const overlay = [this.summary.element, this.messages, this.measures.element, this.drawer, this.transport.element];
    this.element = el("main", { class: "session" }, this.canvas, el("div", { class: "overlay" }, ...overlay));

    try {
      this.stage = new Stage(this.canvas, this.drawer);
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
  }

  model({ header }: Model): void {
    this.known = null;
    this.stage?.setDrawing(new PointsDrawing(header.view ?? {}, () => this.live.fetchExactFields()));
    this.measures.setModel(header);
    this.panel?.dispose();
    this.panel = new Panel(this.drawer, header, {
      change: (change) => this.command(rest.change(this.name, change)),
      refuse: this.toast.report,
      look: (change) => this.stage?.setLook(change),
      limitPoints: (maxPoints) => this.live.limitPoints(maxPoints),
    });
  }

  session(session: Session): void {
    const changed = (key: keyof Session) => JSON.stringify(session[key]) !== JSON.stringify(this.known?.[key]);
    if (changed("camera")) this.stage?.setCamera(session.camera);
    if (changed("params") || changed("error")) this.measures.invalidate();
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
      this.transport.showFrame(frame);
      this.measures.invalidate();
    };
    if (this.stage) this.stage.show(frame, onTaken);
    else requestAnimationFrame(onTaken);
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
