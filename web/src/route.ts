// The URL's hash is `#session=NAME` for a session and empty for the list. A login link adds `token=TOKEN`.
// `#jobs` lists the jobs, and `#job=ID` shows one.
// `format=` and `points=` hold what the user has chosen to stream; `color=`, `colormap=` and `range=` the colours.
// `camera=` is `fit`, or the eye, the target and the angle of view.
import { FORMATS } from "./api/frame";
import { isRange, type Paint, type Vec3 } from "./api/types";
import type { OwnCamera } from "./render/rig";
import type { Wish } from "./tuning/tuner";

/** What the user has chosen in a session's page, and a reload keeps. */
export interface Choices extends Wish {
  camera: OwnCamera | null;
  paint: Paint | null;
}

export interface Route {
  session: string | null;
  token: string | null;
  jobs: boolean;
  job: string | null;
  wish: Choices;
}

// A plus in a token is a plus, not a form's space.
const keysOf = (hash: string) => new URLSearchParams(hash.replace(/^#/, "").replaceAll("+", "%2B"));

const numbers = (text: string | null) => text?.split(",").map(Number) ?? [];

function parseCamera(text: string | null): OwnCamera | null {
  if (text === "fit") return text;
  const values = numbers(text);
  const [eye, target, fov = 0] = [values.slice(0, 3) as Vec3, values.slice(3, 6) as Vec3, values[6]];
  const sound = values.every((value) => Math.abs(value) < 1e30) && `${eye}` !== `${target}` && fov > 0 && fov < 180;
  return sound ? { eye, target, fov } : null;
}

/** To about a tenth of a pixel. */
function cameraText(camera: OwnCamera): string {
  if (camera === "fit") return camera;
  const { eye, target, fov } = camera;
  const distance = Math.hypot(...eye.map((value, axis) => value - (target[axis] ?? 0)));
  const decimals = Math.min(Math.max(4 - Math.floor(Math.log10(distance)), 0), 100);
  return `${[...eye, ...target].map((value) => Number(value.toFixed(decimals)))},${fov}`;
}

function parsePaint(keys: URLSearchParams): Paint | null {
  const [color, range] = [keys.get("color"), numbers(keys.get("range"))];
  return color ? { color, colormap: keys.get("colormap") ?? "viridis", range: isRange(range) ? range : null } : null;
}

export function parseRoute(hash: string): Route {
  const keys = keysOf(hash);
  const points = Number(keys.get("points"));
  const wish = {
    format: FORMATS.find((format) => format === keys.get("format")) ?? null,
    maxPoints: Number.isInteger(points) && points > 0 && points <= 2 ** 24 ? points : null,
    camera: parseCamera(keys.get("camera")),
    paint: parsePaint(keys),
  };
  const text = (key: string) => keys.get(key) || null;
  return { session: text("session"), token: text("token"), jobs: keys.has("jobs"), job: text("job"), wish };
}

export const jobsHash = (id?: string) => (id === undefined ? "#jobs" : `#job=${encodeURIComponent(id)}`);

/** Takes the token out of the address, and leaves the rest as it is. */
export function dropToken(): void {
  const kept = location.hash
    .slice(1)
    .split("&")
    .filter((part) => !keysOf(part).has("token"));
  history.replaceState(null, "", location.pathname + location.search + (kept.length ? `#${kept.join("&")}` : ""));
}

export function hashFor(session: string | null, wish?: Choices): string {
  const camera = wish?.camera && cameraText(wish.camera);
  const keys = Object.entries({ session, format: wish?.format, points: wish?.maxPoints, ...wish?.paint, camera });
  const text = (value: unknown) => encodeURIComponent(String(value)).replaceAll("%2C", ",");
  return `#${keys.flatMap(([key, value]) => (value ? [`${key}=${text(value)}`] : [])).join("&")}`;
}

/** Rewrites the address without a new entry in the history. */
export function replaceRoute(session: string | null, wish: Choices): void {
  const hash = session === null ? "" : hashFor(session, wish);
  history.replaceState(null, "", location.pathname + location.search + hash);
}
