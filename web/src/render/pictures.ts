// Shows the pictures of the `jpeg` and `vp8` streams, and says which to ask for.
import { LinearFilter, MathUtils, Mesh, NearestFilter, Texture, Vector2, Vector4, type WebGLRenderer } from "three";
import screenSource from "../../../kernels/draw/screen.glsl";
import type { Picture } from "../api/frame";
import type { Steering } from "../api/stream";
import type { Header, ImageSpec, Session } from "../api/types";
import { bareVertices, Layer, shader } from "./gl";
import imageSource from "./shaders/image.glsl";
import type { Area, Sight } from "./stage";

/** The largest picture that is of use, and how to ask for it at some scale up to 1. */
export interface RemoteView {
  width: number;
  height: number;
  steering(scale: number): Partial<Steering>;
}

const LONGEST_SIDE = 4096;

export abstract class PictureDrawing {
  private readonly uniforms = { picture: { value: new Texture<ImageBitmap | null>() }, area: { value: new Vector4() } };
  private readonly layer: Layer;
  protected readonly size = new Vector2();

  constructor(private readonly blocky: boolean) {
    const material = shader([screenSource], [screenSource, imageSource], { uniforms: this.uniforms, depthTest: false });
    this.layer = new Layer(null, [new Mesh(bareVertices(3), material)]);
  }

  abstract view(sight: Sight): RemoteView;

  /** Where the picture lies, given the part of the canvas that is not under the controls. */
  abstract area(free: Area): Area;

  follow(_session: Session): void {}

  load({ bitmap }: Picture): void {
    const { picture } = this.uniforms;
    if (this.size.x !== bitmap.width || this.size.y !== bitmap.height) {
      this.size.set(bitmap.width, bitmap.height);
      picture.value.dispose();
      picture.value = new Texture();
      const magFilter = this.blocky ? NearestFilter : LinearFilter;
      Object.assign(picture.value, { flipY: false, generateMipmaps: false, minFilter: LinearFilter, magFilter });
    }
    picture.value.image = bitmap;
    picture.value.needsUpdate = true;
  }

  draw(renderer: WebGLRenderer, { canvas, free }: Sight): void {
    const { x, y, width, height } = this.area(free);
    this.uniforms.area.value.set(x / canvas.x, y / canvas.y, width / canvas.x, height / canvas.y);
    this.layer.draw(renderer);
  }

  dispose(): void {
    this.layer.dispose();
    this.uniforms.picture.value.dispose();
  }

  protected centred(free: Area, scale: number): Area {
    const [width, height] = [scale * this.size.x, scale * this.size.y];
    return { x: (free.width - width) / 2, y: (free.height - height) / 2, width, height };
  }
}

/** For `"draw": "image"`: as large as fits. */
export class ImageDrawing extends PictureDrawing {
  private readonly spec: ImageSpec;
  private native: number[] = [1, 1];

  constructor({ view, images }: Header) {
    const spec = images?.[view.image ?? ""] ?? {};
    super(spec.filter === "nearest");
    this.spec = spec;
  }

  override follow({ size }: Session): void {
    this.native = this.spec.size ?? size ?? this.native;
  }

  // An upload may have given the image another shape, so the height is left to the server.
  view({ free, ratio }: Sight): RemoteView {
    const [width = 1, height = 1] = this.native;
    const shown = ratio * Math.min(free.width / width, free.height / height);
    const fit = Math.min(shown, LONGEST_SIDE / Math.max(width, height), 1);
    const steering = (scale: number) => ({
      width: fit * scale < 1 ? Math.max(Math.floor(fit * scale * width), 1) : null,
    });
    return { width: fit * width, height: fit * height, steering };
  }

  area(free: Area): Area {
    return this.size.x ? this.centred(free, Math.min(free.width / this.size.x, free.height / this.size.y)) : free;
  }
}

/** For particles that the server draws, with this viewer's camera. */
export class RemoteDrawing extends PictureDrawing {
  constructor() {
    super(false);
  }

  // The server aims at the middle of its picture, and the viewer at the middle of the free area. So a picture that
  // reaches under the controls reaches as far beyond the left edge.
  view({ canvas, free, ratio, rig, look }: Sight): RemoteView {
    const across = 2 * canvas.x - free.width;
    const full = Math.min(ratio, LONGEST_SIDE / Math.max(across + 1, canvas.y));
    const steering = (scale: number) => {
      const height = Math.max(Math.round(full * scale * canvas.y), 1);
      const width = Math.min(Math.ceil((height * across) / canvas.y), LONGEST_SIDE);
      // The server's angle spans the shorter side.
      const slope = Math.tan(MathUtils.degToRad(rig.camera.fov / 2)) * Math.min(width / height, 1);
      const fov = MathUtils.clamp(MathUtils.radToDeg(2 * Math.atan(slope)), 1, 179);
      const pose = rig.pose();
      const factor = (value: number) => MathUtils.clamp(value, 0.01, 100);
      return {
        width,
        height,
        camera: pose && { ...pose, fov },
        size: factor(look.size),
        brightness: factor(look.brightness),
      };
    };
    return { width: full * across, height: full * canvas.y, steering };
  }

  area(free: Area): Area {
    return this.centred(free, free.height / this.size.y);
  }
}
