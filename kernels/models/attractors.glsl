/*{
  "description": "A cloud of particles drawn into ribbons by wandering point masses",
  "count": 262144, "dt": 1.25, "max_dt": 2,
  "params": {
    "attractor_count": {"type": "int", "default": 4, "min": 0, "max": 64},
    "softening": {"type": "float", "default": 10, "min": 0.01, "max": 1000,
                  "description": "Added to the squared distance, to soften close passes"},
    "decay": {"type": "float", "default": 0.0001, "min": 0, "max": 0.1, "description": "Life lost per unit of time"},
    "respawn_radius": {"type": "float", "default": 150, "min": 0, "max": 10000,
                       "description": "Particles beyond it return to the centre; 0 for never"},
    "points": {"type": "vec4[64]", "default": [],
               "description": "Fixed attractors as [x, y, z, mass], in place of the wandering ones"}
  },
  "fields": {"position": "vec3", "life": "float", "velocity": "vec3"},
  "per_step": {"n": "int", "limit": "float", "attractor": "vec4[64]"},
  "view": {"draw": "points", "color": "life", "colormap": "ember", "range": [0, 1], "blend": "additive",
           "camera": {"eye": [110, 90, 230], "target": [0, 0, 0], "fov": 45}, "orbit": 3,
           "handles": {"points": {"new": [0, 45, 0, 1.5]}}}
}*/
const double TAU = 6.283185307179586lf;
#define INFINITY uintBitsToFloat(0x7f800000u)

// The angles reach thousands of radians, so they are wrapped in double precision.
float wrapped(double angle) { return float(angle - TAU * round(angle / TAU)); }

vec4 wanderer(int i) {
    double tau = 0.9046lf - sim.exact_time / 78643.0lf;
    return vec4(50.0 * sin(wrapped(150.0lf * tau * (i + 4))), 50.0 * cos(wrapped(78.0lf * tau * (i + 7))),
                100.0 * sin(wrapped(106.0lf * tau * (i + 3))) * cos(wrapped(9.1lf * tau * (i + 5))),
                0.5 + 0.5 * random_fixed(uint(i)));
}

void init(inout Particle p) {
    p.position = 10.0 * random_in_ball();
    p.velocity = 0.1 * random_in_ball();
    p.life = 1.0 - random();
}

void prepare(inout PerStep v) {
    v.n = params.points_count > 0 ? params.points_count : params.attractor_count;
    v.limit = params.respawn_radius > 0.0 ? params.respawn_radius * params.respawn_radius : INFINITY;
    for (int i = 0; i < v.n; i++) {
        v.attractor[i] = params.points_count > 0 ? params.points[i] : wanderer(i);
        v.attractor[i].w *= sim.dt * sim.dt;
    }
}

// velocity += mass * unit(d) / (|d|^2 + softening), with one root. The tiny term makes it zero at d = 0.
void pull(inout Particle p, vec4 attractor) {
    vec3 d = attractor.xyz - p.position;
    float d2 = fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, 1e-30))), soft = d2 + params.softening;
    p.velocity += d * (attractor.w * inversesqrt(d2 * soft * soft));
}

void update(inout Particle p) {
    p.position += p.velocity * sim.dt;
    p.life -= params.decay * sim.dt;
    // Four at a time, which is faster. The places past the last attractor have no mass.
    // The usual four get a loop of fixed length, which is faster. The places past the last attractor have no mass.
    for (int i = 4; i < per_step.n; i++) pull(p, per_step.attractor[i]);
    for (int i = 0; i < 4; i++) pull(p, per_step.attractor[i]);
    if (p.life <= 0.0 || dot(p.position, p.position) > per_step.limit) {
        p.position *= -0.01;
        p.velocity *= 0.01;
        if (p.life <= 0.0) p.life += 1.0;
    }
}
