/*{
  "description": "Drifting circles, each of which scatters its own outline into the picture",
  "count": 320, "size": [1024, 1024], "dt": 0.016666666666666666,
  "params": {
    "color": {"type": "vec3", "default": [1, 0.78, 0.35], "min": 0, "max": 1},
    "background": {"type": "vec3", "default": [0.04, 0.07, 0.16], "min": 0, "max": 1},
    "speed": {"type": "float", "default": 100, "min": 0, "max": 1000,
              "description": "The highest, in pixels a second. It applies at a reset"},
    "radii": {"type": "ivec2", "default": [10, 40], "min": 0, "max": 1000,
              "description": "The least and the greatest, in pixels. They apply at a reset"}
  },
  "fields": {"position": "vec3", "radius": "int", "origin": "vec2", "velocity": "vec2"},
  "images": {"picture": {}},
  "render": [{"pixels": "clear"}, {"compute": "outline", "scatter": "picture", "combine": "replace"}],
  "view": {"draw": "image"}
}*/
#include "random.glsl"

void init(inout Particle p) {
    p.position = random_in_box(vec3(0.0), vec3(sim.size, 0.0));
    p.origin = p.position.xy;
    p.velocity = params.speed * random_in_disc();
    p.radius = min(params.radii.x, params.radii.y) + int(random_below(abs(params.radii.y - params.radii.x) + 1));
}

// In double precision, so that the motion stays smooth in a long run.
void update(inout Particle p) {
    p.position.xy = vec2(mod(p.origin + p.velocity * (sim.exact_time + sim.dt), dvec2(sim.size)));
}

vec4 clear(vec2 pixel) { return vec4(params.background, 1.0); }

// The midpoint method walks one eighth of the ring, up to the diagonal, and mirrors each pixel.
void outline(uint circle) {
    Particle p = load_particle(circle);
    ivec2 centre = ivec2(p.position.xy), at = ivec2(p.radius, 0);
    int error = 1 - p.radius;
    while (at.y <= at.x) {
        for (int i = 0; i < 8; i++) {
            ivec2 signs = 1 - 2 * ivec2(i & 1, (i >> 1) & 1);
            scatter(centre + signs * (i < 4 ? at : at.yx), vec4(params.color, 1.0));
        }
        at.y++;
        if (error >= 0) error -= 2 * --at.x;
        error += 2 * at.y + 1;
    }
}
