// Shows the pictures of the `jpeg` and `vp8` streams, and says which to ask for.
import { LinearFilter, MathUtils, Mesh, NearestFilter, Texture, Vector2, Vector4, type WebGLRenderer } from "three";
import screenSource from "../../../kernels/draw/screen.glsl";
import type { Picture } from "../api/frame";
import type { Steering } from "../api/stream";
import type { Header, ImageSpec, Paint, Session } from "../api/types";
import type { Coloring } from "./coloring";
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
  private readonly uniforms = {
    picture: { value: new Texture<ImageBitmap | null>() },
    past: { value: null as Texture | null },
    glide: { value: 1 },
    area: { value: new Vector4() },
  };
  private spare = new Texture<ImageBitmap | null>();
  private readonly layer: Layer;
  protected readonly size = new Vector2();

  constructor(
    private readonly blocky: boolean,
    private readonly fades: boolean,
  ) {
    const material = shader([screenSource], [screenSource, imageSource], { uniforms: this.uniforms, depthTest: false });
    this.layer = new Layer(null, [new Mesh(bareVertices(3), material)]);
  }

  abstract view(sight: Sight): RemoteView;

  /** Where the picture lies. */
  abstract area(sight: Sight): Area;

  follow(_session: Session): void {}

  setColoring(_coloring: Coloring): void {}

  /** Returns whether it will fade in over the picture before. */
  load({ bitmap }: Picture, mayGlide: boolean): boolean {
    const { picture, past } = this.uniforms;
    const fading = mayGlide && this.fades;
    if (fading) [picture.value, this.spare] = [this.spare, picture.value];
    this.size.set(bitmap.width, bitmap.height);
    // A bitmap forgets its size when it is closed.
    if (!picture.value.userData.size?.equals(this.size)) {
      picture.value.dispose();
      picture.value = new Texture();
      const magFilter = this.blocky ? NearestFilter : LinearFilter;
      Object.assign(picture.value, { flipY: false, generateMipmaps: false, minFilter: LinearFilter, magFilter });
      picture.value.userData.size = this.size.clone();
    }
    picture.value.image = bitmap;
    picture.value.needsUpdate = true;
    past.value = fading ? this.spare : picture.value;
    return fading;
  }

  draw(renderer: WebGLRenderer, sight: Sight): void {
    const { canvas, glide } = sight;
    const { x, y, width, height } = this.area(sight);
    this.uniforms.glide.value = glide.share;
    this.uniforms.area.value.set(x / canvas.x, y / canvas.y, width / canvas.x, height / canvas.y);
    this.layer.draw(renderer);
  }

  dispose(): void {
    this.layer.dispose();
    this.uniforms.picture.value.dispose();
    this.spare.dispose();
  }

  protected centred(free: Area, scale: number): Area {
    const [width, height] = [scale * this.size.x, scale * this.size.y];
    return { x: (free.width - width) / 2, y: (free.height - height) / 2, width, height };
  }
}

/** For `"draw": "image"`: as large as fits, until the user zooms or pans. */
export class ImageDrawing extends PictureDrawing {
  private readonly spec: ImageSpec;
  private native: number[] = [1, 1];

  constructor({ view, images }: Header) {
    const spec = images?.[view.image ?? ""] ?? {};
    super(spec.filter === "nearest", spec.filter !== "nearest");
    this.spec = spec;
  }

  override follow({ size }: Session): void {
    this.native = this.spec.size ?? size ?? this.native;
  }

  // An upload may have given the image another shape, so the height is left to the server.
  view({ free, ratio, rig }: Sight): RemoteView {
    const [width = 1, height = 1] = this.native;
    const shown = ratio * rig.flatView().zoom * Math.min(free.width / width, free.height / height);
    const fit = Math.min(shown, LONGEST_SIDE / Math.max(width, height), 1);
    const steering = (scale: number) => ({
      width: fit * scale < 1 ? Math.max(Math.floor(fit * scale * width), 1) : null,
    });
    return { width: fit * width, height: fit * height, steering };
  }

  area({ free, rig }: Sight): Area {
    if (!this.size.x) return free;
    const { zoom, x, y } = rig.flatView();
    const area = this.centred(free, zoom * Math.min(free.width / this.size.x, free.height / this.size.y));
    const unit = (zoom * Math.min(free.width, free.height)) / 2;
    return { ...area, x: area.x - unit * x, y: area.y + unit * y };
  }
}

/** For particles that the server draws, with this viewer's camera. */
export class RemoteDrawing extends PictureDrawing {
  private paint: Paint | null = null;

  constructor() {
    super(false, false);
  }

  override setColoring({ paint }: Coloring): void {
    this.paint = paint;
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
        color: this.paint?.color ?? null,
        colormap: this.paint?.colormap ?? null,
        range: this.paint?.range ?? null,
      };
    };
    return { width: full * across, height: full * canvas.y, steering };
  }

  area({ free }: Sight): Area {
    return this.centred(free, free.height / this.size.y);
  }
}
