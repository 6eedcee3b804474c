// The names that a model file can use, worked out from its text as it stands.

/** The files of kernels/lib by name, from the build. */
declare const LIBRARY: Record<string, string>;

export interface Word {
  label: string;
  detail?: string;
  /** The file that has to be included for it. */
  file?: string;
}

type Declared = Record<string, string | { type?: string } | null>;

interface Header extends Partial<Record<"params" | "fields" | "per_step" | "images", Declared>> {
  neighbours?: { sums?: Declared };
  neighbors?: { sums?: Declared };
}

const HEADER = /^\s*\/\*\s*(\{[\s\S]*?)\*\//;

const GIVEN: Record<string, Declared> = {
  sim: {
    ...{ time: "float", dt: "float", step: "uint", count: "uint", size: "vec2" },
    ...{ pointer: null, camera: null, repeat: null, exact_time: "double", step_high: "uint" },
  },
  "sim.pointer": { position: "vec2", before: "vec2", start: "vec2", down: "bool", pressed: "bool" },
  "sim.camera": { eye: "vec3", target: "vec3", fov: "float" },
};

const labels = (text: string): Word[] => text.split(/\s+/).map((label) => ({ label }));

const GLSL = labels(`abs acos asin atan ceil clamp cos cross dFdx dFdy distance dot exp floor fract fwidth inverse
  inversesqrt length log max min mix mod normalize pow reflect refract round sign sin smoothstep sqrt step tan tanh
  texelFetch texture textureSize transpose`);
const ENGINE = labels("params sim random random_normal random_on_sphere random_in_ball random_fixed");
const SHADERTOY = labels("iResolution iTime iTimeDelta iFrame iMouse iDate iChannel0 iChannel1 iChannel2 iChannel3");

const FUNCTIONS = Object.entries(LIBRARY).flatMap(([file, text]) =>
  [...text.matchAll(/^\w+ (?!shoal_)(\w+)(\(.*?\))/gm)].map(([, label = "", detail]) => ({ label, detail, file })),
);

/** Where the header ends, or 0 without one. */
export const headerEnd = (text: string) => HEADER.exec(text)?.[0].length ?? 0;

function headerOf(text: string): Header {
  try {
    return JSON.parse(HEADER.exec(text)?.[1] ?? "{}");
  } catch {
    return {};
  }
}

/** What may follow `owner` and a period. */
export function members(text: string, owner: string): Word[] {
  const { params, fields, per_step, images, neighbours, neighbors } = headerOf(text);
  const structs = { Particle: { ...fields, id: "uint" }, Sums: (neighbours ?? neighbors)?.sums, PerStep: per_step };
  const owners = new Map(Object.entries({ ...GIVEN, params, per_step, images, ...structs }));
  const type = [...text.matchAll(/\b(Particle|Sums|PerStep)\s+(\w+)/g)].find(([, , name]) => name === owner)?.[1];
  return Object.entries(owners.get(type ?? owner) ?? {}).map(([label, spec]) => ({
    label,
    detail: String((typeof spec === "string" ? spec : spec?.type) ?? ""),
  }));
}

/** What may stand alone, each name once. `code` is the text without the word that is being typed. */
export function words(code: string): Word[] {
  const start = headerEnd(code);
  const own = code.slice(start).replace(/\/\/.*|\/\*[\s\S]*?\*\/|"[^"\n]*"|\.\w+/g, " ");
  const used = [...own.matchAll(/\b[a-z_]\w{2,}/gi)].map(([label]) => ({ label }));
  // A function of the model's own must not bring in the library's of the same name.
  const defined = new Set([...own.matchAll(/^\w+ +(\w+) *\(/gm)].map(([, name]) => name));
  const given = start > 0 ? [...ENGINE, ...FUNCTIONS.filter(({ label }) => !defined.has(label))] : SHADERTOY;
  return [...new Map([...used, ...GLSL, ...given].map((word) => [word.label, word])).values()];
}
