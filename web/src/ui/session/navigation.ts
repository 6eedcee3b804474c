import type { Model } from "../../api/types";
import type { CameraRig, OwnCamera } from "../../render/rig";
import { arrowOf, isShortcut } from "./keys";

const KEY_PIXELS = 20;
const KEY_ZOOM = 1.25;
/** Browsers limit how often the address may change. */
const SETTLE_MS = 300;

/** Moves the camera by keys, and reports where it has come to rest. */
export class Navigation {
  private shortcuts = true;
  private timer = 0;

  constructor(
    private readonly rig: CameraRig,
    private readonly onRest: (camera: OwnCamera | null) => void,
    signal: AbortSignal,
  ) {
    rig.onMove = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => signal.aborted || this.report(), SETTLE_MS);
    };
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  setModel({ inputs }: Model): void {
    this.shortcuts = !inputs.includes("keys");
  }

  report(): void {
    this.onRest(this.rig.own());
  }

  private onKey(event: KeyboardEvent): void {
    if (!this.shortcuts || !isShortcut(event)) return;
    const arrow = arrowOf(event);
    if (arrow) this.rig.nudge(KEY_PIXELS * arrow[0], KEY_PIXELS * arrow[1], event.shiftKey);
    else if (["+", "="].includes(event.key)) this.rig.zoom(KEY_ZOOM);
    else if (["-", "_"].includes(event.key)) this.rig.zoom(1 / KEY_ZOOM);
    else return;
    event.preventDefault();
  }
}
