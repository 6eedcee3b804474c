// What the page and the receiver say to each other. Each stream has a port of its own.
import type { Frame } from "../api/frame";
import type { Session } from "../api/types";

export interface Opening {
  url: string;
  roundTrip: number;
  port: MessagePort;
}

export interface Closing {
  code: number;
  reason: string;
}

/** The receiver's own close code, for frames that this browser can't decode. */
export const UNDECODABLE = 4000;

export type ToReceiver = { send: object } | { spare: ArrayBuffer } | { close: true };
export type ToPage = { frame: Frame } | { session: Session } | { closed: Closing };
