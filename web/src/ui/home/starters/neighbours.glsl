/*{
  "description": "Balls that crowd together and push each other apart",
  "count": 4096, "dt": 0.016,
  "params": {
    "reach": {"type": "float", "default": 1.0, "min": 0.1, "max": 3},
    "push": {"type": "float", "default": 30.0, "min": 0, "max": 100},
    "pull": {"type": "float", "default": 0.6, "min": 0, "max": 5}
  },
  "fields": {"position": "vec3", "velocity": "vec3", "crowd": "float"},
  "neighbours": {"radius": "reach", "sums": {"away": "vec3", "n": "float"}},
  "measures": {"crowding": {"mean": "p.crowd"}},
  "view": {"size": 0.6, "color": "crowd"}
}*/
#include "vector.glsl"

void init(inout Particle p) {
    p.position = 14.0 * random_in_ball();
}

// Runs for each q within reach. The s of all pairs are added up.
void interact(Particle p, Particle q, inout Sums s) {
    vec3 gap = p.position - q.position;
    s.away = unit(gap) * (1.0 - length(gap) / params.reach);
    s.n = 1.0;
}

void update(inout Particle p, Sums s) {
    vec3 stir = 0.4 * cross(p.position, vec3(0, 1, 0));
    p.velocity += (params.push * s.away - params.pull * p.position + stir - p.velocity) * sim.dt;
    p.position += p.velocity * sim.dt;
    p.crowd = mix(p.crowd, s.n, 0.1);
}
