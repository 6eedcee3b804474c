/*{
  "description": "Two chemicals that react and diffuse into coral, spots and mazes. Paint with the pointer",
  "size": [512, 288], "dt": 1, "max_dt": 1,
  "params": {
    "feed": {"type": "float", "default": 0.037, "min": 0, "max": 0.12, "description": "How fast u is topped up"},
    "kill": {"type": "float", "default": 0.06, "min": 0, "max": 0.08, "description": "How much faster v drains"},
    "diffusion_u": {"type": "float", "default": 0.21, "min": 0, "max": 0.3},
    "diffusion_v": {"type": "float", "default": 0.105, "min": 0, "max": 0.3},
    "iterations": {"type": "int", "default": 16, "min": 1, "max": 256, "description": "Updates by dt in each step"},
    "brush": {"type": "float", "default": 6, "min": 1, "max": 100, "description": "Its radius in pixels"},
    "seeds": {"type": "float", "default": 0.15, "min": 0, "max": 1,
              "description": "The share of places that start with a drop of v. It applies at a reset"},
    "relief": {"type": "float", "default": 5, "min": 0, "max": 20, "description": "How high the pattern looks"}
  },
  "images": {"chemicals": {"channels": 2, "filter": "nearest", "wrap": "repeat", "init": "sow"}, "picture": {}},
  "passes": [{"pixels": "react", "into": "chemicals", "repeat": "iterations"}],
  "render": [{"pixels": "show", "into": "picture"}]
}*/
#include "colormaps.glsl"

const vec2 BARE = vec2(1.0, 0.0), DROP = vec2(0.5, 0.25); // Amounts of u and v.

vec2 near(vec2 pixel, int x, int y) { return texture(images.chemicals, (pixel + vec2(x, y)) / sim.size).xy; }

// Some squares of a grid get a drop, each at a place of its own.
vec4 sow(vec2 pixel) {
    uvec2 square = uvec2(pixel) / 32u;
    uint key = 3u * (square.x + 512u * square.y);
    vec2 centre = 32.0 * vec2(square) + 6.0 + 20.0 * vec2(random_fixed(key), random_fixed(key + 1u));
    float luck = key == 0u ? 0.0 : random_fixed(key + 2u); // The smallest image gets one too.
    return vec4(luck < params.seeds && distance(pixel, centre) < 6.0 ? DROP : BARE, 0.0, 1.0);
}

// Whether the pointer's stroke since the last step covers this pixel.
bool painted(vec2 pixel) {
    vec2 from = sim.pointer.before * sim.size, stroke = sim.pointer.position * sim.size - from;
    float along = clamp(dot(pixel - from, stroke) / max(dot(stroke, stroke), 1e-9), 0.0, 1.0);
    return distance(pixel, from + along * stroke) < params.brush;
}

vec4 react(vec2 pixel) {
    if (sim.pointer.down && sim.repeat == 0 && painted(pixel)) return vec4(DROP, 0.0, 1.0);
    vec2 here = near(pixel, 0, 0);
    vec2 sides = near(pixel, -1, 0) + near(pixel, 1, 0) + near(pixel, 0, -1) + near(pixel, 0, 1);
    vec2 corners = near(pixel, -1, -1) + near(pixel, 1, -1) + near(pixel, -1, 1) + near(pixel, 1, 1);
    vec2 laplacian = (4.0 * sides + corners - 20.0 * here) / 6.0;
    float u = here.x, v = here.y, reacted = u * v * v;
    vec2 rate = vec2(params.diffusion_u, params.diffusion_v) * laplacian +
                vec2(params.feed * (1.0 - u) - reacted, reacted - (params.feed + params.kill) * v);
    return vec4(clamp(here + rate * sim.dt, 0.0, 1.0), 0.0, 1.0);
}

// v as a landscape, lit from the upper left.
vec4 show(vec2 pixel) {
    float v = near(pixel, 0, 0).y;
    vec2 slope = vec2(near(pixel, 1, 0).y - near(pixel, -1, 0).y, near(pixel, 0, 1).y - near(pixel, 0, -1).y);
    float light = dot(normalize(vec3(-params.relief * slope, 1.0)), normalize(vec3(-1.0, 1.0, 2.0)));
    vec3 color = ember(3.0 * v - 0.15) * mix(0.25, 1.0, smoothstep(0.05, 0.25, v));
    return vec4(clamp(color * (0.3 + 0.8 * light), 0.0, 1.0), 1.0);
}
