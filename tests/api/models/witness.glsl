/*{
  "description": "Has every kind of state, and lets all that it is told into the result. Its numbers are exact on any device",
  "count": 40, "dt": 0.25, "max_dt": 4, "size": [4, 2],
  "params": {"credit": {"type": "int", "default": 1}, "debit": {"type": "int", "default": 0}},
  "fields": {"position": "vec3", "balance": "int", "seen": "vec4"},
  "population": {"births": "births", "start": 6},
  "images": {"sum": {}, "stamp": {"file": "stamp.npy"}, "keys": {"keyboard": true}},
  "arrays": {"ticks": "uint[3]"},
  "passes": [{"particles": "live"}, {"pixels": "add", "into": "sum"}, {"compute": "tick", "threads": 3, "into": "arrays"}],
  "measures": {"balance": {"sum": "float(p.balance)"}},
  "view": {"draw": "points"}
}*/
#include "vector.glsl" // Unused, but a checkpoint must hold it.

uint births() { return uint(sim.step) % 2u; }

void init(inout Particle p) {
    p.position = vec3(p.id, params.credit, 0);
}

void live(inout Particle p) {
    p.position.z = sim.time;
    p.balance += params.credit - params.debit;
    p.seen += vec4(sim.pointer.before.x + sim.pointer.start.y, sim.pointer.pressed, texelFetch(images.keys, ivec2(65, 1), 0).x,
                   texelFetch(images.keys, ivec2(65, 2), 0).x);
    if (uint(sim.step) == 3u * p.id + 2u) die();
}

vec4 add(vec2 at) { return texelFetch(images.sum, ivec2(at), 0) + texelFetch(images.stamp, ivec2(0), 0); }

void tick(uint thread) { new_arrays.ticks[thread] += thread; }
