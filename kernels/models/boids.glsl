/*{
  "description": "A flock that keeps its distance, lines up with its neighbours and circles a target",
  "count": 16384, "dt": 0.016666666666666666,
  "params": {
    "radius": {"type": "float", "default": 1, "min": 0.001, "max": 100, "description": "How far a boid sees"},
    "speed": {"type": "float", "default": 1, "min": 0, "max": 20},
    "speed_variation": {"type": "float", "default": 1, "min": 0, "max": 1,
                        "description": "How much speeds wander, as a share of the speed"},
    "turn_rate": {"type": "float", "default": 1, "min": 0, "max": 20},
    "separation": {"type": "float", "default": 1, "min": 0, "max": 10},
    "alignment": {"type": "float", "default": 1, "min": 0, "max": 10},
    "cohesion": {"type": "float", "default": 1, "min": 0, "max": 10},
    "target": {"type": "vec3", "default": [0, 0, 0]},
    "target_weight": {"type": "float", "default": 1, "min": 0, "max": 100,
                      "description": "How many neighbours the target counts as; 0 frees the flock"}
  },
  "fields": {"position": "vec3", "direction": "vec3", "noise_offset": "float", "phase": "float"},
  "per_step": {"keep": "float"},
  "neighbours": {"radius": "radius", "sums": {"away": "vec3", "offset": "vec3", "heading": "vec3", "n": "float"}},
  "measures": {
    "polarisation": {"mean": "unit(p.direction)", "length": true},
    "milling": {"mean": "cross(unit(p.position - params.target), unit(p.direction))", "length": true},
    "neighbours": {"mean": "s.n"}
  },
  "view": {"draw": "mesh", "mesh": "fish", "size": 0.6, "color": "direction", "colormap": "direction",
           "handles": {"target": {}}}
}*/
#include "noise.glsl"
#include "rotation.glsl"
#include "vector.glsl"

const float TAU = 6.283185307;

void init(inout Particle p) {
    // A ball of this size gives each boid 32 neighbours.
    p.position = params.radius * pow(float(sim.count) / 32.0, 1.0 / 3.0) * random_in_ball();
    p.direction = random_on_sphere();
    p.noise_offset = 1000.0 * random();
    p.phase = TAU * random();
}

void prepare(inout PerStep v) { v.keep = exp(-params.turn_rate * sim.dt); }

void interact(Particle p, Particle q, inout Sums s) {
    vec3 d = p.position - q.position;
    s.away = d * inversesqrt(max(dot(d, d), 1e-36));
    s.offset = d;
    s.heading = q.direction;
    s.n = 1.0;
}

void update(inout Particle p, Sums s) {
    // Each neighbour pushes by unit(d) * (1 - |d| / radius), which is unit(d) - d / radius.
    vec3 separation = s.away - s.offset / params.radius;
    vec3 alignment = s.heading / (s.n + 1.0);
    vec3 cohesion = unit(params.target_weight * (params.target - p.position) - s.offset);
    vec3 steer = params.separation * separation + params.alignment * alignment + params.cohesion * cohesion;
    p.direction = mix(steer, unit(p.direction), per_step.keep);

    float pace = 1.0 + params.speed_variation * value_noise(sim.time / 100.0 + p.noise_offset);
    p.position += p.direction * (params.speed * pace * sim.dt);
    p.phase = mod(p.phase + 4.0 * sim.dt, TAU);
}

void vertex(Particle p, inout Vertex v) {
    // A wave runs down the body, and grows towards the tail.
    float along = 0.5 - v.offset.z, wave = 2.0 * p.phase - 4.5 * along, reach = 0.015 + 0.13 * along * along;
    v.offset.x += reach * sin(wave);
    v.normal.z += v.normal.x * (0.26 * along * sin(wave) - 4.5 * reach * cos(wave));
    // The belly is silver.
    v.color = mix(v.color, vec3(0.85, 0.9, 0.95), 0.7 * smoothstep(0.0, 0.8, -v.normal.y));
    mat3 turn = facing(p.direction);
    v.offset = turn * v.offset;
    v.normal = turn * v.normal;
    v.size *= params.radius;
}

vec3 shade(Surface s) {
    float from_eye = distance(s.uv, vec2(0.085, 0.515));
    return from_eye < 0.013 ? vec3(0.03) : from_eye < 0.02 ? mix(s.lit, vec3(s.light), 0.6) : s.lit;
}
