const POLL_MS = 4;
/** Past this, queuing a second picture would add more delay than speed. */
const SLOW_MS = 40;

/** Times drawing to its end on the GPU, one picture at a time. */
export class Stopwatch {
  lastMs = 0;
  private running = false;

  constructor(private readonly gl: WebGL2RenderingContext) {}

  /** Whether a slow picture is still being drawn. */
  get busy(): boolean {
    return this.running && this.lastMs > SLOW_MS;
  }

  time(draw: () => void, onDone: (ms: number) => void): void {
    const { gl } = this;
    const start = performance.now();
    draw();
    const fence = !this.running && gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!fence) return;
    gl.flush();
    this.running = true;
    const poll = setInterval(() => {
      if (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return;
      clearInterval(poll);
      gl.deleteSync(fence);
      this.running = false;
      this.lastMs = performance.now() - start;
      onDone(this.lastMs);
    }, POLL_MS);
  }
}
