// What the home page and the workbench both do with a file.
import { hasCode, type ListedModel, rest } from "../api/rest";
import type { Session } from "../api/types";
import { onlyFile } from "./files";
import { explain } from "./format";
import { freeSessionName } from "./names";

export interface Upload {
  file: File;
  /** The file's name without its ending. */
  stem: string;
  kind: "model" | "npz" | "ply" | "csv";
}

export const UPLOAD_KINDS = "a model file, a checkpoint, or particles as PLY, CSV or NPZ";

const MODEL_ENDINGS = ["glsl", "frag", "fs", "json", "txt"];

export function uploadOf(files: File[]): Upload {
  const file = onlyFile(files);
  const ending = file.name.split(".").at(-1)?.toLowerCase() ?? "";
  const stem = file.name.slice(0, -ending.length - 1);
  if (ending === "npz" || ending === "ply" || ending === "csv") return { file, stem, kind: ending };
  if (MODEL_ENDINGS.includes(ending)) return { file, stem, kind: "model" };
  throw new Error(`Can't load ${file.name}: its name must end in .ply, .csv, .npz or .${MODEL_ENDINGS.join(", .")}.`);
}

/** Makes a session of the file if it is a checkpoint, which only the daemon can tell from another NPZ. */
export async function restoreIfCheckpoint({ file, stem, kind }: Upload): Promise<Session | null> {
  if (kind !== "npz") return null;
  try {
    return await rest.restore(await freeSessionName(stem), file);
  } catch (error) {
    // A damaged checkpoint has the same code, and must not be loaded as a state.
    if (hasCode(error, "bad_checkpoint") && explain(error).includes("not a checkpoint")) return null;
    throw error;
  }
}

/** Null if the user would rather keep the model that has this name. */
export async function saveModel(name: string, source: Blob): Promise<ListedModel | null> {
  const taken = (await rest.models()).some((model) => model.name === name && !model.builtin);
  return taken && !confirm(`Replace the model "${name}"?`) ? null : rest.putModel(name, source);
}
