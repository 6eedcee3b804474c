/*{
  "description": "Strands of hair on a head that you can move and turn",
  "count": 131072, "dt": 0.008333333333333333, "max_dt": 0.02, "rate": 120,
  "params": {
    "head": {"type": "vec3", "default": [0, 0, 0], "min": -100, "max": 100, "description": "Its centre"},
    "head_turn": {"type": "vec3", "default": [0, 0, 0], "min": -360, "max": 360,
                  "description": "Degrees of nod about x, turn about y, and tilt about z"},
    "head_radius": {"type": "float", "default": 1, "min": 0.1, "max": 10},
    "hair_length": {"type": "float", "default": 3.6, "min": 0.5, "max": 30},
    "gravity": {"type": "vec3", "default": [0, -30, 0], "min": -200, "max": 200},
    "wind": {"type": "vec3", "default": [5, 0, -4], "min": -200, "max": 200, "description": "An acceleration, in gusts"},
    "damping": {"type": "float", "default": 1.5, "min": 0, "max": 50},
    "comb": {"type": "float", "default": 150, "min": 0, "max": 1000, "description": "How firmly it is swept off the face"},
    "volume": {"type": "float", "default": 0.2, "min": 0, "max": 1, "description": "How deep the hair lies on the head"},
    "max_speed": {"type": "float", "default": 50, "min": 1, "max": 1000},
    "color": {"type": "vec3", "default": [0.62, 0.3, 0.13], "min": 0, "max": 1},
    "colliders": {"type": "vec4[15]", "default": [[0, -2.1, 0, 0.95], [-1, -2.2, 0, 0.75], [1, -2.2, 0, 0.75]],
                  "min": -10000, "max": 10000, "description": "Spheres as [x, y, z, radius]"}
  },
  "fields": {"position": "vec3", "momentum": "vec3"},
  "strands": {"length": 32},
  "per_step": {"axes": "vec3[3]", "keep": "float", "phase": "float"},
  "passes": [{"strands": "follow"}],
  "measures": {"lowest": {"min": "p.position.y"}, "sway": {"mean": "(p.position - params.head).xz", "length": true}},
  "view": {"draw": "strands", "size": 0.012, "camera": {"eye": [4, 0.8, 8], "target": [0, -0.9, 0], "fov": 35}}
}*/
#include "vector.glsl"

const float TAU = 6.283185307, VERTICES = 32.0;

// The head, then the colliders.
vec4 prop(int i) {
    return i == 0 ? vec4(params.head, params.head_radius) : i <= params.colliders_count ? params.colliders[i - 1] : vec4(0.0);
}

// Three numbers in [0, 1) that spread evenly over the strands.
vec3 traits(uint strand) { return vec3(strand * uvec3(2654435769u, 3242174889u, 2447445414u) >> 8u) / 16777216.0; }

void prepare(inout PerStep v) {
    vec3 c = cos(radians(params.head_turn)), s = sin(radians(params.head_turn));
    mat3 turn = mat3(c.y, 0, -s.y, 0, 1, 0, s.y, 0, c.y) * mat3(1, 0, 0, 0, c.x, s.x, 0, -s.x, c.x) *
                mat3(c.z, s.z, 0, -s.z, c.z, 0, 0, 0, 1);
    for (int i = 0; i < 3; i++) v.axes[i] = turn[i];
    v.keep = exp(-params.damping * sim.dt);
    v.phase = TAU * float(fract(sim.exact_time / 20.0));
}

// A ball forbids a cone of directions: xyz is its axis, and w the cosine of its rim. This turns `way` onto the rim, or
// to where two rims cross if that would take it into the other cone.
vec3 onto_rim(vec3 way, vec4 cone, vec4 other) {
    vec3 side = unit(cross(cross(cone.xyz, way), cone.xyz));
    way = cone.w * cone.xyz + sqrt(1.0 - cone.w * cone.w) * side;
    if (dot(way, other.xyz) <= other.w) return way;
    vec3 across = cross(cone.xyz, other.xyz);
    vec3 middle = cross(cone.w * other.xyz - other.w * cone.xyz, across) / (dot(across, across) + 1e-12);
    return middle + sqrt(max(1.0 - dot(middle, middle), 0.0)) * unit(dot(way, across) < 0.0 ? -across : across);
}

// The direction nearest to `way` in which a step of `reach` from `anchor` ends `margin` clear of the balls from `first` on.
vec3 steer(vec3 anchor, vec3 way, float reach, float margin, int first, vec3 retreat) {
    vec4 other = vec4(0.0);
    for (int attempt = 0; attempt < 4; attempt++) {
        bool clear = true;
        for (int i = first; i <= params.colliders_count; i++) {
            vec4 ball = prop(i);
            vec3 to = ball.xyz - anchor, miss = reach * way - to;
            float radius = ball.w + margin, allowed = attempt == 0 ? radius : ball.w + 0.001;
            if (ball.w <= 0.0 || dot(miss, miss) >= allowed * allowed) continue;
            float inverse = inversesqrt(dot(to, to) + 1e-12);
            float rim = (dot(to, to) + reach * reach - radius * radius) * inverse / (2.0 * reach);
            vec4 cone = vec4(to * inverse, clamp(rim, -1.0, 1.0));
            way = unit(onto_rim(way, cone, other));
            other = cone;
            clear = false;
        }
        if (clear && dot(way, way) > 0.5) return way;
    }
    return retreat;
}

// These hold along a strand. `back` leads to a place that is known to be free.
vec3 sweep, back;
float layer;

// Roots lie in a spiral over a cap that leans away from the face. A collider that covers one slides it along the head.
vec3 root(uint strand) {
    vec3 trait = traits(strand);
    float depth = (float(strand) + 0.5) * VERTICES / float(sim.count), up = 1.0 - 0.95 * depth;
    vec3 scalp = facing(vec3(0.0, 0.8, -0.6)) * vec3(sqrt(1.0 - up * up) * vec2(cos(TAU * trait.x), sin(TAU * trait.x)), up);
    mat3 turn = mat3(per_step.axes[0], per_step.axes[1], per_step.axes[2]);
    sweep = params.comb * (turn * vec3(sign(scalp.x) * max(scalp.z + 0.3, 0.0), 0.0, -0.3 * max(scalp.z + 0.3, 0.0)));
    layer = params.volume * (0.5 + 0.5 * scalp.y) * mix(0.3, 1.0, trait.y);
    float reach = params.head_radius + 0.002;
    back = steer(params.head, turn * scalp, reach, 0.002, 1, turn * scalp);
    return params.head + reach * back;
}

float segment() { return params.hair_length / (VERTICES - 1.0); }

vec3 pull(float vertex) { return params.gravity + sweep * max(1.0 - vertex / 12.0, 0.0); }

vec3 grow(vec3 anchor, vec3 way, float vertex) {
    way = steer(anchor, way, segment(), 0.002 + min(layer, 0.4 * segment() * vertex), 0, back);
    back = -way;
    return anchor + segment() * way;
}

void init(inout Particle p) {
    p.position = root(p.strand);
    for (float vertex = 1.0; vertex <= float(p.vertex); vertex++) p.position = grow(p.position, unit(pull(vertex)), vertex);
}

// Each vertex flies freely, and is then put back at its distance from the one before, which feels that tug in the
// next step. So `momentum` is the velocity plus the tug, and at rest it carries the weight of the hair below.
void follow(inout Particle p, inout Particle before) {
    if (p.vertex == 0u) {
        p.position = root(p.strand);
        return;
    }
    float gust = 1.0 + sin(7.0 * per_step.phase - p.position.x) * sin(11.0 * per_step.phase + 2.0 * p.position.y + p.position.z);
    p.momentum = per_step.keep * p.momentum + (pull(float(p.vertex)) + gust * params.wind) * sim.dt;
    p.momentum *= params.max_speed / max(length(p.momentum), params.max_speed);
    vec3 start = p.position, flown = start - before.position + p.momentum * sim.dt, way = unit(flown);
    p.position = grow(before.position, way, float(p.vertex));
    p.momentum = (p.position - start) / sim.dt;
    if (p.vertex > 1u) before.momentum += 0.9 * (flown - segment() * way) / sim.dt;
}

void vertex(Particle p, inout Vertex v) {
    vec3 trait = traits(p.strand);
    v.color = params.color * mix(0.6, 1.2, trait.z) * mix(0.75, 1.2, v.uv.x);
    v.size *= smoothstep(0.0, 0.25, mix(0.8, 1.05, trait.y) - v.uv.x);
}
