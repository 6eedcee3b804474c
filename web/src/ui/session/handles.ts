import { MathUtils, type PerspectiveCamera, Vector2, Vector3 } from "three";
import type { HandleSpec, Header, ParamValue, Settings } from "../../api/types";
import type { Stage } from "../../render/stage";
import type { Writer } from "../controls/writer";
import { el } from "../dom";
import { arrowOf } from "./keys";

type Params = Settings["params"];

/** One thing to drag: a parameter, or the element of a list. A list's `new` element is a ghost just past its end. */
interface Handle {
  param: string;
  spec: HandleSpec;
  index: number | null;
  ghost: boolean;
  value: number[];
}

/** A ball that fills more of the window than this is taken by its centre alone, or nothing would be left to orbit by. */
const WIDEST_BALL = 0.4;
const KEY_PIXELS = 8;
/** A handle that is out of sight waits this far from the edges, and above the bar at the bottom. */
const MARGIN = { side: 14, bottom: 90 };

const centreOf = ({ value }: Handle) => new Vector3().fromArray(value);
const depthOf = (point: Vector3, camera: PerspectiveCamera) => -point.clone().applyMatrix4(camera.matrixWorldInverse).z;

function onScreen(handle: Handle, camera: PerspectiveCamera, size: Vector2): Vector2 {
  const { x, y } = centreOf(handle).project(camera);
  return new Vector2((1 + x) / 2, (1 - y) / 2).multiply(size);
}

function labelOf({ param, index, ghost }: Handle): string {
  return ghost ? `add to ${param}` : index === null ? param : `${param} ${index}`;
}

function radiusOf({ spec: { radius = 0 }, value }: Handle, params: Params): number {
  if (typeof radius === "number") return radius;
  return Number(radius === "w" && value.length === 4 ? value[3] : params[radius]);
}

function listHandles({ view, params: specs = {} }: Header, params: Params): Handle[] {
  return Object.entries(view.handles ?? {}).flatMap(([param, spec]): Handle[] => {
    const most = /\[(\d+)\]/.exec(specs[param]?.type ?? "")?.[1];
    if (!params[param]) return [];
    if (!most) return [{ param, spec, index: null, ghost: false, value: params[param] as number[] }];
    const list = params[param] as number[][];
    const ghosts = spec.new && list.length < Number(most) ? [spec.new] : [];
    return [...list, ...ghosts].map((value, index) => ({ param, spec, index, ghost: index === list.length, value }));
  });
}

/** The parameters that the header lets the user drag, as marks over the picture. */
export class Handles {
  readonly element = el("div", { class: "handles" });
  private readonly marks: HTMLElement[] = [];
  private handles: Handle[] = [];
  private header: Header | null = null;
  private known: Settings | null = null;
  private enabled = false;
  /** `handle` is as it was when it was taken, which it still is with the pointer at `from`. */
  private drag: { handle: Handle; pointer: number; from: Vector2 } | null = null;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly stage: Stage,
    private readonly writer: Writer,
  ) {
    const { element } = this;
    element.addEventListener("pointermove", (event) => this.onMove(event));
    element.addEventListener("lostpointercapture", (event) => event.pointerId === this.drag?.pointer && this.endDrag());
    // The camera is still steered from over a handle.
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      canvas.dispatchEvent(new WheelEvent(event.type, event));
    });
  }

  setModel(header: Header): void {
    this.header = header;
    this.known = null;
    this.endDrag();
  }

  setEnabled(enabled: boolean): void {
    this.enabled = enabled;
    if (!enabled) this.endDrag();
    this.refresh();
  }

  follow(settings: Settings): void {
    this.known = settings;
    this.refresh();
  }

  /** Puts each mark where its parameter is, or is about to be. */
  refresh(): void {
    const { header, marks, params } = this;
    const camera = this.enabled && header?.view.handles && this.stage.viewpoint();
    this.handles = camera ? listHandles(header, params) : [];
    while (marks.length > this.handles.length) marks.pop()?.remove();
    while (marks.length < this.handles.length) marks.push(this.element.appendChild(this.createMark(marks.length)));
    if (!camera) return;
    const size = this.size();
    for (const [i, handle] of this.handles.entries()) this.place(marks[i] as HTMLElement, handle, camera, size);
  }

  private get params(): Params {
    return this.known ? this.writer.expected(this.known).params : {};
  }

  private size(): Vector2 {
    return new Vector2(this.canvas.clientWidth, this.canvas.clientHeight);
  }

  private inSight(at: Vector2): Vector2 {
    const { width, height } = this.stage.pictureArea();
    if (at.x >= 0 && at.x <= width && at.y >= 0 && at.y <= height) return at;
    return at
      .clone()
      .clamp(new Vector2().setScalar(MARGIN.side), new Vector2(width - MARGIN.side, height - MARGIN.bottom));
  }

  private createMark(place: number): HTMLElement {
    const mark = el("button", { type: "button", class: "handle" }, el("i"));
    const on = <Type extends keyof HTMLElementEventMap>(
      type: Type,
      act: (handle: Handle, event: HTMLElementEventMap[Type]) => void,
    ) => mark.addEventListener(type, (event) => this.handles[place] && act(this.handles[place], event));
    on("pointerdown", (handle, event) => this.onDown(handle, event, mark));
    on("dblclick", (handle) => this.remove(handle));
    on("keydown", (handle, event) => this.onKey(handle, event));
    return mark;
  }

  private place(mark: HTMLElement, handle: Handle, camera: PerspectiveCamera, size: Vector2): void {
    const depth = depthOf(centreOf(handle), camera);
    mark.hidden = !(depth > 0);
    const at = onScreen(handle, camera, size);
    const inside = this.inSight(at);
    const radius = handle.ghost ? 0 : Math.max(radiusOf(handle, this.params), 0);
    const pixels = (radius * camera.projectionMatrix.elements[5] * size.y) / (2 * Math.sqrt(depth ** 2 - radius ** 2));
    const ball = inside.equals(at) && pixels < WIDEST_BALL * Math.min(size.x, size.y) ? pixels : 0;
    mark.style.translate = `${inside.x}px ${inside.y}px`;
    mark.style.setProperty("--ball", `${2 * ball}px`);
    // A small one must be within reach in front of a large one.
    mark.style.zIndex = String(handle.ghost ? 9999 : 10000 - Math.round(ball));
    mark.setAttribute("aria-label", labelOf(handle));
    mark.classList.toggle("ghost", handle.ghost);
    mark.classList.toggle("away", !inside.equals(at));
    mark.classList.toggle("held", handle.param === this.drag?.handle.param && handle.index === this.drag.handle.index);
  }

  private onDown(handle: Handle, event: PointerEvent, mark: HTMLElement): void {
    const camera = this.stage.viewpoint();
    if (this.drag || !camera) return;
    if (event.button !== 0 || !event.isPrimary) {
      this.canvas.dispatchEvent(new PointerEvent(event.type, event));
      return;
    }
    mark.setPointerCapture(event.pointerId);
    // One that waits at the edge comes to the pointer.
    const at = onScreen(handle, camera, this.size());
    const from = new Vector2(event.clientX, event.clientY).add(at).sub(this.inSight(at));
    this.drag = { handle, pointer: event.pointerId, from };
    this.stage.rig.pinned = true;
    if (handle.ghost) this.put(handle, handle.value);
    this.refresh();
  }

  private onMove({ pointerId, clientX, clientY }: PointerEvent): void {
    const { drag } = this;
    if (pointerId === drag?.pointer) this.shift(drag.handle, clientX - drag.from.x, clientY - drag.from.y);
  }

  private endDrag(): void {
    this.drag = null;
    this.stage.rig.pinned = false;
    this.refresh();
  }

  private onKey(handle: Handle, event: KeyboardEvent): void {
    const arrow = arrowOf(event);
    if (handle.ghost && ["Enter", " "].includes(event.key)) this.put(handle, handle.value);
    else if (["Delete", "Backspace"].includes(event.key)) this.remove(handle);
    else if (arrow && this.drag === null && (event.target as Element).matches(":focus-visible"))
      this.shift(handle, KEY_PIXELS * arrow[0], KEY_PIXELS * arrow[1]);
    else return;
    event.preventDefault();
  }

  /** Moves it by so many pixels to the right and down, in the plane that faces the camera. */
  private shift(handle: Handle, right: number, down: number): void {
    const camera = this.stage.viewpoint();
    const { min, max } = this.header?.params?.[handle.param] ?? {};
    if (!camera) return;
    const centre = centreOf(handle);
    const pixel = (2 * depthOf(centre, camera)) / (camera.projectionMatrix.elements[5] * this.size().y);
    if (!(pixel > 0)) return;
    centre.add(new Vector3(right * pixel, -down * pixel, 0).applyQuaternion(camera.quaternion));
    const decimals = MathUtils.clamp(Math.ceil(-Math.log10(pixel / 2)), 0, 100);
    const tidy = (value: number) => MathUtils.clamp(Number(value.toFixed(decimals)), min ?? -Infinity, max ?? Infinity);
    this.put(handle, [...centre.toArray().map(tidy), ...handle.value.slice(3)]);
  }

  private remove(handle: Handle): void {
    if (handle.spec.new && !handle.ghost) this.put(handle);
  }

  /** Without a value, it leaves its list. */
  private put({ param, index }: Handle, ...value: number[][]): void {
    const list = [...(this.params[param] as ParamValue[])];
    if (index !== null) list.splice(index, 1, ...value);
    this.writer.write({ params: { [param]: index === null ? value.flat() : list } });
    this.refresh();
  }
}
