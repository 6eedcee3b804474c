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
    "wind": {"type": "vec3", "default": [8, 0, -5], "min": -200, "max": 200,
             "description": "An acceleration, in gusts"},
    "damping": {"type": "float", "default": 1.5, "min": 0, "max": 50, "description": "Against the air"},
    "inner_damping": {"type": "float", "default": 6, "min": 0, "max": 50, "description": "Against bending"},
    "comb": {"type": "float", "default": 150, "min": 0, "max": 1000,
             "description": "How firmly it is swept off the face"},
    "volume": {"type": "float", "default": 0.2, "min": 0, "max": 1,
               "description": "How deep the hair lies on the head"},
    "max_speed": {"type": "float", "default": 50, "min": 1, "max": 1000},
    "color": {"type": "vec3", "default": [0.62, 0.3, 0.13], "min": 0, "max": 1},
    "colliders": {"type": "vec4[15]", "default": [[0, -2.6, 0, 1.55]], "min": -10000, "max": 10000,
                  "description": "Spheres as [x, y, z, radius]"}
  },
  "fields": {"position": "vec3", "momentum": "vec3"},
  "strands": {"length": 32},
  "per_step": {"right": "vec3", "up": "vec3", "forward": "vec3",
               "segment": "float", "per_dt": "float", "keep": "float", "share": "float", "phase": "float"},
  "passes": [{"strands": "follow"}],
  "measures": {"lowest": {"min": "p.position.y"}, "sway": {"mean": "(p.position - params.head).xz", "length": true}},
  "view": {"draw": "strands", "size": 0.018, "camera": {"eye": [3, 0.5, 6.8], "target": [0.2, -0.7, 0], "fov": 35},
           "handles": {"head": {"radius": "head_radius"}, "colliders": {"radius": "w"}}}
}*/
#include "random.glsl"
#include "rotation.glsl"

const float TAU = 6.283185307, VERTICES = 32.0, SKIN = 0.002;

// The head, then the colliders.
vec4 prop(int i) {
    if (i == 0) return vec4(params.head, params.head_radius);
    return i <= params.colliders_count ? params.colliders[i - 1] : vec4(0.0);
}

void prepare(inout PerStep v) {
    vec3 c = cos(radians(params.head_turn)), s = sin(radians(params.head_turn));
    mat3 turn = mat3(c.y, 0, -s.y, 0, 1, 0, s.y, 0, c.y) * mat3(1, 0, 0, 0, c.x, s.x, 0, -s.x, c.x) *
                mat3(c.z, s.z, 0, -s.z, c.z, 0, 0, 0, 1);
    v.right = turn[0], v.up = turn[1], v.forward = turn[2];
    v.segment = params.hair_length / (VERTICES - 1.0);
    v.per_dt = 1.0 / max(sim.dt, 1e-12);
    v.keep = exp(-params.damping * sim.dt);
    v.share = 1.0 - exp(-params.inner_damping * sim.dt);
    v.phase = TAU * float(fract(sim.exact_time / 20.0));
}

// v at length 1. Even zero gets a direction, so that no segment collapses.
vec3 heading(vec3 v) {
    v += vec3(1e-15, 2e-15, 3e-15);
    return v * inversesqrt(dot(v, v) + 1e-36);
}

// A ball forbids a cone of directions: xyz is its axis, and w the cosine of its rim. This turns `way` onto the rim, or
// to where two rims cross if that would take it into the other cone.
vec3 onto_rim(vec3 way, vec4 cone, vec4 other) {
    way = cone.w * cone.xyz + sqrt(1.0 - cone.w * cone.w) * heading(cross(cross(cone.xyz, way), cone.xyz));
    if (dot(way, other.xyz) <= other.w + 1e-5) return way;
    vec3 across = cross(cone.xyz, other.xyz);
    vec3 middle = cross(cone.w * other.xyz - other.w * cone.xyz, across) / (dot(across, across) + 1e-12);
    return middle + sqrt(max(1.0 - dot(middle, middle), 0.0)) * heading(dot(way, across) < 0.0 ? -across : across);
}

// The point at `reach` from `anchor`, as near to the direction `way` as can be, and `margin` clear of the props from
// `first` on. It goes round them until all are clear. In a tight spot it gives up the margin, and tries other ways.
vec3 place(vec3 anchor, vec3 way, float reach, float margin, int first) {
    vec4 other = vec4(0.0);
    int last = params.colliders_count, clear = 0, turns = 0;
    for (int i = first; clear <= last - first && turns < 79; i = i < last ? i + 1 : first) {
        vec4 ball = prop(i);
        vec3 to = ball.xyz - anchor, miss = reach * way - to;
        float radius = ball.w + (turns < 3 ? margin : SKIN), allowed = radius - (turns < 3 ? 2e-5 : 0.5 * SKIN);
        clear++;
        if (ball.w > 0.0 && dot(miss, miss) < allowed * allowed) {
            float inverse = inversesqrt(dot(to, to) + 1e-12);
            float rim = (dot(to, to) + reach * reach - radius * radius) * inverse / (2.0 * reach);
            vec4 cone = vec4(to * inverse, clamp(rim, -1.0, 1.0));
            way = heading(onto_rim(way, cone, other));
            other = ++turns == 3 ? vec4(0.0) : cone;
            if (turns % 8 == 0) way = heading(hash_vec3(uint(turns)) - 0.5);
            clear = 0;
        }
    }
    return anchor + reach * way;
}

// These hold along a strand: the force that combs it, and how far from the head it lies.
vec3 sweep;
float layer;

// Roots lie in a spiral over a cap that leans away from the face. A collider that covers one slides it along the head,
// and one that swallows the head lifts them off it.
vec3 root(uint strand) {
    float high = 1.0 - 0.95 * (float(strand) + 0.5) * VERTICES / float(sim.count);
    float angle = TAU * float(strand * 2654435769u) / 4294967296.0;
    vec3 scalp = facing(vec3(0.0, 0.8, -0.6)) * vec3(sqrt(1.0 - high * high) * vec2(cos(angle), sin(angle)), high);
    mat3 turn = mat3(per_step.right, per_step.up, per_step.forward);
    sweep = turn * vec3(sign(scalp.x), 0.0, -0.3) * params.comb * max(scalp.z + 0.3, 0.0);
    layer = params.volume * (0.5 + 0.5 * scalp.y) * mix(0.3, 1.0, hash_float(strand));
    float reach = params.head_radius + SKIN;
    for (int i = 0; i < params.colliders_count; i++)
        reach = max(reach, params.colliders[i].w - distance(params.colliders[i].xyz, params.head) + 0.1);
    return place(params.head, turn * scalp, reach, SKIN, 1);
}

vec3 pull(uint vertex) { return params.gravity + sweep * max(1.0 - float(vertex) / 12.0, 0.0); }

vec3 grow(vec3 anchor, vec3 way, uint vertex) {
    return place(anchor, way, per_step.segment, SKIN + min(layer, 0.4 * per_step.segment * float(vertex)), 0);
}

void init(inout Particle p) {
    p.position = root(p.strand);
    for (uint vertex = 1u; vertex <= p.vertex; vertex++) p.position = grow(p.position, heading(pull(vertex)), vertex);
}

// Each vertex flies freely, and is then put back at its distance from the one before, which feels that tug in the next
// step. So `momentum` is the velocity plus the tug, and at rest it carries the weight of the hair below.
void follow(inout Particle p, inout Particle before) {
    vec3 start = p.position;
    if (p.vertex == 0u) {
        p.position = root(p.strand);
    } else {
        float gust = 1.0 + sin(7.0 * per_step.phase - start.x) * sin(11.0 * per_step.phase + 2.0 * start.y + start.z);
        vec3 v = per_step.keep * mix(p.momentum, before.momentum, per_step.share);
        v += (pull(p.vertex) + gust * params.wind) * sim.dt;
        v *= min(params.max_speed * inversesqrt(dot(v, v) + 1e-12), 1.0);
        vec3 flown = start - before.position + v * sim.dt, way = heading(flown);
        p.position = grow(before.position, way, p.vertex);
        // Passing on all of the tug, or a push, would keep a crumpled strand thrashing.
        before.momentum += 0.9 * max(dot(flown, way) - per_step.segment, 0.0) * per_step.per_dt * way;
    }
    p.momentum = (p.position - start) * per_step.per_dt;
}

// Strands differ in shade, taper to different lengths, and are finer if there are more.
void vertex(Particle p, inout Vertex v) {
    vec3 luck = hash_vec3(p.strand);
    v.color = params.color * mix(0.6, 1.2, luck.x) * mix(0.75, 1.2, v.uv.x);
    v.size *= smoothstep(0.0, 0.25, mix(0.8, 1.05, luck.y) - v.uv.x) * min(sqrt(131072.0 / float(sim.count)), 3.0);
}
