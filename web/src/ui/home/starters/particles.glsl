/*{
  "description": "Dust in a whirling wind",
  "count": 131072, "dt": 0.016,
  "params": {
    "wind": {"type": "float", "default": 1.0, "min": 0, "max": 4},
    "eddies": {"type": "float", "default": 0.5, "min": 0.05, "max": 3}
  },
  "fields": {"position": "vec3", "age": "float"},
  "measures": {"spread": {"mean": "length(p.position)"}},
  "view": {"color": "age", "colormap": "ice", "blend": "additive",
           "camera": {"eye": [0, 5, 10], "target": [0, 0, 0]}}
}*/
#include "spatial_noise.glsl"

// Runs once for each particle, and again at a reset.
void init(inout Particle p) {
    p.position = random_on_sphere() * vec3(2.0, 0.05, 2.0);
    p.age = 4.0 * random();
}

// Runs for each particle at each step.
void update(inout Particle p) {
    vec3 flow = curl_noise(params.eddies * p.position + 0.1 * sim.time);
    p.position += params.wind * flow * sim.dt;
    p.age += sim.dt;
    if (p.age > 4.0) {
        init(p);
        p.age = 0.0;
    }
}
