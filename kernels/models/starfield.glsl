/*{
  "description": "A whirl of stars, found by folding space along each pixel's ray",
  "size": [640, 360], "dt": 0.016666666666666666,
  "params": {
    "grey": {"type": "bool", "default": true},
    "depths": {"type": "int", "default": 100, "min": 1, "max": 500, "description": "Samples along each ray"},
    "spacing": {"type": "float", "default": 0.035, "min": 0, "max": 0.2, "description": "From one depth to the next"},
    "origin": {"type": "vec3", "default": [0.22, 0.9, -1.9], "min": -5, "max": 5, "description": "Where rays start"},
    "fold": {"type": "float", "default": 0.659, "min": 0, "max": 2, "description": "How far each fold shifts space"},
    "twist": {"type": "float", "default": 2.2, "min": 0, "max": 10},
    "brightness": {"type": "float", "default": 0.0015, "min": 0, "max": 0.02},
    "haze": {"type": "float", "default": 0.175, "min": 0, "max": 1, "description": "Light from the last depth"},
    "glow": {"type": "float", "default": 1, "min": 0, "max": 2, "description": "Blue light across the picture"},
    "halo": {"type": "float", "default": 0.9, "min": 0, "max": 2, "description": "White light around the centre"}
  }
}*/
const int FOLDS = 8; // A constant, so that the compiler unrolls the loop.
const vec3 GREY = vec3(0.499, 0.487, 0.014);

// |p|^2, plus just enough that it can be divided by.
float square(vec3 p) { return fma(p.x, p.x, fma(p.y, p.y, fma(p.z, p.z, 1e-30))); }

float within(float edge, float r) { return 1.0 - smoothstep(0.0, edge, r); }

vec4 pixel(vec2 at) {
    vec2 u = (at - 0.5 * sim.size) / sim.size.x;
    float r = length(u);
    float turn = 0.5 * sim.time + params.twist * (0.25 + 0.05 * sin(0.1 * sim.time)) / (r + 0.07);
    // The tangent makes this no rotation: it stretches the stars into arcs.
    float s = cos(turn), c = clamp(tan(turn), -1e7, 1e7);
    vec3 start = params.origin - vec3(0.0, 0.0, 0.1 * sin(1.13 * turn));
    vec3 stride = params.spacing * vec3(u.x * c + u.y * s, u.y * c - u.x * s, 1.0);

    float sum = 0.0, last = 0.0, depths = float(params.depths);
    for (float depth = 0.0; depth < depths; depth++) {
        vec3 p = start + depth * stride;
        for (int i = 0; i < FOLDS; i++) p = abs(p) * (1.0 / square(p)) - params.fold;
        last = square(p);
        sum += last;
    }

    float stars = params.brightness * sum, red = params.haze * sqrt(last), glow = params.glow * within(1.0, r);
    float green = stars * (1.8 + sin(13.0 * r + 0.5 - 0.2 * turn)) + glow;
    float blue = stars * (1.5 + sin(13.5 * r + 2.2 - 0.3 * turn)) + glow;
    vec3 color = clamp(vec3(red, 0.35 * (green + red), blue), 0.0, 1.0) + params.halo * within(0.6, r);
    return vec4(params.grey ? vec3(dot(color, GREY)) : color, 1.0);
}
