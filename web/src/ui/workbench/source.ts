import { rest } from "../../api/rest";
import type { Session } from "../../api/types";

export interface Source {
  text: string;
  hash: string;
}

/** Fetches a session's code once for each change of it. */
export class SourceCache {
  private last: { hash: string; source: Promise<Source> } | null = null;

  of({ name, source_hash: hash }: Session): Promise<Source> {
    if (this.last?.hash === hash) return this.last.source;
    const source = rest.source(name).then((text) => ({ text, hash }));
    this.last = { hash, source };
    source.catch(() => {
      this.last = null;
    });
    return source;
  }
}
