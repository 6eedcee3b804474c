/*{
  "description": "A dam break in a tank, by weakly compressible smoothed-particle hydrodynamics",
  "count": 16384, "dt": 0.001, "max_dt": 0.0015, "rate": 600,
  "params": {
    "radius": {"type": "float", "default": 0.1, "min": 0.01, "max": 1,
               "description": "The kernel's reach, twice the particles' spacing. The tank grows with it"},
    "rest_density": {"type": "float", "default": 1000, "min": 1, "max": 20000},
    "sound_speed": {"type": "float", "default": 30, "min": 1, "max": 100,
                    "description": "Higher is less compressible. Keep it under 0.5 radius / dt"},
    "viscosity": {"type": "float", "default": 0.01, "min": 0, "max": 0.2, "description": "Kinematic"},
    "gravity": {"type": "vec3", "default": [0, -9.8, 0], "min": -100, "max": 100},
    "tank": {"type": "vec3", "default": [3, 3, 1], "min": 1, "max": 10,
             "description": "Its size, in multiples of the starting column's"},
    "colliders": {"type": "vec4[16]", "default": [], "min": -10000, "max": 10000,
                  "description": "Spheres as [x, y, z, radius]"}
  },
  "fields": {"position": "vec3", "density": "float", "velocity": "vec3"},
  "per_step": {"column": "uvec3", "corner": "vec3"},
  "neighbours": {"radius": "radius", "sums": {"filled": "float", "acceleration": "vec3"}},
  "passes": [{"particles": "weigh", "interact": "add_mass"}, {"particles": "move", "interact": "add_force"}],
  "measures": {
    "compression": {"max": "p.density / params.rest_density - 1.0"},
    "kinetic_energy": {"mean": "0.5 * dot(p.velocity, p.velocity)"},
    "front": {"max": "p.position.x"}
  },
  "view": {"draw": "spheres", "size": 0.06, "color": "velocity", "colormap": "ice", "range": [0, 5], "floor": 0,
           "handles": {"colliders": {"radius": "w", "new": [1.6, 1.2, 0.6, 0.25]}}}
}*/
#include "colliders.glsl"

// The cubic spline at q = distance / radius, times the volume of a particle, and its slope.
float kernel(float q) {
    float outer = max(1.0 - q, 0.0), inner = max(0.5 - q, 0.0);
    return (2.0 * outer * outer * outer - 8.0 * inner * inner * inner) / 3.14159265;
}

float kernel_slope(float q) {
    float outer = max(1.0 - q, 0.0), inner = max(0.5 - q, 0.0);
    return (24.0 * inner * inner - 6.0 * outer * outer) / 3.14159265;
}

// The column, in particles. Past 48 it grows only sideways, because deeper water would need a shorter step.
void prepare(inout PerStep v) {
    float count = float(sim.count), height = min(ceil(1.25 * pow(count, 1.0 / 3.0)), 48.0);
    float side = ceil(sqrt(count / height));
    v.column = uvec3(side, ceil(count / (side * side)), side);
    v.corner = params.tank * vec3(v.column) * 0.5 * params.radius;
}

void init(inout Particle p) {
    uvec3 sides = per_step.column;
    vec3 cell = vec3(p.id % sides.x, p.id / (sides.x * sides.z), p.id / sides.x % sides.z);
    p.position = 0.5 * params.radius * (cell + 0.5 + 0.02 * random_in_ball());
    p.density = params.rest_density;
}

// The walls stand in for the fluid that would lie behind them: w is their share of the kernel, and xyz its gradient.
vec4 walls(vec3 position) {
    vec3 gap = min(position, per_step.corner - position), near = clamp(1.0 - gap / params.radius, 0.0, 1.0);
    vec3 slope = 1.9 * near * near * near, open = 1.0 - 0.25 * slope * near;
    vec3 towards = sign(position - 0.5 * per_step.corner);
    return vec4(towards * slope / params.radius * open.yzx * open.zxy, 1.0 - open.x * open.y * open.z);
}

void add_mass(Particle p, Particle q, inout Sums s) {
    s.filled = kernel(distance(p.position, q.position) / params.radius);
}

// At the surface the sum falls short for want of neighbours. The fluid there has its rest density, and no pressure.
void weigh(inout Particle p, Sums s) {
    p.density = params.rest_density * max(kernel(0.0) + s.filled + walls(p.position).w, 1.0);
}

// Pressure is sound_speed^2 * (density - rest_density). This is that times rest_density / density^2.
float stress(Particle p) {
    float volume = params.rest_density / p.density;
    return params.sound_speed * params.sound_speed * volume * (1.0 - volume);
}

void add_force(Particle p, Particle q, inout Sums s) {
    vec3 d = p.position - q.position;
    float d2 = dot(d, d), inverse = inversesqrt(d2 + 1e-30);
    vec3 gradient = kernel_slope(d2 * inverse / params.radius) / params.radius * inverse * d;
    float parting = dot(p.velocity - q.velocity, d) / (d2 + 0.0025 * params.radius * params.radius);
    s.acceleration = (10.0 * params.viscosity * parting - stress(p) - stress(q)) * gradient;
}

void move(inout Particle p, Sums s) {
    p.velocity += (s.acceleration - stress(p) * walls(p.position).xyz + params.gravity) * sim.dt;
    // Nothing outruns sound, so settings that are unstable make it boil and not overflow.
    p.velocity *= params.sound_speed / max(length(p.velocity), params.sound_speed);
    p.position += p.velocity * sim.dt;

    float margin = 0.25 * params.radius;
    for (int i = 0; i < params.colliders_count; i++)
        bounce_off(p.position, p.velocity, sphere_contact(p.position, margin, params.colliders[i]), 0.0, 0.0);
    vec3 inside = clamp(p.position, vec3(margin), per_step.corner - margin);
    p.velocity = mix(p.velocity, vec3(0.0), notEqual(inside, p.position));
    p.position = inside;
}

vec4 prop(int i) { return i < params.colliders_count ? params.colliders[i] : vec4(0.0); }

void vertex(Particle p, inout Vertex v) { v.size = 0.6 * params.radius; }
