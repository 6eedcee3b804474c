import type { Settings } from "../../api/types";

type Change = Partial<Settings>;

/**
 * Sends edits one request at a time and merges those made meanwhile. A dragged slider thus can't flood the daemon, and
 * its last value can't be overtaken by an earlier one.
 */
export class Writer {
  private queued: Change | null = null;
  private sending: Change | null = null;

  /** `send` must not reject. */
  constructor(
    private readonly send: (change: Change) => Promise<void>,
    private readonly onIdle: () => void,
  ) {}

  write(change: Change): void {
    const params = change.params && { params: { ...this.queued?.params, ...change.params } };
    this.queued = { ...this.queued, ...change, ...params };
    if (!this.sending) void this.drain();
  }

  /** The settings as they will be once every edit has been accepted. */
  expected(known: Settings): Settings {
    const { sending, queued } = this;
    return { ...known, ...sending, ...queued, params: { ...known.params, ...sending?.params, ...queued?.params } };
  }

  private async drain(): Promise<void> {
    while (this.queued) {
      this.sending = this.queued;
      this.queued = null;
      await this.send(this.sending);
    }
    this.sending = null;
    this.onIdle();
  }
}
