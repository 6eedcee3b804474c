/** Plays Shadertoy and GLSL Sandbox shaders in the browser's own WebGL, from their unchanged source. */

/**
 * Runs in the page, so it uses nothing from outside itself. `inputs[i]` is what the session's `pointer` and `keys` are
 * set to before frame i. Gives the last frame as a PNG in base64.
 */
export function playInPage({ source, size: [width, height], steps, dt, inputs = [] }) {
  const json = /^\s*[[{]/.test(source) && [JSON.parse(source)].flat()[0];
  const sandbox = !json && source.includes("gl_FragColor");
  const tabs = json ? (json.Shader ?? json).renderpass : [{ type: "image", code: source, inputs: [] }];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const gl = canvas.getContext(sandbox ? "webgl" : "webgl2", { alpha: false, antialias: false });
  for (const name of ["EXT_color_buffer_float", "OES_texture_float_linear", "OES_standard_derivatives"])
    gl.getExtension(name);

  function link(vertex, fragment) {
    const program = gl.createProgram();
    for (const [stage, code] of [
      [gl.VERTEX_SHADER, vertex],
      [gl.FRAGMENT_SHADER, fragment],
    ]) {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, code);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
        throw new Error(gl.getShaderInfoLog(shader).replace(/^WARNING.*\n/gm, ""));
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    return program;
  }

  function linkTab({ type, code }) {
    return link(
      "#version 300 es\nin vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }",
      `#version 300 es
      precision highp float; precision highp int; precision highp sampler2D;
      #define HW_PERFORMANCE 1
      uniform vec3 iResolution, iChannelResolution[4];
      uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
      uniform int iFrame;
      uniform vec4 iMouse, iDate;
      uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
      out vec4 playerColour;
      void mainImage(out vec4 colour, in vec2 pixel);
      void main() { mainImage(playerColour, gl_FragCoord.xy); ${type === "image" ? "playerColour.a = 1.0;" : ""} }
      \n#line 1\n${tabs.find((tab) => tab.type === "common")?.code ?? ""}\n#line 1\n${code}\n`,
    );
  }

  function sample(texture, { filter = "nearest", wrap = "clamp" } = {}) {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    if (filter === "mipmap") gl.generateMipmap(gl.TEXTURE_2D);
    const near = filter === "nearest" ? gl.NEAREST : gl.LINEAR;
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, near);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter === "mipmap" ? gl.LINEAR_MIPMAP_LINEAR : near);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
      gl.texParameteri(gl.TEXTURE_2D, axis, wrap === "clamp" ? gl.CLAMP_TO_EDGE : gl.REPEAT);
    return texture;
  }

  function target(format, type) {
    const texture = sample(gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, gl.RGBA, type, null);
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    return { texture, framebuffer };
  }

  /** A uniform that the shader declares with another type keeps its zero, as on the sites. */
  function draw(program, uniforms) {
    gl.useProgram(program);
    for (const [name, [kind, ...values]] of Object.entries(uniforms))
      gl[`uniform${kind}v`](gl.getUniformLocation(program, name), values);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  function sandboxPlayer() {
    const vertex = `attribute vec2 corner; varying vec2 surfacePosition;
      void main() { gl_Position = vec4(corner, 0, 1); surfacePosition = 0.5 * corner * vec2(${width / height}, 1); }`;
    const program = link(vertex, source);
    const before = target(gl.RGBA, gl.UNSIGNED_BYTE);
    target(gl.RGBA, gl.UNSIGNED_BYTE);
    gl.bindTexture(gl.TEXTURE_2D, before.texture);
    let mouse = [0.5, 0.5];
    return (frame, { pointer }) => {
      if (pointer) mouse = [pointer.x, pointer.y];
      gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, width, height);
      gl.clear(gl.COLOR_BUFFER_BIT);
      draw(program, {
        time: ["1f", frame * dt],
        mouse: ["2f", ...mouse],
        resolution: ["2f", width, height],
        surfaceSize: ["2f", width / height, 1],
      });
    };
  }

  function shadertoyPlayer() {
    const passes = ["buffer", "image"].flatMap((type) => tabs.filter((tab) => tab.type === type));
    const buffers = new Map();
    for (const pass of passes) {
      pass.program = linkTab(pass);
      const format = pass.type === "image" ? [gl.RGBA8, gl.UNSIGNED_BYTE] : [gl.RGBA32F, gl.FLOAT];
      pass.latest = target(...format);
      pass.next = target(...format);
      if (pass.type === "buffer") buffers.set(pass.outputs[0].id, pass);
    }
    const keyboard = sample(gl.createTexture());
    const keyRows = new Uint8Array(3 * 256);
    const mouse = [0, 0, 0, 0];

    function take({ pointer, keys }) {
      mouse[3] = -Math.abs(mouse[3]);
      if (pointer?.down) {
        const at = [Math.floor(pointer.x * width), Math.floor(pointer.y * height)];
        mouse.splice(0, 4, ...at, ...(mouse[2] > 0 ? mouse.slice(2) : at));
      } else if (pointer) mouse[2] = -Math.abs(mouse[2]);
      for (let key = 0; key < 256; key++) {
        const held = keys ? 255 * keys.includes(key) : keyRows[key];
        keyRows[256 + key] = held & ~keyRows[key];
        keyRows[512 + key] ^= keyRows[256 + key];
        keyRows[key] = held;
      }
      gl.bindTexture(gl.TEXTURE_2D, keyboard);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, 256, 3, 0, gl.RED, gl.UNSIGNED_BYTE, keyRows);
    }

    /** Gives the channel's resolution. */
    function bind(pass, channel) {
      const input = pass.inputs.find((candidate) => candidate.channel === channel);
      const keys = (input?.ctype ?? input?.type) === "keyboard";
      gl.activeTexture(gl.TEXTURE0 + channel);
      gl.bindTexture(gl.TEXTURE_2D, keys ? keyboard : null);
      if (!buffers.has(input?.id)) return keys ? [256, 3, 1] : [0, 0, 0];
      sample(buffers.get(input.id).latest.texture, input.sampler);
      return [width, height, 1];
    }

    return (frame, input) => {
      take(input);
      for (const pass of passes) {
        // A discarded pixel keeps its value.
        gl.bindFramebuffer(gl.FRAMEBUFFER, pass.next.framebuffer);
        gl.bindFramebuffer(gl.READ_FRAMEBUFFER, pass.latest.framebuffer);
        gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
        gl.bindFramebuffer(gl.FRAMEBUFFER, pass.next.framebuffer);
        draw(pass.program, {
          iResolution: ["3f", width, height, 1],
          iTime: ["1f", frame * dt],
          iTimeDelta: ["1f", dt],
          iFrameRate: ["1f", 1 / dt],
          iFrame: ["1i", frame],
          iSampleRate: ["1f", 44100],
          iMouse: ["4f", ...mouse],
          iDate: ["4f", 2025, 0, 1, 43200 + frame * dt],
          iChannelResolution: ["3f", ...[0, 1, 2, 3].flatMap((channel) => bind(pass, channel))],
          ...Object.fromEntries([0, 1, 2, 3].map((channel) => [`iChannel${channel}`, ["1i", channel]])),
        });
        [pass.latest, pass.next] = [pass.next, pass.latest];
      }
    };
  }

  try {
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    const playFrame = sandbox ? sandboxPlayer() : shadertoyPlayer();
    for (let frame = 0; frame <= steps; frame++) playFrame(frame, inputs[frame] ?? {});

    const rows = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, rows);
    if (gl.isContextLost()) throw new Error("WebGL lost its context");
    const picture = new ImageData(width, height);
    for (let y = 0; y < height; y++)
      picture.data.set(rows.subarray(4 * width * y, 4 * width * (y + 1)), 4 * width * (height - 1 - y));
    for (let alpha = 3; alpha < rows.length; alpha += 4) picture.data[alpha] = 255;
    const sheet = Object.assign(document.createElement("canvas"), { width, height });
    sheet.getContext("2d", { willReadFrequently: true }).putImageData(picture, 0, 0);
    return sheet.toDataURL().split(",")[1];
  } finally {
    gl.getExtension("WEBGL_lose_context")?.loseContext();
  }
}
