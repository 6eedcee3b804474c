// The positions at the last sort, as four x, four y and four z.
layout(std430, binding = SHOAL_CANDIDATES) restrict readonly buffer ShoalCandidates { vec4 shoal_candidates[]; };

vec3 shoal_sorted_position(uint slot) {
    uint at = slot / 4u * 3u, lane = slot & 3u;
    return vec3(shoal_candidates[at][lane], shoal_candidates[at + 1u][lane], shoal_candidates[at + 2u][lane]);
}
