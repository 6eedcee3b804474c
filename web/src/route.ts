// The URL's hash is `#session=NAME` for a session and empty for the list. A login link adds `token=TOKEN`.
// `#jobs` lists the jobs, and `#job=ID` shows one.
// `format=` and `points=` hold what the user has chosen to stream.
import { FORMATS } from "./api/frame";
import type { Wish } from "./tuning/tuner";

export interface Route {
  session: string | null;
  token: string | null;
  jobs: boolean;
  job: string | null;
  wish: Wish;
}

// A plus in a token is a plus, not a form's space.
const keysOf = (hash: string) => new URLSearchParams(hash.replace(/^#/, "").replaceAll("+", "%2B"));

export function parseRoute(hash: string): Route {
  const keys = keysOf(hash);
  const points = Number(keys.get("points"));
  const wish = {
    format: FORMATS.find((format) => format === keys.get("format")) ?? null,
    maxPoints: Number.isInteger(points) && points > 0 && points <= 2 ** 24 ? points : null,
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

export function hashFor(session: string | null, wish?: Wish): string {
  const keys = Object.entries({ session, format: wish?.format, points: wish?.maxPoints });
  return `#${keys.flatMap(([key, value]) => (value ? [`${key}=${encodeURIComponent(value)}`] : [])).join("&")}`;
}

/** Rewrites the address without a new entry in the history. */
export function replaceRoute(session: string | null, wish: Wish): void {
  const hash = session === null ? "" : hashFor(session, wish);
  history.replaceState(null, "", location.pathname + location.search + hash);
}
