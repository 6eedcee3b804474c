// The positions at the last sort, four at a time.
struct ShoalCandidates {
    vec4 x, y, z;
};
SHOAL_BUFFER(SHOAL_CANDIDATES, restrict readonly, ShoalCandidates, shoal_candidates)

vec3 shoal_sorted_position(uint slot) {
#define SHOAL_SORTED(axis) SHOAL_AT(ShoalCandidates, shoal_candidates, slot / 4u).axis[slot & 3u]
    return vec3(SHOAL_SORTED(x), SHOAL_SORTED(y), SHOAL_SORTED(z));
}
