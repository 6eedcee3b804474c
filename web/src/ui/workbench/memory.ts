// The panel that was open last, and in which session, so that a reload finds it open.
import { store, stored } from "../../storage";

export function rememberPanel(session: string, title: string | null): void {
  store("panel", title && `${title} ${session}`);
}

export const wasOpen = (session: string, title: string) => stored("panel") === `${title} ${session}`;
