/*{
  "description": "Lights that run along a turning three-leaved rose",
  "size": [640, 400], "dt": 0.016666666666666666,
  "params": {
    "lights": {"type": "int", "default": 10, "min": 1, "max": 10000},
    "radius": {"type": "float", "default": 4, "min": 0, "max": 20, "description": "The length of a leaf"},
    "glow": {"type": "float", "default": 0.1, "min": 0, "max": 2, "description": "The radius of a light's white core"},
    "span": {"type": "float", "default": 10, "min": 0.1, "max": 100, "description": "Units across the shorter side"}
  },
  "arrays": {"places": "vec4[5000]"},
  "images": {"picture": {}},
  "render": [{"compute": "place", "threads": 5000, "into": "arrays"}, {"pixels": "shine"}]
}*/
const double TAU = 6.283185307179586lf;

// With an even number, the second half of the lights lies on the first.
int copies() { return 2 - params.lights % 2; }
int distinct() { return params.lights / copies(); }

vec2 light(int i) {
    if (i >= distinct()) return vec2(1e15); // Too far away to be seen.
    float a = float(TAU) * float(i) / float(params.lights), t = float(mod(sim.exact_time, TAU));
    return params.radius * sin(3.0 * a + t) * vec2(sin(a + t), cos(a + t));
}

// Each light is placed once a step, two to an element, which halves the loads.
void place(uint i) { new_arrays.places[i] = vec4(light(2 * int(i)), light(2 * int(i) + 1)); }

// min(1, glow / max(|d|, 0.001)) is glow / max(|d|, core). This is its cube, without the glow.
float falloff(vec2 d, float core) {
    float nearness = inversesqrt(max(dot(d, d), core * core));
    return nearness * nearness * nearness;
}

vec4 shine(vec2 pixel) {
    vec2 at = (pixel - 0.5 * sim.size) * params.span / min(sim.size.x, sim.size.y);
    float core = max(params.glow, 0.001), sum = 0.0;
    int elements = (distinct() + 1) / 2;
    for (int i = 0; i < elements; i++) {
        vec4 two = arrays.places[i];
        sum += falloff(at - two.xy, core);
        sum += falloff(at - two.zw, core);
    }
    return vec4(vec3(min(1.0, float(copies()) * params.glow * params.glow * params.glow * sum)), 1.0);
}
