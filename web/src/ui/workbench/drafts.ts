// Code that has been typed but not applied, by session. It outlasts the page and the session.
import { store, stored } from "../../storage";

export interface Draft {
  text: string;
  /** The `source_hash` of the code that it was begun from. */
  base: string;
}

/** This tab's own. Another tab may put its draft in their place in the storage. */
const own = new Map<string, string>();
const keyOf = (session: string) => `draft.${session}`;

export function draftOf(session: string): Draft | null {
  const json = own.get(session) ?? stored(keyOf(session));
  if (json === null) return null;
  own.set(session, json);
  return JSON.parse(json);
}

export function keepDraft(session: string, draft: Draft): void {
  const json = JSON.stringify(draft);
  if (json !== own.get(session)) store(keyOf(session), json);
  own.set(session, json);
}

export function dropDraft(session: string): void {
  if (stored(keyOf(session)) === own.get(session)) store(keyOf(session), null);
  own.delete(session);
}

addEventListener("beforeunload", (event) => {
  if ([...own].some(([session, json]) => stored(keyOf(session)) !== json)) event.preventDefault();
});
