import { hasCode, rest } from "../../api/rest";
import type { Session } from "../../api/types";
import { repeat, sleep } from "../../timing";
import { inView } from "../picture";
import type { SessionCard, SessionList } from "./list";

const ROUTE = "frame.jpg?width=400&quality=75";
const REST_MS = 200;
/** After a picture, the daemon is left alone for this many times as long as it took. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 3000;
const PATIENCE_MS = 10_000;

/** All that the list tells of what a picture would show. */
const looks = ({ step, source_hash, alive, size, params, camera, pointer, keys, status }: Session) =>
  JSON.stringify([step, source_hash, alive, size, params, camera, pointer, keys, status]);

/** Fetches one picture at a time: for the card in view whose session has changed, and whose turn was longest ago. */
export function keepThumbnails(
  list: SessionList,
  onPicture: (session: Session, picture: Blob) => void,
  signal: AbortSignal,
): void {
  const turns = new WeakMap<SessionCard, { looks: string; at: number }>();
  const lastTurn = (card: SessionCard) => turns.get(card)?.at ?? 0;
  const due = (card: SessionCard) => turns.get(card)?.looks !== looks(card.session) && inView(card.element);
  const next = () => list.cards.filter(due).sort((a, b) => lastTurn(a) - lastTurn(b))[0];

  async function fetchFor(card: SessionCard): Promise<void> {
    const { session } = card;
    turns.set(card, { looks: looks(session), at: performance.now() });
    const picture = await rest.file(session.name, ROUTE, AbortSignal.timeout(PATIENCE_MS)).catch((error) => {
      // After a refusal, as for a session that draws nothing, only a change is worth asking again.
      if (hasCode(error, "unreachable")) turns.set(card, { looks: "", at: performance.now() });
      return null;
    });
    if (!picture || !card.element.isConnected) return;
    card.picture.show(picture);
    onPicture(session, picture);
  }

  void repeat(REST_MS, signal, async () => {
    for (let card = next(); card && !document.hidden && !signal.aborted; card = next()) {
      await fetchFor(card);
      const rested = Math.min(REST_FACTOR * (performance.now() - lastTurn(card)), LONGEST_REST_MS);
      // Cards that have had no picture yet don't wait.
      const waiting = next();
      if (!waiting || turns.has(waiting)) await sleep(rested, signal);
    }
  });
}
