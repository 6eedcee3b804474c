import { type Creation, type ListedModel, rest } from "../../api/rest";
import type { Session } from "../../api/types";
import { hashFor } from "../../route";
import { openDialog } from "../dialog";
import { freeName, freeSessionName } from "../names";
import { Shell } from "../shell";
import { usualSizes } from "../sizes";
import { restoreIfCheckpoint, saveModel, UPLOAD_KINDS, uploadOf } from "../uploads";
import { rememberPanel } from "../workbench/memory";
import { Gallery } from "./gallery";
import { SessionList } from "./list";
import { optionsForm, stateForm } from "./start";
import { keepThumbnails } from "./thumbnails";
import { writeForm } from "./write";

/** The models' headers are large, and seldom change. */
const MODELS_MS = 5000;

export function homePage(signal: AbortSignal): HTMLElement {
  let models: ListedModel[] = [];
  let software = false;
  let modelsDue = 0;

  const shell = new Shell(
    { section: "Sessions", pick: "Open a file", drop: `Drop ${UPLOAD_KINDS}`, load, refresh },
    signal,
  );
  const open = ({ name }: Session) => shell.go(hashFor(name));
  const create = async (wish: Creation) => open(await rest.create(wish));
  const usualSession = async ({ name, header }: ListedModel) =>
    rest.create({ name: await freeSessionName(name), model: name, ...usualSizes(header, software) });
  const start = async (model: ListedModel) => open(await usualSession(model));
  const modelsChanged = () => {
    modelsDue = 0;
  };

  const list = new SessionList((name) => {
    if (confirm(`Delete the session "${name}" and its state?`)) shell.change(rest.remove(name));
  }, signal);
  const gallery = new Gallery(
    {
      start: (model) => shell.toast.during(`Starting ${model.name}…`, () => start(model)),
      offerOptions: (model) => openDialog(shell.element, `Start ${model.name}`, optionsForm(model, software, create)),
      write: () => openDialog(shell.element, "Write a model", writeForm(freeName("sketch", models), write)),
      remove: (name) => {
        if (confirm(`Delete the model "${name}"?`)) shell.change(rest.removeModel(name).then(modelsChanged));
      },
    },
    signal,
  );

  async function refreshModels(): Promise<void> {
    [models, software] = await Promise.all([rest.models(), rest.isSoftware()]);
    modelsDue = performance.now() + MODELS_MS;
  }

  async function refresh(mayChange: boolean): Promise<void> {
    const [sessions] = await Promise.all([
      rest.sessions(),
      mayChange && performance.now() >= modelsDue && refreshModels(),
    ]);
    if (signal.aborted) return;
    list.update(sessions, mayChange);
    gallery.update(models, software);
    gallery.element.hidden = !mayChange;
  }

  async function write(name: string, source: Blob): Promise<void> {
    const model = await saveModel(name, source);
    if (!model) return;
    modelsChanged();
    const session = await usualSession(model);
    rememberPanel(session.name, "Code");
    open(session);
  }

  async function load(files: File[]): Promise<undefined> {
    const upload = uploadOf(files);
    await refreshModels();
    if (upload.kind === "model") {
      const builtin = models.filter((model) => model.builtin);
      const model = await saveModel(freeName(upload.stem, builtin), upload.file);
      modelsChanged();
      return model ? start(model) : undefined;
    }
    const restored = await restoreIfCheckpoint(upload);
    if (restored) open(restored);
    else if (!signal.aborted) openDialog(shell.element, `Load ${upload.file.name}`, stateForm(upload, models, open));
  }

  keepThumbnails(list, (session, picture) => gallery.lend(session.model, picture), signal);
  shell.element.append(list.element, gallery.element);
  return shell.element;
}
