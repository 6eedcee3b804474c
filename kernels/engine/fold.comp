// Reduces the shoal_args.y results of measure.comp in double precision, with one group for each measure.
shared dvec4 lanes[SHOAL_GROUP];

void main() {
    if (shoal_halted()) return;
    uint measure = shoal_thread / SHOAL_GROUP, measures = shoal_threads / SHOAL_GROUP, how = shoal_reduction(measure);
    dvec4 total = dvec4(shoal_identity(how));
    for (uint i = gl_LocalInvocationID.x; i < shoal_args.y; i += SHOAL_GROUP) {
        dvec4 partial = dvec4(shoal_partials[(shoal_member * shoal_args.y + i) * measures + measure]);
        total = SHOAL_REDUCED(how, total, partial);
    }
    lanes[gl_LocalInvocationID.x] = total;
    SHOAL_REDUCE_LANES(how, lanes)
    if (gl_LocalInvocationID.x == 0u) shoal_control.measures[shoal_member * SHOAL_MAX_MEASURES + measure] = lanes[0];
}
