import { type Link, type LiveListener, LiveSession } from "../../api/live";
import { hasCode, rest } from "../../api/rest";
import type { Delivery, StreamOptions } from "../../api/stream";
import { type Access, drawsParticles, type Model, type Session } from "../../api/types";
import { type Closing, UNDECODABLE } from "../../receiver/messages";
import { Coloring } from "../../render/coloring";
import { Needs } from "../../render/needs";
import { ParticleDrawing } from "../../render/particles";
import { ImageDrawing, RemoteDrawing } from "../../render/pictures";
import { Skin } from "../../render/skin";
import { type Drawings, Stage } from "../../render/stage";
import { type Choices, parseRoute, type Route, replaceRoute } from "../../route";
import { guessLink } from "../../tuning/meters";
import { Tuner } from "../../tuning/tuner";
import { Panel } from "../controls/panel";
import { Writer } from "../controls/writer";
import { button, el, setNote, setText } from "../dom";
import { bitsPerSecond, explain, whole } from "../format";
import { icon } from "../icons";
import { Toast } from "../toast";
import { Workbench } from "../workbench/workbench";
import { Handles } from "./handles";
import { Help } from "./help";
import { Input } from "./input";
import { Legend } from "./legend";
import { Measures } from "./measures";
import { Navigation } from "./navigation";
import { Notice } from "./notice";
import { Readout } from "./readout";
import { Share } from "./share";
import { Summary } from "./summary";
import { Transport } from "./transport";

const link = guessLink();

/** Wires one live session to the picture and to the parts laid over it. */
class SessionPage implements LiveListener {
  private readonly canvas = el("canvas");
  private readonly drawer = el("aside", { class: "drawer", "aria-label": "Controls" });
  private readonly notice = new Notice(() => this.command(rest.restart(this.live.name)));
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
    () => {
      this.panel?.refresh();
      this.handles?.refresh();
    },
  );
  private readonly legend = new Legend((coloring) => this.recolor(coloring));
  private readonly share = new Share(() => {
    this.navigation?.report();
    return location.href;
  });
  private readonly help: Help;
  private readonly summary: Summary;
  private readonly readout: Readout;
  private readonly measures: Measures;
  private readonly transport: Transport;
  private readonly workbench: Workbench;
  private readonly drawerToggle = button(
    { class: "icon", hidden: "" },
    () => this.openDrawer(Boolean(this.drawer.hidden)),
    icon("controls"),
  );
  private readonly live: LiveSession;
  private stage: Stage | null = null;
  private input: Input | null = null;
  private handles: Handles | null = null;
  private navigation: Navigation | null = null;
  private needs: Needs | null = null;
  private tuner: Tuner | null = null;
  private panel: Panel | null = null;
  private state: Link = "connecting";
  private mayChange: boolean | null = null;
  private known: Session | null = null;
  private readonly element: HTMLElement;
  readonly root: HTMLElement;

  constructor(
    private readonly name: string,
    private choices: Choices,
    signal: AbortSignal,
  ) {
    this.readout = new Readout(signal);
    this.help = new Help(signal);
    this.summary = new Summary(name, this.readout.element, [this.share.button, this.help.button]);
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
    this.workbench = new Workbench(
      {
        name,
        accept: (session) => this.live.accept(session),
        screenshot: async () => (await this.stage?.screenshot()) ?? null,
        traffic: () => this.readout.traffic(),
        foldControls: () => this.openDrawer(false),
        report: this.toast.report,
      },
      signal,
    );
    this.transport.element.append(this.workbench.buttons, this.drawerToggle);
    this.openDrawer(false);
    const readings = el("div", { class: "readings" }, this.legend.element, this.measures.element);
    const parts = [this.summary.element, this.messages, this.help.hint, readings, this.drawer, this.transport.element];
    const overlay = el("div", { class: "overlay" }, ...parts);
    this.element = el("main", { class: "session" }, this.canvas, overlay, this.help.dialog, this.share.dialog);
    this.root = this.workbench.around(this.element);

    try {
      this.stage = new Stage(this.canvas, this.drawer, {
        sightChanged: () => this.tuner?.stir(),
        taken: (delivery) => this.taken(delivery),
        drawn: () => this.handles?.refresh(),
        pointsDrawn: (count, ms) => this.tuner?.drawn(count, ms),
      });
      this.input = new Input(this.canvas, this.stage, this.writer, choices.camera, signal);
      this.navigation = new Navigation(this.stage.rig, (camera) => this.choose({ camera }), signal);
      this.handles = new Handles(this.canvas, this.stage, this.writer);
      overlay.append(this.handles.element);
    } catch (error) {
      this.messages.prepend(el("p", { class: "notice" }, explain(error)));
    }
    this.live = new LiveSession(name, this, signal);
    signal.addEventListener("abort", () => {
      this.stage?.dispose();
      this.tuner?.dispose();
      this.panel?.dispose();
    });
  }

  link(link: Link): void {
    this.state = link;
    this.element.dataset.link = link;
    this.transport.setState(link === "live", Boolean(this.mayChange));
    this.handles?.setEnabled(link === "live" && Boolean(this.mayChange));
    this.drawer.inert = link !== "live";
    this.summary.setCurrent(link === "live" || link === "ended");
    this.notice.update(link, this.known);
    this.input?.setLink(link);
    this.workbench.setLink(link);
  }

  access({ access, view_token }: Access): void {
    const mayChange = access === "full";
    this.share.viewToken = view_token ?? null;
    if (mayChange === this.mayChange) return;
    this.mayChange = mayChange;
    this.element.dataset.access = access;
    this.drawerToggle.hidden = false;
    for (const name of ["title", "aria-label"])
      this.drawerToggle.setAttribute(name, mayChange ? "Controls" : "Display controls");
    this.openDrawer(mayChange && matchMedia("(min-width: 900px)").matches);
    for (const part of [this.summary, this.help, this.input, this.workbench]) part?.setAccess(mayChange);
  }

  model(model: Model): void {
    this.known = null;
    this.hookNotice.hidden = true;
    this.element.dataset.draw = model.header.view.draw;
    this.summary.showFrame(null);
    this.readout.clear();
    const drawings = this.drawingsFor(model);
    this.stage?.setDrawings(drawings);
    this.tuner?.dispose();
    const coloring = new Coloring(model.header, this.choices.paint);
    const reconsider = () => this.live.reconsider();
    this.needs = new Needs(model, coloring);
    this.tuner =
      drawings && this.stage && new Tuner(model.header, this.needs, this.stage, link, this.choices, reconsider);
    this.stage?.setColoring(coloring);
    this.legend.setModel(model.header, drawings?.particles ? coloring : null);
    setNote(this.blank, drawings ? "" : "There is nothing to draw: this model has no particles and no 2D image.");
    for (const part of [this.input, this.navigation, this.help, this.transport, this.workbench]) part?.setModel(model);
    this.handles?.setModel(model.header);
    this.measures.setModel(model.header);
    this.panel?.dispose();
    this.panel = new Panel(this.drawer, model.header, this.choices, Boolean(this.mayChange), this.writer, {
      refuse: this.toast.report,
      look: (change) => this.stage?.setLook(change),
      wish: (wish) => {
        this.choose(wish);
        this.tuner?.setWish(wish);
      },
    });
  }

  options(): StreamOptions | null {
    return this.tuner?.options() ?? null;
  }

  session(session: Session): void {
    const changed = (key: keyof Session) => JSON.stringify(session[key]) !== JSON.stringify(this.known?.[key]);
    this.stage?.follow(session);
    this.input?.follow(session);
    this.tuner?.follow(session);
    if (changed("params") || changed("error")) this.measures.invalidate();
    if (!this.tuner && changed("step")) this.showStep(session.step);
    this.known = session;
    this.summary.showSession(session);
    this.transport.showSession(session);
    this.workbench.follow(session);
    this.panel?.update(session);
    this.handles?.follow(session);
    this.notice.update(this.state, session);
  }

  frame(delivery: Delivery): void {
    this.readout.received(delivery.frame);
    this.tuner?.received(delivery.frame);
    this.stage?.show(delivery);
    this.panel?.showLink(`${bitsPerSecond(1000 * link.rate)}, ${whole(link.roundTrip)} ms`);
  }

  refused({ code, reason }: Closing): void {
    if (reason) this.toast.report(reason);
    this.tuner?.refused(code === UNDECODABLE);
  }

  private taken({ frame, acknowledge }: Delivery): void {
    acknowledge();
    this.summary.showFrame(frame);
    this.readout.showFrame(frame);
    this.legend.showFrame(frame);
    this.showStep(frame.step);
  }

  private choose(change: Partial<Choices>): void {
    this.choices = { ...this.choices, ...change };
    // The address changes a moment before this page is ended.
    if (parseRoute(location.hash).session === this.name) replaceRoute(this.name, this.choices);
  }

  private recolor(coloring: Coloring): void {
    this.choose({ paint: coloring.paint });
    this.needs?.setColoring(coloring);
    this.stage?.setColoring(coloring);
    this.legend.showFrame(this.stage?.frame ?? null);
  }

  private showStep(step: number): void {
    this.transport.showStep(step);
    this.measures.invalidate();
  }

  private drawingsFor(model: Model): Drawings | null {
    const { view } = model.header;
    if (view.draw === "none") return null;
    if (!drawsParticles(view)) return { particles: null, pictures: new ImageDrawing(model.header) };
    const skin = new Skin(this.name, () => this.stage?.invalidate());
    const particles = new ParticleDrawing(model, skin, (message) => {
      setText(this.hookError, message);
      this.hookNotice.hidden = false;
    });
    return { particles, pictures: new RemoteDrawing() };
  }

  private async command(answer: Promise<Session>): Promise<void> {
    try {
      this.live.accept(await answer);
    } catch (error) {
      // Pausing in the middle of a long step is no fault, and the notice already gives a session's own error.
      if (!hasCode(error, "interrupted") && !hasCode(error, this.known?.error?.code ?? "")) this.toast.report(error);
    }
  }

  private openDrawer(wanted: boolean): void {
    this.drawer.hidden = !wanted;
    this.drawerToggle.setAttribute("aria-expanded", String(wanted));
    this.legend.setEditable(wanted || Boolean(this.mayChange));
  }
}

export function sessionPage(name: string, route: Route, signal: AbortSignal): HTMLElement {
  return new SessionPage(name, route.wish, signal).root;
}
