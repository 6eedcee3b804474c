/*{
  "description": "Boxes that drift through a 3D texture, which stretches them along each axis",
  "count": 8192, "dt": 0.02,
  "params": {
    "radius": {"type": "float", "default": 50, "min": 0.1, "max": 1000, "description": "Of the ball that they fill"},
    "speed": {"type": "float", "default": 5, "min": 0, "max": 100},
    "wrap": {"type": "bool", "default": true, "description": "What leaves the ball comes back on the far side"},
    "noise_cells": {"type": "int", "default": 3, "min": 1, "max": 16,
                    "description": "Bumps across the generated texture. It applies at a reset"}
  },
  "fields": {"position": "vec3", "velocity": "vec3", "color": "vec3", "scale": "vec3"},
  "images": {"noise": {"size": [32, 32, 32], "channels": 3, "wrap": "repeat", "init": "generate"}},
  "view": {"draw": "mesh", "mesh": "cube", "size": 5, "color": "color", "colormap": "rgb",
           "camera": {"eye": [80, 55, 110], "target": [0, 0, 0], "fov": 45}, "orbit": 3}
}*/
#include "colormaps.glsl"
#include "random.glsl"
#include "spatial_noise.glsl"

// An upload to fields/noise.npy, of any size, takes the place of this.
vec4 generate(vec3 texel) {
    vec3 at = texel / vec3(textureSize(images.noise, 0)) * params.noise_cells;
    vec4 value = vec4(1.0);
    for (int i = 0; i < 3; i++) value[i] = 0.6 + 0.4 * value_noise(at + 1.37 * i, ivec3(params.noise_cells));
    return value;
}

void init(inout Particle p) {
    p.position = params.radius * random_in_ball();
    p.velocity = random_in_ball();
    p.color = hsv(random_between(0.45, 1.15), random_between(0.3, 0.8), random_between(0.75, 1.0));
    p.scale = vec3(1.0);
}

void update(inout Particle p) {
    vec3 value = texture(images.noise, abs(p.position) / params.radius).rgb;
    p.scale = value * value;
    vec3 next = p.position + params.speed * p.velocity * sim.dt;
    // One that would leave goes to the opposite point, from where it heads inwards. That keeps the ball evenly filled.
    if (params.wrap && length(next) > params.radius) next = -p.position / max(length(p.position) / params.radius, 1.0);
    p.position = next;
}

void vertex(Particle p, inout Vertex v) {
    v.offset *= p.scale;
    v.normal = normalize(v.normal / max(p.scale, 1e-6));
}
