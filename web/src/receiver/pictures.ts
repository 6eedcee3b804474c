import type { Picture } from "../api/frame";

export interface PictureHeader extends Omit<Picture, "bitmap"> {
  width: number;
  height: number;
  key: boolean;
}

// TypeScript doesn't know the last name yet.
const COLOR_SPACE = { matrix: "smpte170m", fullRange: false, primaries: "bt709", transfer: "iec61966-2-1" } as unknown;

/** Decodes the `jpeg` or `vp8` frames of one stream. */
export class PictureDecoder {
  private video: VideoDecoder | null = null;
  private canvas: OffscreenCanvas | null = null;
  private videoSize = "";
  private readonly awaited: { resolve(frame: VideoFrame): void; reject(error: Error): void }[] = [];

  async decode(header: PictureHeader, payload: Uint8Array<ArrayBuffer>): Promise<Picture> {
    const { seq, step, time, format, scene, camera } = header;
    const bitmap =
      format === "jpeg"
        ? await createImageBitmap(new Blob([payload]))
        : this.toRgb(await this.decodeVideo(header, payload));
    return { seq, step, time, format, scene, camera, bitmap };
  }

  close(): void {
    if (this.video?.state === "configured") this.video.close();
  }

  // On the CPU, because the GPU's way would make this thread wait behind the page's drawing.
  private toRgb(frame: VideoFrame): ImageBitmap {
    this.canvas ??= new OffscreenCanvas(1, 1);
    const { canvas } = this;
    [canvas.width, canvas.height] = [frame.displayWidth, frame.displayHeight];
    canvas.getContext("2d", { alpha: false, willReadFrequently: true })?.drawImage(frame, 0, 0);
    frame.close();
    return canvas.transferToImageBitmap();
  }

  private decodeVideo({ width, height, key, seq }: PictureHeader, data: Uint8Array): Promise<VideoFrame> {
    this.video ??= new VideoDecoder({
      output: (frame) => this.awaited.shift()?.resolve(frame),
      error: (error) => this.awaited.shift()?.reject(error),
    });
    if (this.videoSize !== `${width} ${height}`) {
      this.videoSize = `${width} ${height}`;
      this.video.configure({
        codec: "vp8",
        codedWidth: width,
        codedHeight: height,
        colorSpace: COLOR_SPACE as VideoColorSpaceInit,
        optimizeForLatency: true,
      });
    }
    this.video.decode(new EncodedVideoChunk({ type: key ? "key" : "delta", timestamp: seq, data }));
    return new Promise((resolve, reject) => this.awaited.push({ resolve, reject }));
  }
}
