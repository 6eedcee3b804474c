import type { Session } from "../../api/types";

export interface Traffic {
  bytesPerSecond: number;
  /** How far the picture is behind the session. Null while no frames come. */
  delayMs: number | null;
}

/** What the workbench needs of the session's page. */
export interface Host {
  name: string;
  /** Takes the session from the answer to a change. */
  accept(session: Session): void;
  /** A PNG of the picture as it is shown, or null if there is none. */
  screenshot(): Promise<Blob | null>;
  traffic(): Traffic;
  /** Closes the controls, when the dock leaves them too little room. */
  foldControls(): void;
  report(error: unknown): void;
}
