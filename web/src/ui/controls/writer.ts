import type { Settings } from "../../api/types";

type Change = Partial<Settings>;

function merge<T extends Change>(earlier: T, later: Change): T {
  const params = later.params && { params: { ...earlier.params, ...later.params } };
  return { ...earlier, ...later, ...params };
}

/**
 * Sends changes one request at a time and merges those made meanwhile. A dragged slider thus can't flood the daemon, and
 * its last value can't be overtaken by an earlier one.
 */
export class Writer {
  /** The first is on its way. */
  private readonly queue: Change[] = [];
  private lastIsOpen = false;

  /** `send` must not reject. */
  constructor(
    private readonly send: (change: Change) => Promise<void>,
    private readonly onIdle: () => void,
  ) {}

  write(change: Change): void {
    const open = this.lastIsOpen && this.queue.length > 1 ? this.queue.pop() : undefined;
    this.queue.push(merge(open ?? {}, change));
    this.lastIsOpen = true;
    if (this.queue.length === 1) void this.drain();
  }

  /** For a press or a release, which the daemon must see: no later change replaces it. */
  writeEvent(change: Change): void {
    this.write(change);
    this.seal();
  }

  /** No later change is merged into those so far. */
  seal(): void {
    this.lastIsOpen = false;
  }

  /** The settings as they will be once every change has been accepted. */
  expected(known: Settings): Settings {
    return this.queue.reduce<Settings>(merge, known);
  }

  private async drain(): Promise<void> {
    for (; this.queue[0]; this.queue.shift()) await this.send(this.queue[0]);
    this.onIdle();
  }
}
