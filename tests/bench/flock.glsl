/*{
  "description": "A flock as a user would first write it, with no thought for speed",
  "dt": 0.016666666666666666,
  "params": {"radius": {"type": "float", "default": 1, "min": 0.01, "max": 10}},
  "fields": {"position": "vec3", "direction": "vec3"},
  "neighbours": {"radius": "radius", "sums": {"push": "vec3", "heading": "vec3", "centre": "vec3", "n": "float"}},
  "measures": {"neighbours": {"mean": "s.n"}}
}*/
#include "vector.glsl"

void init(inout Particle p) { p.direction = random_on_sphere(); }

void interact(Particle p, Particle q, inout Sums s) {
    vec3 d = p.position - q.position;
    s.push += d * (1.0 / max(length(d), 1e-6) - 1.0 / params.radius);
    s.heading += q.direction;
    s.centre += q.position;
    s.n += 1.0;
}

void update(inout Particle p, Sums s) {
    vec3 steer = s.push + s.heading / (s.n + 1.0) + unit(s.centre / (s.n + 1.0) - p.position);
    p.direction = mix(steer, unit(p.direction), exp(-sim.dt));
    p.position += p.direction * sim.dt;
}
