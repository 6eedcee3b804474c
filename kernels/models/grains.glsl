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
    "gravity": {"type": "vec3", "default": [0, -9.8, 0], "min": -100, "max": 100},
    "box": {"type": "vec3", "default": [120, 120, 120], "min": 0.01, "max": 10000,
            "description": "The corner opposite the origin"},
    "colliders": {"type": "vec4[16]", "default": [], "min": -10000, "max": 10000,
                  "description": "Spheres as [x, y, z, radius], which push back as the walls do"}
  },
  "fields": {"position": "vec3", "velocity": "vec3"},
  "neighbours": {"radius": "diameter", "sums": {"force": "vec3", "contacts": "float"},
                 "lists": {"length": 20, "skin": 0.3}},
  "measures": {
    "kinetic_energy": {"mean": "0.5 * dot(p.velocity, p.velocity)"},
    "height": {"max": "p.position.y"},
    "contacts": {"mean": "s.contacts"}
  },
  "view": {"draw": "points", "size": 1, "color": "velocity"}
}*/
#include "colliders.glsl"

// A loose, square column over the middle of the floor, twice as tall as wide if the box has room for that.
void init(inout Particle p) {
    float pitch = 1.05 * params.diameter, count = float(sim.count);
    vec3 room = max(floor(params.box / pitch), 1.0);
    float width = ceil(max(pow(count / 2.0, 1.0 / 3.0), sqrt(count / room.y)));
    uvec2 sides = uvec2(min(vec2(width), room.xz));
    vec3 cell = vec3(p.id % sides.x, p.id / (sides.x * sides.y), p.id / sides.x % sides.y);
    vec3 corner = 0.5 * vec3(params.box.x - pitch * sides.x, 0.0, params.box.z - pitch * sides.y);
    p.position = corner + pitch * (cell + 0.5 + 0.02 * random_in_ball());
}

// The force of one contact on a grain that moves at `u` against the other body.
vec3 contact_force(Contact contact, vec3 u, float damping, float friction) {
    float outward = dot(u, contact.normal), push = max(0.0, params.stiffness * contact.depth - damping * outward);
    vec3 slide = u - outward * contact.normal;
    return push * contact.normal - slide * min(params.shear, friction * push * inversesqrt(dot(slide, slide) + 1e-30));
}

void interact(Particle p, Particle q, inout Sums s) {
    vec3 d = p.position - q.position;
    float d2 = dot(d, d), inverse = inversesqrt(d2 + 1e-30);
    Contact contact = Contact(d * inverse, params.diameter - d2 * inverse);
    s.force = contact_force(contact, p.velocity - q.velocity, params.damping, params.friction);
    s.contacts = 1.0;
}

void touch(Contact contact, vec3 velocity, inout Sums s) {
    if (contact.depth <= 0.0) return;
    s.force += contact_force(contact, velocity, params.wall_damping, params.wall_friction);
    s.contacts += 1.0;
}

void update(inout Particle p, Sums s) {
    float radius = 0.5 * params.diameter;
    vec3 low = radius - p.position, high = p.position - params.box + radius;
    if (any(greaterThan(max(low, high), vec3(0.0)))) {
        for (int axis = 0; axis < 3; axis++) {
            touch(Contact(mat3(1.0)[axis], low[axis]), p.velocity, s);
            touch(Contact(-mat3(1.0)[axis], high[axis]), p.velocity, s);
        }
    }
    for (int i = 0; i < params.colliders_count; i++)
        touch(sphere_contact(p.position, radius, params.colliders[i]), p.velocity, s);

    p.velocity += (s.force + params.gravity) * sim.dt;
    p.position += p.velocity * sim.dt;
}

vec4 prop(int i) { return i < params.colliders_count ? params.colliders[i] : vec4(0.0); }
