/*{
  "description": "A ball that is lit from wherever the session's camera stands",
  "size": [640, 480], "dt": 0.016666666666666666,
  "params": {
    "radius": {"type": "float", "default": 0.2, "min": 0.001, "max": 1, "description": "As a share of the width"},
    "background": {"type": "float", "default": 1, "min": 0, "max": 1}
  },
  "view": {"camera": {"eye": [-3, 4, 9], "target": [0, 0, 0], "fov": 45}}
}*/
#include "vector.glsl"

vec4 pixel(vec2 at) {
    vec2 across = (at - 0.5 * sim.size) / (sim.size.x * params.radius);
    float height2 = 1.0 - dot(across, across);
    if (height2 < 0.0) return vec4(vec3(params.background), 1.0);
    vec3 normal = vec3(across, sqrt(height2));
    float facing = dot(unit(sim.camera.eye - sim.camera.target), normal);
    return vec4(vec3(facing * facing), 1.0);
}
