import { LinearFilter, Mesh, NearestFilter, Texture, Vector2, Vector4, type WebGLRenderer } from "three";
import screenSource from "../../../kernels/draw/screen.glsl";
import type { Frame } from "../api/frame";
import type { StreamOptions } from "../api/stream";
import type { Header, ImageSpec, Session } from "../api/types";
import { bareVertices, Layer, shader } from "./gl";
import type { CameraRig } from "./rig";
import imageSource from "./shaders/image.glsl";
import type { Area, Drawing, Look } from "./stage";

/** Draws `"draw": "image"`: the pictures of the `jpeg` stream, as large as they fit. */
export class ImageDrawing implements Drawing {
  private readonly spec: ImageSpec;
  private readonly uniforms = { picture: { value: new Texture<ImageBitmap | null>() }, area: { value: new Vector4() } };
  private readonly layer: Layer;
  private size: number[] = [1, 1];

  constructor({ view, images }: Header) {
    this.spec = images?.[view.image ?? ""] ?? {};
    const material = shader([screenSource], [screenSource, imageSource], { uniforms: this.uniforms, depthTest: false });
    this.layer = new Layer(null, [new Mesh(bareVertices(3), material)]);
  }

  /** No more pixels than the screen has, whichever way it is turned. The window's size would change too often. */
  options(): StreamOptions {
    const [width = 1, height = 1] = this.size;
    const [long, short] = [Math.max(screen.width, screen.height), Math.min(screen.width, screen.height)];
    const scale = devicePixelRatio * Math.min(long / Math.max(width, height), short / Math.min(width, height));
    return { format: "jpeg", width: scale < 1 ? Math.ceil(scale * width) : undefined };
  }

  follow({ size }: Session): boolean {
    this.size = this.spec.size ?? size ?? this.size;
    return false;
  }

  load(frame: Frame): null {
    if (frame.format !== "jpeg") return null;
    const { picture } = this.uniforms;
    const before = picture.value.image;
    if (before?.width !== frame.bitmap.width || before.height !== frame.bitmap.height) {
      picture.value.dispose();
      picture.value = new Texture();
      picture.value.flipY = false;
      picture.value.magFilter = this.spec.filter === "nearest" ? NearestFilter : LinearFilter;
    }
    before?.close();
    picture.value.image = frame.bitmap;
    picture.value.needsUpdate = true;
    return null;
  }

  area(free: Area): Area {
    const { width, height } = this.uniforms.picture.value.image ?? free;
    const scale = Math.min(free.width / width, free.height / height);
    const [x, y] = [(free.width - scale * width) / 2, (free.height - scale * height) / 2];
    return { x, y, width: scale * width, height: scale * height };
  }

  draw(renderer: WebGLRenderer, _rig: CameraRig, _look: Look, free: Area): void {
    const canvas = renderer.getSize(new Vector2());
    const { x, y, width, height } = this.area(free);
    this.uniforms.area.value.set(x / canvas.x, y / canvas.y, width / canvas.x, height / canvas.y);
    this.layer.draw(renderer);
  }

  dispose(): void {
    this.layer.dispose();
    this.uniforms.picture.value.image?.close();
    this.uniforms.picture.value.dispose();
  }
}
