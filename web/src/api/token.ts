import { store, stored } from "../storage";
import type { Access } from "./types";

let token = stored("token", "sessionStorage") ?? stored("token");

export function currentToken(): string | null {
  return token;
}

/** Keeps it for this tab. */
export function keepToken(value: string | null): void {
  // fetch throws on a header that is not plain text, which would look like a daemon that is down.
  token = value !== null && /^[ -~]+$/.test(value) ? value : null;
  store("token", token, "sessionStorage");
}

/** Keeps it for other tabs too, unless a view-only token would take the place of another. */
export function shareToken({ access }: Access): void {
  if (access === "full" || stored("token") === null) store("token", token);
}
