/*{
  "description": "Beads that rain on swaying spheres. Their state is two images, with a texel for each",
  "size": [128, 128], "dt": 0.016666666666666666, "max_dt": 0.1,
  "params": {
    "gravity": {"type": "vec3", "default": [0, -9.8, 0], "min": -100, "max": 100},
    "restitution": {"type": "float", "default": 0.55, "min": 0, "max": 1, "description": "Speed kept in a bounce"},
    "friction": {"type": "float", "default": 0.3, "min": 0, "max": 2},
    "diameter": {"type": "float", "default": 0.07, "min": 0.001, "max": 1},
    "colliders": {"type": "vec4[16]", "default": [[0, 3.4, 0, 1], [-1.9, 1.2, 0.6, 0.9], [1.9, 1.2, -0.6, 0.9]],
                  "min": -10000, "max": 10000, "description": "Spheres as [x, y, z, radius]"},
    "sway": {"type": "float", "default": 0.6, "min": 0, "max": 5, "description": "The spheres circle at this distance"},
    "sway_rate": {"type": "float", "default": 1.2, "min": 0, "max": 10, "description": "In radians a second"},
    "source": {"type": "vec4", "default": [0, 7, 0, 0.7], "min": -100, "max": 100,
               "description": "The ball that beads fall from, as [x, y, z, radius]"},
    "recycle": {"type": "float", "default": 0.6, "min": 0, "max": 60,
                "description": "How soon beads on the floor return to the source, per second; 0 for never"},
    "half_precision": {"type": "bool", "default": false, "description": "Keeps the state in 16-bit floats"}
  },
  "images": {
    "position": {"channels": 3, "precision": "half_precision", "filter": "nearest", "init": "start"},
    "velocity": {"channels": 3, "precision": "half_precision", "filter": "nearest"}
  },
  "passes": [{"pixels": "fall", "into": ["position", "velocity"]}],
  "view": {"draw": "spheres", "texels": true, "color": "velocity", "colormap": "ember", "range": [0, 8], "floor": 0,
           "camera": {"eye": [7, 6, 13], "target": [0, 2.8, 0], "fov": 40}, "orbit": 3,
           "handles": {"colliders": {"radius": "w", "new": [3, 5, 0, 0.9]}, "source": {"radius": "w"}}}
}*/
#include "colliders.glsl"

const float LIMIT = 60000.0; // A half can't hold much more.

vec3 in_source() { return params.source.xyz + params.source.w * random_in_ball(); }

// The first beads are strung out above the source, so that they don't all land at once.
vec4 start(vec2 texel) { return vec4(in_source() + vec3(0.0, 40.0 * pow(random(), 2.0), 0.0), 1.0); }

vec3 swing(int i, float time) {
    float angle = params.sway_rate * time + 2.4 * float(i);
    return params.sway * vec3(cos(angle), 0.0, sin(angle));
}

vec4 sphere(int i, float time) { return params.colliders[i] + vec4(swing(i, time), 0.0); }

void fall(vec2 texel, out vec4 position, out vec4 velocity) {
    vec3 v = texelFetch(images.velocity, ivec2(texel), 0).xyz + params.gravity * sim.dt;
    vec3 x = texelFetch(images.position, ivec2(texel), 0).xyz + v * sim.dt;
    float radius = 0.5 * params.diameter, end = sim.time + sim.dt;
    for (int i = 0; i < params.colliders_count; i++) {
        Contact contact = sphere_contact(x, radius, sphere(i, end));
        if (contact.depth <= 0.0) continue;
        vec3 carried = params.sway_rate * cross(swing(i, end), vec3(0.0, 1.0, 0.0)), relative = v - carried;
        bounce_off(x, relative, contact, params.restitution, params.friction);
        v = relative + carried;
    }
    Contact ground = plane_contact(x, radius, vec4(0.0, 1.0, 0.0, 0.0));
    bounce_off(x, v, ground, params.restitution, params.friction);
    if (ground.depth > -radius && random() < params.recycle * sim.dt) {
        x = in_source();
        v = vec3(0.0);
    }
    position = vec4(clamp(x, -LIMIT, LIMIT), 1.0);
    velocity = vec4(clamp(v, -LIMIT, LIMIT), 1.0);
}

void vertex(Particle p, inout Vertex v) { v.size = params.diameter; }

vec4 prop(int i) { return i < params.colliders_count ? sphere(i, sim.time) : vec4(0.0); }
