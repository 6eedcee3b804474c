/*{
  "description": "Sparks that fly from an emitter, bounce on the floor, fade and die",
  "count": 65536, "dt": 0.016666666666666666, "max_dt": 0.1,
  "params": {
    "emitter": {"type": "vec3", "default": [0, 0.1, 0], "min": -1000, "max": 1000},
    "direction": {"type": "vec3", "default": [0, 1, 0], "min": -1, "max": 1},
    "spread": {"type": "float", "default": 20, "min": 0, "max": 180, "description": "Degrees from the direction"},
    "speed": {"type": "float", "default": 13, "min": 0, "max": 100},
    "speed_variation": {"type": "float", "default": 0.4, "min": 0, "max": 1,
                        "description": "How much slower a spark may start, as a share of the speed"},
    "birth_rate": {"type": "float", "default": 12000, "min": 0, "max": 100000000,
                   "description": "Sparks per unit of time"},
    "burst_size": {"type": "uint", "default": 0, "min": 0, "max": 100000000,
                   "description": "Further sparks in each burst"},
    "burst_period": {"type": "float", "default": 2, "min": 0, "max": 100,
                     "description": "Time between bursts; 0 for one at the start"},
    "lifetime": {"type": "float", "default": 4, "min": 0.01, "max": 100},
    "gravity": {"type": "vec3", "default": [0, -9.8, 0], "min": -100, "max": 100},
    "drag": {"type": "float", "default": 0.3, "min": 0, "max": 20},
    "restitution": {"type": "float", "default": 0.4, "min": 0, "max": 1, "description": "Of the floor, at height 0"},
    "friction": {"type": "float", "default": 0.05, "min": 0, "max": 2},
    "spark_size": {"type": "float", "default": 0.05, "min": 0.001, "max": 10},
    "hot_color": {"type": "vec3", "default": [1, 0.85, 0.5], "min": 0, "max": 1},
    "cool_color": {"type": "vec3", "default": [1, 0.25, 0.04], "min": 0, "max": 1}
  },
  "fields": {"position": "vec3", "age": "float", "velocity": "vec3", "size": "float", "color": "vec3"},
  "population": {"births": "births"},
  "measures": {"sparks": {"sum": "1"}, "height": {"max": "p.position.y"}, "age": {"mean": "p.age"}},
  "view": {"draw": "points", "color": "color", "colormap": "rgb", "blend": "additive", "size": 0.05,
           "camera": {"eye": [0, 5, 15], "target": [0, 2.6, 0], "fov": 40}, "orbit": 4,
           "handles": {"emitter": {}}}
}*/
#include "colliders.glsl"
#include "emit.glsl"
#include "random.glsl"
#include "rotation.glsl"

uint births() { return emit_rate(params.birth_rate) + emit_bursts(params.burst_size, params.burst_period); }

// A spark cools, dims and shrinks to nothing at the end of its life. A few are much larger than the rest.
void fade(inout Particle p) {
    float left = max(1.0 - p.age / params.lifetime, 0.0), luck = random_fixed(p.id);
    p.color = sqrt(left) * mix(params.cool_color, params.hot_color, left * left * left);
    p.size = sqrt(left) * params.spark_size * (0.5 + 1.5 * luck * luck * luck);
}

void init(inout Particle p) {
    vec3 heading = random_in_cone(facing(params.direction)[2], radians(params.spread));
    p.velocity = heading * params.speed * (1.0 - params.speed_variation * random());
    // Without a head start of part of a step, the sparks of each step would fly as a shell.
    p.position = params.emitter + p.velocity * sim.dt * random();
    fade(p);
}

void update(inout Particle p) {
    p.velocity = p.velocity * exp(-params.drag * sim.dt) + params.gravity * sim.dt;
    p.position += p.velocity * sim.dt;
    Contact ground = plane_contact(p.position, 0.0, vec4(0.0, 1.0, 0.0, 0.0));
    bounce_off(p.position, p.velocity, ground, params.restitution, params.friction);
    p.age += sim.dt;
    fade(p);
    if (p.age >= params.lifetime) die();
}

void vertex(Particle p, inout Vertex v) { v.size = p.size; }
