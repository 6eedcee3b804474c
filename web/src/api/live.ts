import { type Closing, UNDECODABLE } from "../receiver/messages";
import { repeat, sleep } from "../timing";
import { hasCode, rest } from "./rest";
import { type Delivery, Stream, type StreamOptions } from "./stream";
import type { Access, Model, Session } from "./types";

/**
 * `missing`: the daemon has no such session. `recovering`: it is replaying it after a restart. `ended`: its worker is gone,
 * so there is nothing to stream.
 */
export type Link = "connecting" | "live" | "reconnecting" | "recovering" | "missing" | "ended";

export interface LiveListener {
  link(link: Link): void;
  /** Called before the model, at each connection. */
  access(access: Access): void;
  /** Called before the first session and frame, and again after new source, or if the name comes to stand for another model. */
  model(model: Model): void;
  session(session: Session): void;
  /** What to stream, or null for nothing. It is asked after `model` and `session`. */
  options(): StreamOptions | null;
  frame(delivery: Delivery): void;
  /** The daemon or this browser has turned the stream down. The next one may ask for something else. */
  refused(closing: Closing): void;
}

const SOURCE_CHANGED = 1012;
const NO_ROOM = 1013;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

/** Follows the session of one name until the signal aborts, across lost connections and restarts of the daemon. */
export class LiveSession {
  private attempt = new AbortController();
  private link: Link = "connecting";
  private modelText = "";
  private sourceHash: string | null = null;
  private streaming: { stream: Stream; contentText: string; replace: AbortController } | null = null;
  private count = 0;
  private updates = 0;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    readonly name: string,
    private readonly listener: LiveListener,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.attempt.abort());
    void this.follow();
    void repeat(1000, signal, () => this.poll());
  }

  /** Steers the stream, or starts it anew, if the listener has come to want other options. */
  reconsider(): void {
    const options = this.streaming && this.listener.options();
    if (!options || !this.streaming) return;
    if (this.streaming.contentText === JSON.stringify(options.content)) this.streaming.stream.steer(options.steering);
    else this.streaming.replace.abort();
  }

  /** Takes the session from a REST answer, which on a slow link comes well before the stream's event. */
  accept(session: Session): void {
    this.updates++;
    if (this.sourceHash && this.sourceHash !== session.source_hash) this.attempt.abort();
    else if (!this.signal.aborted) this.listener.session(session);
    // A stream's subset is chosen for the count that it starts with.
    if (session.count !== this.count) this.streaming?.replace.abort();
    this.count = session.count;
  }

  private setLink(link: Link): void {
    if (link === this.link || this.signal.aborted) return;
    this.link = link;
    this.listener.link(link);
  }

  private async follow(): Promise<void> {
    while (!this.signal.aborted) {
      this.attempt = new AbortController();
      this.sourceHash = null;
      const { signal } = this.attempt;
      try {
        await this.connect(signal);
      } catch (error) {
        // A name that no session could have is refused with another code.
        const missing = ["no_session", "no_route", "bad_name"].some((code) => hasCode(error, code));
        this.setLink(missing ? "missing" : "reconnecting");
      }
      await sleep(this.retryMs, signal);
      this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
    }
  }

  // A browser hides why a WebSocket was refused, so REST is asked first.
  private async connect(signal: AbortSignal): Promise<void> {
    const [session, access] = await Promise.all([rest.session(this.name), rest.access()]);
    if (signal.aborted) return;
    this.listener.access(access);
    if (session.recovering) return this.setLink("recovering");
    if (session.error?.code === "worker_failed") {
      this.accept(session);
      return this.setLink("ended");
    }
    const model = await rest.model(this.name);
    if (signal.aborted) return;
    if (JSON.stringify(model) !== this.modelText) this.listener.model(model);
    this.modelText = JSON.stringify(model);
    this.accept(session);
    if (signal.aborted) return;

    this.sourceHash = session.source_hash;
    let options = this.listener.options();
    if (!options) {
      this.onSession(session);
      // Polling alone keeps up with the session.
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
    }
    while (options && (await this.stream(options, signal)) && !signal.aborted) options = this.listener.options();
    if (!signal.aborted) this.setLink("reconnecting");
  }

  private onSession(session: Session): void {
    this.setLink("live");
    this.accept(session);
  }

  /** Resolves with whether the stream has ended only to make way for another. */
  private async stream(options: StreamOptions, signal: AbortSignal): Promise<boolean> {
    const replace = new AbortController();
    signal.addEventListener("abort", () => replace.abort(), { signal: replace.signal });
    let opened = false;
    const session = (update: Session) => {
      opened = true;
      this.onSession(update);
    };
    const frame = (delivery: Delivery) => {
      this.retryMs = FIRST_RETRY_MS;
      this.listener.frame(delivery);
    };
    const stream = new Stream(this.name, options, { frame, session }, replace.signal);
    this.streaming = { stream, contentText: JSON.stringify(options.content), replace };
    const closing = await stream.closed;
    this.streaming = null;
    if (replace.signal.aborted) return true;
    replace.abort();
    if (closing.code === SOURCE_CHANGED) this.attempt.abort();
    else if (!opened || [NO_ROOM, UNDECODABLE].includes(closing.code)) this.listener.refused(closing);
    return false;
  }

  // The step rate comes with no event, and a socket can stay open for minutes after its network has gone.
  private async poll(): Promise<void> {
    if (this.link !== "live") return;
    const { updates, attempt } = this;
    try {
      const session = await rest.session(this.name);
      if (updates === this.updates) this.accept(session);
    } catch (error) {
      if (updates !== this.updates) return;
      if (hasCode(error, "unreachable")) this.setLink("reconnecting");
      if (hasCode(error, "unreachable") || hasCode(error, "no_session")) attempt.abort();
    }
  }
}
