import { rest } from "../../api/rest";
import { repeat } from "../../timing";
import { brand, el, setNote } from "../dom";
import { explain } from "../format";
import { Toast } from "../toast";
import { CreateForm } from "./create";
import { SessionList } from "./list";

export function homePage(signal: AbortSignal): HTMLElement {
  const toast = new Toast();
  const offline = el("p", { class: "notice", role: "status", hidden: "" });
  const form = new CreateForm();
  const list = new SessionList((name) => {
    if (confirm(`Delete the session "${name}" and its state?`)) rest.remove(name).then(refresh, toast.report);
  });

  async function refresh(): Promise<void> {
    try {
      const [sessions, models] = await Promise.all([rest.sessions(), rest.models()]);
      list.update(sessions);
      form.update(models, sessions);
      setNote(offline, "");
    } catch (error) {
      setNote(offline, `${explain(error)} Reconnecting…`);
    }
  }

  void repeat(1000, signal, refresh);
  return el("main", { class: "home" }, brand(), offline, list.element, form.element, toast.element);
}
