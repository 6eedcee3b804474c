// Follows frame.glsl. Finds a particle in the frame before, to draw it on its way from there.
uniform float shoal_glide; // From 0 at that frame to 1 at this one.
uniform uint shoal_past_count;

const uint SHOAL_NOWHERE = 0xffffffffu;

// Where particles are born and die, an index doesn't last. The ids are in rising order.
uint shoal_find(ShoalField ids, uint id) {
    uint low = 0u, high = shoal_past_count;
    while (low < high) {
        uint middle = (low + high) / 2u, found = shoal_u32(ids, middle, 1u).x;
        if (found == id) return middle;
        if (found < id) low = middle + 1u;
        else high = middle;
    }
    return SHOAL_NOWHERE;
}

// A particle that has gone this far was put there, as when it wraps around or starts anew.
bool shoal_leaps(vec3 from, vec3 to) { return distance(from, to) > 0.5 * shoal_view.radius; }

// A number that has lost or gained most of its size may be a phase that has wrapped around.
float shoal_between(float from, float to) { return abs(to - from) > 0.5 * max(abs(from), abs(to)) ? to : mix(from, to, shoal_glide); }
vec2 shoal_between(vec2 from, vec2 to) { return mix(from, to, shoal_glide); }
vec3 shoal_between(vec3 from, vec3 to) { return mix(from, to, shoal_glide); }
vec4 shoal_between(vec4 from, vec4 to) { return mix(from, to, shoal_glide); }
