/*{
  "description": "A column of grains that falls, and comes to rest in a heap",
  "count": 16384, "dt": 0.001, "max_dt": 0.002, "rate": 1500,
  "params": {
    "diameter": {"type": "float", "default": 1, "min": 0.01, "max": 10},
    "stiffness": {"type": "float", "default": 50000, "min": 0, "max": 200000, "description": "Force per overlap"},
    "damping": {"type": "float", "default": 20, "min": 0, "max": 200, "description": "Force per speed of approach"},
    "shear": {"type": "float", "default": 10, "min": 0, "max": 200, "description": "Force per speed of sliding"},
    "friction": {"type": "float", "default": 0.5, "min": 0, "max": 2,
                 "description": "The most force against sliding, as a share of the push"},
    "wall_damping": {"type": "float", "default": 20, "min": 0, "max": 200},
    "wall_friction": {"type": "float", "default": 0.5, "min": 0, "max": 2},
    "static_friction": {"type": "float", "default": 0.9, "min": 0, "max": 0.99,
                        "description": "The net force that a wedged grain withstands, in its weights; 0 for none"},
    "static_speed": {"type": "float", "default": 0.1, "min": 0, "max": 10,
                     "description": "A contact that opens or closes more slowly than this can wedge a grain"},
    "gravity": {"type": "vec3", "default": [0, -9.8, 0], "min": -100, "max": 100},
    "box": {"type": "vec3", "default": [200, 200, 200], "min": 0.01, "max": 10000,
            "description": "The corner opposite the origin"},
    "colliders": {"type": "vec4[16]", "default": [], "min": -10000, "max": 10000,
                  "description": "Spheres as [x, y, z, radius], which push back as the walls do"}
  },
  "fields": {"position": "vec3", "velocity": "vec3"},
  "neighbours": {"radius": "diameter", "sums": {"force": "vec3", "lasting": "float", "contacts": "float"},
                 "lists": {"length": 20, "skin": 0.3}},
  "measures": {
    "kinetic_energy": {"mean": "0.5 * dot(p.velocity, p.velocity)"},
    "height": {"max": "p.position.y"},
    "contacts": {"mean": "s.contacts"}
  },
  "view": {"draw": "spheres", "size": 1, "floor": 0,
           "camera": {"eye": [100, 11, 205], "target": [100, 9, 100], "fov": 35},
           "handles": {"colliders": {"radius": "w", "new": [125, 22, 100, 6]}}}
}*/
#include "colliders.glsl"
#include "random.glsl"

// A round column over the middle of the floor, shaped to fit the box. Each layer is a sunflower, turned at random.
void init(inout Particle p) {
    vec3 room = max(floor(params.box / params.diameter), 1.0);
    float count = float(sim.count), widest = (min(room.x, room.z) - 1.0) / 1.3;
    float layers = min(ceil(max(pow(count, 1.0 / 3.0), count / max(floor(widest * widest), 1.0))), room.y);
    uint per_layer = uint(ceil(count / layers)), layer = p.id / per_layer, seed = p.id % per_layer;
    float angle = 6.283185307 * (float(seed * 2654435769u) / 4294967296.0 + random_fixed(layer));
    vec2 across = 0.65 * sqrt(float(seed) + 0.5) * vec2(cos(angle), sin(angle));
    p.position = vec3(0.5, 0.0, 0.5) * params.box + params.diameter * vec3(across.x, float(layer) + 0.5, across.y);
}

// Adds a contact with a body that the grain moves against at `u`.
void touch(Contact contact, vec3 u, float damping, float friction, inout Sums s) {
    float outward = dot(u, contact.normal), push = max(0.0, params.stiffness * contact.depth - damping * outward);
    vec3 slide = u - outward * contact.normal;
    float drag = min(params.shear, friction * push * inversesqrt(dot(slide, slide) + 1e-30));
    s.force += push * contact.normal - drag * slide;
    s.contacts += 1.0;
    s.lasting += float(abs(outward) < params.static_speed);
}

void interact(Particle p, Particle q, inout Sums s) {
    vec3 d = p.position - q.position;
    float d2 = dot(d, d), inverse = inversesqrt(d2 + 1e-30);
    Contact contact = Contact(d * inverse, params.diameter - d2 * inverse);
    touch(contact, p.velocity - q.velocity, params.damping, params.friction, s);
}

void touch_wall(Contact contact, vec3 velocity, inout Sums s) {
    if (contact.depth > 0.0) touch(contact, velocity, params.wall_damping, params.wall_friction, s);
}

void update(inout Particle p, Sums s) {
    float radius = 0.5 * params.diameter;
    vec3 low = radius - p.position, high = p.position - params.box + radius;
    if (any(greaterThan(max(low, high), vec3(0.0)))) {
        for (int axis = 0; axis < 3; axis++) {
            touch_wall(Contact(mat3(1.0)[axis], low[axis]), p.velocity, s);
            touch_wall(Contact(-mat3(1.0)[axis], high[axis]), p.velocity, s);
        }
    }
    for (int i = 0; i < params.colliders_count; i++)
        touch_wall(sphere_contact(p.position, radius, params.colliders[i]), p.velocity, s);

    // The friction above fades with speed, so a heap would creep flat. Static friction stops a grain that isn't rising,
    // and whose weight is borne by three lasting contacts. Slippery grains or walls hold nothing.
    vec3 force = s.force + params.gravity;
    bool held = s.lasting >= 3.0 && length(force) < params.static_friction * length(params.gravity) &&
                dot(p.velocity, params.gravity) >= 0.0 && min(params.friction, params.wall_friction) > 0.0;
    p.velocity = held ? vec3(0.0) : p.velocity + force * sim.dt;
    p.position += p.velocity * sim.dt;
}

vec4 prop(int i) { return i < params.colliders_count ? params.colliders[i] : vec4(0.0); }

// Bands of coloured sand, by the height at which a grain started. Those near the floor are darker, to show the slope.
void vertex(Particle p, inout Vertex v) {
    const vec3 sands[3] = vec3[](vec3(0.93, 0.8, 0.55), vec3(0.8, 0.4, 0.22), vec3(0.3, 0.5, 0.58));
    v.color = sands[int(7.0 * float(p.id) / float(sim.count)) % 3] * (0.85 + 0.2 * hash_float(p.id));
    v.color *= mix(0.55, 1.0, smoothstep(0.0, 5.0 * params.diameter, p.position.y));
    v.size = params.diameter;
}
