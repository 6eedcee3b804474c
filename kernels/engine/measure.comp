// Evaluates the measures, and reduces them within each group.
shared vec4 shoal_lanes[SHOAL_GROUP];

// The compiler names these when an expression has the wrong type.
vec4 shoal_measure_without_length(float v) { return vec4(v); }
vec4 shoal_measure_without_length(bool v) { return vec4(v); }
vec4 shoal_measure_with_length(vec2 v) { return vec4(v, 0, 0); }
vec4 shoal_measure_with_length(vec3 v) { return vec4(v, 0); }
vec4 shoal_measure_with_length(vec4 v) { return v; }

// Generated from the header's expressions.
void shoal_measure(Particle p, Sums s, out vec4 values[SHOAL_MEASURES]);

void main() {
    if (shoal_halted()) return;
    uint slot = shoal_slot, group = shoal_member * shoal_args.y + shoal_thread / SHOAL_GROUP;
    vec4 values[SHOAL_MEASURES];
    if (shoal_thread < shoal_living) {
        Particle p = shoal_unpack(slot, shoal_load(slot));
        shoal_enter_record(0u, p.id, 3u);
#if SHOAL_MEASURES_USE_SUMS
        shoal_measure(p, shoal_sum_neighbours(slot, p), values);
#else
        shoal_measure(p, shoal_no_sums(), values);
#endif
    }
    for (uint m = 0u; m < SHOAL_MEASURES; m++) {
        uint how = shoal_reduction(m);
        barrier();
        shoal_lanes[gl_LocalInvocationID.x] = shoal_thread < shoal_living ? values[m] : vec4(shoal_identity(how));
        SHOAL_REDUCE_LANES(how, shoal_lanes)
        if (gl_LocalInvocationID.x == 0u) shoal_partials[group * SHOAL_MEASURES + m] = shoal_lanes[0];
    }
    shoal_check_loops();
}
