// The uploaded mesh and the texture of a session's view, which come by REST and not with its frames.
import { LinearFilter, NearestFilter, RepeatWrapping, SRGBColorSpace, Texture } from "three";
import type { Scene } from "../api/frame";
import { rest } from "../api/rest";
import { sleep } from "../timing";
import { type MeshShape, uploadedShape } from "./shapes";

const LEAST_REST_MS = 250;
const RETRY_MS = 2000;
/** A texture that keeps changing takes at most a quarter of the link's time, and of the worker's. */
const REST_PER_FETCH = 3;

/** Fetches one thing whenever its version has changed, but one request at a time. */
class Follower {
  /** The version that it last fetched. */
  held: number | undefined;
  private wanted: number | undefined;
  private busy = false;

  constructor(
    private readonly fetch: () => Promise<void>,
    private readonly onFetched: () => void,
    private readonly signal: AbortSignal,
  ) {}

  async want(version: number | undefined): Promise<void> {
    this.wanted = version;
    if (this.busy) return;
    this.busy = true;
    while (this.wanted !== undefined && this.wanted !== this.held && !this.signal.aborted) {
      const [asked, start] = [this.wanted, performance.now()];
      try {
        await this.fetch();
        this.held = asked;
        this.onFetched();
        await sleep(Math.max(LEAST_REST_MS, REST_PER_FETCH * (performance.now() - start)), this.signal);
      } catch {
        // The page tells of a lost link or session by itself.
        await sleep(RETRY_MS, this.signal);
      }
    }
    this.busy = false;
  }
}

export class Skin {
  /** Null unless the mesh is an upload that has arrived. */
  shape: MeshShape | null = null;
  readonly texture: { value: Texture<ImageBitmap> | null } = { value: null };
  private readonly ending = new AbortController();
  private readonly meshes: Follower;
  private readonly textures: Follower;
  private scene: Scene | null = null;

  constructor(
    private readonly session: string,
    onChange: () => void,
  ) {
    this.meshes = new Follower(() => this.fetchMesh(), onChange, this.ending.signal);
    this.textures = new Follower(() => this.fetchTexture(), onChange, this.ending.signal);
  }

  /** Points that stand in for meshes need neither. */
  follow(scene: Scene): void {
    this.scene = scene;
    if (scene.form !== "mesh") return;
    void this.meshes.want(scene.mesh?.version);
    void this.textures.want(scene.texture?.version);
  }

  /** Points also stand in until both have arrived. */
  form({ form, mesh, texture }: Scene): Scene["form"] {
    const waiting = mesh?.version !== this.meshes.held || (texture && !this.texture.value);
    return form === "mesh" && waiting ? "points" : form;
  }

  dispose(): void {
    this.ending.abort();
    this.setTexture(null);
  }

  private async fetchMesh(): Promise<void> {
    const file = await rest.file(this.session, "mesh", this.ending.signal);
    this.shape = uploadedShape(await file.arrayBuffer());
  }

  private async fetchTexture(): Promise<void> {
    const file = await rest.file(this.session, "texture.png", this.ending.signal);
    const texture = new Texture(await createImageBitmap(file, { imageOrientation: "flipY" }));
    const { repeat, nearest } = this.scene?.texture ?? {};
    if (repeat) texture.wrapS = texture.wrapT = RepeatWrapping;
    texture.magFilter = nearest ? NearestFilter : LinearFilter;
    this.setTexture(Object.assign(texture, { colorSpace: SRGBColorSpace, flipY: false, needsUpdate: true }));
  }

  private setTexture(texture: Texture<ImageBitmap> | null): void {
    this.texture.value?.dispose();
    this.texture.value?.image.close();
    this.texture.value = texture;
  }
}
